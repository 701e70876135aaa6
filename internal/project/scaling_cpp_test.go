package project

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"offlint/internal/project/config"
	"offlint/internal/project/discover"
)

// numbered repeats a text, with its number for each "#N" and the next for "#M".
func numbered(count int, text string) string {
	var all strings.Builder
	for n := range count {
		all.WriteString(withNumber(n, text))
	}
	return all.String()
}

func withNumber(n int, text string) string {
	return strings.NewReplacer("#N", fmt.Sprint(n), "#M", fmt.Sprint(n+1)).Replace(text)
}

const (
	cudaPrelude = "#pragma once\n#define CHECK(call) do { if ((call) != cudaSuccess) abort(); } while (0)\n" +
		"struct field { float *data; int size; };\n" +
		"static __global__ void scale(float *a, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) a[i] *= 2; }\n"
	cudaStep = "float *d#N; CHECK(cudaMalloc(&d#N, n * sizeof(float)));\nCHECK(cudaMemcpy(d#N, h, n * sizeof(float), cudaMemcpyHostToDevice));\n" +
		"scale<<<n / 64, 64>>>(d#N, n);\nCHECK(cudaMemcpy(h, d#N, n * sizeof(float), cudaMemcpyDeviceToHost));\nCHECK(cudaFree(d#N));\n"
	syclStep = "float *d#N = sycl::malloc_device<float>(n, q);\nq.memcpy(d#N, h, n * sizeof(float)).wait();\n" +
		"q.parallel_for(n, [=](auto i) { d#N[i] *= 2; }).wait();\nsycl::free(d#N, q);\n"
	targetStep = "#pragma omp target teams distribute parallel for map(tofrom: h[0:n])\nfor (int i = 0; i < n; i++) h[i] += #N;\nh[0] = #N;\n"
	mpiStep    = "MPI_Request r#N; MPI_Irecv(h, n, MPI_FLOAT, #N, 0, MPI_COMM_WORLD, &r#N); MPI_Wait(&r#N, MPI_STATUS_IGNORE);\n" +
		"if (rank == 0) h[0] = 1;\nMPI_Barrier(MPI_COMM_WORLD);\n"
)

type sourceFiles = map[string]string

func oneFile(text string) sourceFiles {
	return sourceFiles{"common.cuh": cudaPrelude, "main.cu": "#include \"common.cuh\"\n" + text}
}

func oneRoutine(body string) sourceFiles {
	return oneFile("void run(float *h, int n, int mode, sycl::queue &q) {\n" + body + "}\n")
}

func manyFiles(count int, texts sourceFiles) sourceFiles {
	files := sourceFiles{"common.cuh": cudaPrelude}
	for n := range count {
		for name, text := range texts {
			files[withNumber(n, name)] = withNumber(n, text)
		}
	}
	return files
}

var cppGrowths = map[string]func(count int) sourceFiles{
	"files": func(count int) sourceFiles {
		return manyFiles(count, sourceFiles{
			"part#N.cuh": "#include \"common.cuh\"\nvoid part#N(float *h, int n);\n",
			"part#N.cu":  "#include \"part#N.cuh\"\nvoid part#N(float *h, int n) {\n" + cudaStep + "}\n",
		})
	},
	"programs": func(count int) sourceFiles {
		return manyFiles(count, sourceFiles{
			"p#N/step.h":  "#include \"../common.cuh\"\ntypedef float real;\nstruct grid { real *data; real operator()(int i); };\nextern real *state;\nvoid step(real *h, int n);\n",
			"p#N/step.cu": "#include \"step.h\"\nreal *state;\nvoid step(real *h, int n) {\n" + cudaStep + "scale<<<1, 1>>>(state, n);\n}\n",
			"p#N/main.cu": "#include \"step.h\"\nint main() { real h[64] = {}; cudaMalloc(&state, 256); step(h, 64); }\n",
		})
	},
	"routines": func(count int) sourceFiles {
		return oneFile(numbered(count, "static float *kept#N;\nvoid make#N(int n) { cudaMalloc(&kept#N, n * sizeof(float)); }\nvoid use#N(int n) { scale<<<1, 64>>>(kept#N, n); }\n"))
	},
	"classes": func(count int) sourceFiles {
		return oneFile(numbered(count, "struct part#N { float *data; void run(float *h, int n); };\nvoid part#N::run(float *h, int n) {\n"+cudaStep+"}\n"+
			"void start(part#N &p, float *h) { p.run(h, 64); }\n"))
	},
	"long CUDA routine":   func(count int) sourceFiles { return oneRoutine(numbered(count, cudaStep)) },
	"long SYCL routine":   func(count int) sourceFiles { return oneRoutine(numbered(count, syclStep)) },
	"long OpenMP routine": func(count int) sourceFiles { return oneRoutine(numbered(count, targetStep)) },
	"long MPI routine": func(count int) sourceFiles {
		return oneRoutine("int rank; MPI_Comm_rank(MPI_COMM_WORLD, &rank);\n" + numbered(count, mpiStep))
	},
	"long switch": func(count int) sourceFiles {
		return oneRoutine("switch (mode) {\n" + numbered(count, "case #N: {\n"+cudaStep+"break; }\n") + "}\n")
	},
	"many returns": func(count int) sourceFiles {
		return oneRoutine(numbered(count, "if (mode == #N && n > 1) {\n"+cudaStep+"return; }\n"))
	},
	"long kernel": func(count int) sourceFiles {
		return oneFile("__global__ void all(float *a, int n) { __shared__ float s[64]; int t = threadIdx.x;\n" +
			numbered(count, "float v#N = a[t + #N]; s[t] = v#N; __syncthreads(); if (t < n) a[t] = s[63 - t]; __syncthreads();\n") + "}\n")
	},
	"deep calls": func(count int) sourceFiles {
		return oneFile(numbered(count, "void f#M(float *h, int n);\nvoid f#N(float *h, int n) {\n"+cudaStep+"f#M(h, n);\n}\n"))
	},
	"deep launches": func(count int) sourceFiles {
		return oneFile(numbered(count, "void f#M(sycl::queue &q, float *d, int n);\nvoid f#N(sycl::queue &q, float *d, int n) {\n"+
			"q.parallel_for(n, [=](auto i) { d[i] += #N; }).wait();\nf#M(q, d, n);\n}\n"))
	},
	"deep wrappers": func(count int) sourceFiles {
		return oneFile("void f0(float *d, int n) { scale<<<1, 64>>>(d, n); }\n" + numbered(count, "void f#M(float *d, int n) { if (n > #N) f#N(d, n); }\n"))
	},
	"macros in a file": func(count int) sourceFiles {
		return oneFile(numbered(count, "void f#N(float *h, int n) {\n#ifdef OPTION_#N\n"+cudaStep+"#else\nh[0] = 1;\n#endif\n}\n"))
	},
	"macros in a routine": func(count int) sourceFiles {
		return oneRoutine(numbered(count, "#if defined(OPTION_#N) && !defined(OPTION_#M)\n"+cudaStep+"#else\nh[0] = 1;\n#endif\n"))
	},
	"macros in many files": func(count int) sourceFiles {
		return manyFiles(count, sourceFiles{
			"part#N.cu": "#include \"common.cuh\"\nvoid part#N(float *h, int n) {\n#if MODE_#N == 1\n" + cudaStep + "#elif MODE_#N == 2\n" + cudaStep + "#endif\n}\n",
		})
	},
}

// BenchmarkCppGrowth checks code of two sizes. The larger, ten times the smaller, should cost at most 12 times as much.
func BenchmarkCppGrowth(b *testing.B) {
	for name, generate := range cppGrowths {
		for _, count := range []int{300, 3000} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) { benchmarkFiles(b, generate(count)) })
		}
	}
}

func benchmarkFiles(b *testing.B, files sourceFiles) {
	root := b.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportAllocs()
	var spent int64
	for b.Loop() {
		// Two collections empty the pools, which a real run starts without.
		b.StopTimer()
		runtime.GC()
		runtime.GC()
		b.StartTimer()
		spent -= processorTime()
		w, err := Open(discover.Root{Folder: root}, config.Overrides{})
		if err != nil {
			b.Fatal(err)
		}
		if _, err := w.Check(b.Context(), Request{Last: true}); err != nil {
			b.Fatal(err)
		}
		spent += processorTime()
	}
	b.ReportMetric(float64(spent)/float64(b.N), "cpu-ns/op")
}

// processorTime is in nanoseconds. Unlike the clock, it hardly depends on what else the machine runs.
func processorTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Utime.Nano() + usage.Stime.Nano()
}
