package project

import (
	"fmt"
	"testing"
)

const (
	accStep = "!$acc enter data copyin(a)\n!$acc parallel loop present(a)\ndo i = 1, n\na(i) = a(i) + #N\nend do\n" +
		"!$acc exit data copyout(a)\nif (n > #N) a(1) = 0\n"
	ompStep        = "!$omp target teams distribute parallel do map(tofrom: a)\ndo i = 1, n\na(i) = a(i) + #N\nend do\na(1) = #N\n"
	fortranMPIStep = "call MPI_Irecv(a, n, MPI_REAL, #N, 0, MPI_COMM_WORLD, request, ierr)\ncall MPI_Wait(request, MPI_STATUS_IGNORE, ierr)\n" +
		"if (rank == 0) a(1) = 1\ncall MPI_Barrier(MPI_COMM_WORLD, ierr)\n"
	dummies = "(a, n)\nuse mpi\ninteger :: n, i, rank, request, ierr\nreal :: a(n)\n"

	fieldModule = "module m#N\nreal, allocatable :: f#N(:)\ncontains\n" +
		"subroutine make#N(n)\nallocate(f#N(n))\nf#N = 0\n!$acc enter data copyin(f#N)\nend subroutine\n" +
		"subroutine step#N()\n!$acc kernels present(f#N)\nf#N = f#N + 1\n!$acc end kernels\nend subroutine\nend module\n"
)

func subroutine(name, body string) string {
	return "subroutine " + name + dummies + body + "end subroutine\n"
}

func fortranFile(text string) sourceFiles { return sourceFiles{"main.F90": text} }

func fortranRoutine(body string) sourceFiles { return fortranFile(subroutine("run", body)) }

var fortranGrowths = map[string]func(count int) sourceFiles{
	"files": func(count int) sourceFiles {
		return manyFiles(count, sourceFiles{"part#N.f90": subroutine("part#N", accStep+fortranMPIStep)})
	},
	"programs": func(count int) sourceFiles {
		return manyFiles(count, sourceFiles{
			"p#N/steps.f90": "module steps\ncontains\n" + subroutine("step", accStep) + "end module\n" + subroutine("finish", ompStep),
			"p#N/main.f90":  "program main\nuse steps\nreal :: a(9)\na = 0\ncall step(a, 9)\ncall finish(a, 9)\nend\n",
		})
	},
	"modules": func(count int) sourceFiles {
		files := manyFiles(count, sourceFiles{"m#N.f90": fieldModule})
		files["main.f90"] = "program main\n" + numbered(count, "use m#N, only: make#N, step#N\n") + numbered(count, "call make#N(9)\ncall step#N()\n") + "end\n"
		return files
	},
	"module procedures": func(count int) sourceFiles {
		return fortranFile("module all\n" + numbered(count, "real :: f#N(9)\n!$acc declare create(f#N)\n") + "contains\n" +
			numbered(count, subroutine("part#N", "f#N = a(1)\n!$acc update device(f#N)\n"+accStep)) + "end module\n")
	},
	"common blocks": func(count int) sourceFiles {
		return manyFiles(count, sourceFiles{"part#N.f90": subroutine("part#N", "common /c#N/ x#N(9)\nx#N = 0\n"+accStep)})
	},
	"long OpenACC routine": func(count int) sourceFiles { return fortranRoutine(numbered(count, accStep)) },
	"long OpenMP routine":  func(count int) sourceFiles { return fortranRoutine(numbered(count, ompStep)) },
	"long MPI routine": func(count int) sourceFiles {
		return fortranRoutine("call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)\n" + numbered(count, fortranMPIStep))
	},
	"long time step": func(count int) sourceFiles {
		return fortranRoutine("do rank = 1, n\n" + numbered(count, accStep) + "end do\n")
	},
	"long kernel": func(count int) sourceFiles {
		return fortranRoutine("!$acc parallel loop copy(a)\ndo i = 1, n\n" + numbered(count, "t#N = a(i)\nif (t#N > 0) a(i) = t#N + #N\n") + "end do\n")
	},
	"many arrays": func(count int) sourceFiles {
		return fortranRoutine(numbered(count, "real, allocatable :: b#N(:)\n") + numbered(count, "allocate(b#N(n))\nb#N = 0\n!$acc enter data copyin(b#N)\n") +
			numbered(count, "!$acc kernels present(b#N)\nb#N = 1\n!$acc end kernels\ncall other(n)\n") + numbered(count, "!$acc exit data copyout(b#N)\n"))
	},
	"many returns": func(count int) sourceFiles {
		return fortranRoutine(numbered(count, "if (n == #N) then\n"+accStep+"return\nend if\n"))
	},
	"many labels": func(count int) sourceFiles {
		return fortranRoutine(numbered(count, "#M k#N = n\n"+accStep+"if (a(1) > 0) go to #M\n"))
	},
	"many callees": func(count int) sourceFiles {
		return fortranFile(numbered(count, subroutine("part#N", accStep)) + subroutine("run", numbered(count, "call part#N(a, n)\n")))
	},
	"deep calls": func(count int) sourceFiles {
		return fortranFile(numbered(count, subroutine("f#N", accStep+fortranMPIStep+"call f#M(a, n)\n")))
	},
	"deep wrappers": func(count int) sourceFiles {
		return fortranFile(subroutine("f0", accStep) + numbered(count, subroutine("f#M", "if (n > #N) call f#N(a, n)\n")))
	},
	"macros in a file": func(count int) sourceFiles {
		return fortranFile(numbered(count, subroutine("f#N", "#ifdef OPTION_#N\n"+accStep+"#else\na(1) = 1\n#endif\n")))
	},
	"macros in a routine": func(count int) sourceFiles {
		return fortranRoutine(numbered(count, "#if defined(OPTION_#N) && !defined(OPTION_#M)\n"+accStep+"#else\na(1) = 1\n#endif\n"))
	},
	"macros in many files": func(count int) sourceFiles {
		return manyFiles(count, sourceFiles{"part#N.F90": subroutine("part#N", "#if MODE_#N == 1\n"+accStep+"#elif MODE_#N == 2\n"+accStep+"#endif\n")})
	},
}

// BenchmarkFortranGrowth is BenchmarkCppGrowth for Fortran.
func BenchmarkFortranGrowth(b *testing.B) {
	for name, generate := range fortranGrowths {
		for _, count := range []int{300, 3000} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) { benchmarkFiles(b, generate(count)) })
		}
	}
}
