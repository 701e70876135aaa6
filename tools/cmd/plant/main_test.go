package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestKinds(t *testing.T) {
	for _, c := range []struct{ kind, path, text, want string }{
		{"device-to-new", "a.cpp", "p = sycl::malloc_device<float>(f(n, 2), q);", "p = new float[f(n, 2)];"},
		{"device-to-new", "a.cpp", "// p = malloc_device(n, q);", ""},
		{"device-to-omp", "a.cpp", "p = malloc_device(n, q);", "p = omp_target_alloc(n, 0);"},
		{"plain-memcpy", "a.cpp", "d = malloc_device(n, q); q.memcpy(d, h,\n n).wait(); q.memcpy(a, h, n);", "d = malloc_device(n, q); memcpy(d, h, n)\n; q.memcpy(a, h, n);"},
		{"drop-update", "a.f90", "!$acc update &\n!$acc self(a)\nend", "\n\nend"},
		{"drop-wait", "a.cpp", "q.fill(a, 0, n).wait();", "q.fill(a, 0, n);"},
		{"drop-copy-in", "a.c", "#pragma omp target map(to: a)", "#pragma omp target map(alloc: a)"},
		{"drop-copy-out", "a.f90", "!$ACC DATA COPYOUT(A)", "!$ACC DATA create(A)"},
		{"drop-copy-out", "a.f90", "!$acc exit data copyout(a)", "!$acc exit data delete(a)"},
		{"drop-copy-in", "a.f90", "!$omp parallel copyin(a)", ""},
		{"drop-wait", "a.cpp", "#if 0\n#ifdef A\n#endif\na.wait();\n#else\nb.wait();\n#endif", "#if 0\n#ifdef A\n#endif\na.wait();\n#else\nb;\n#endif"},
		{"swap-direction", "a.cu", "f(cudaMemcpyHostToDevice)", "f(cudaMemcpyDeviceToHost)"},
		{"swap-operands", "a.cpp", "q.memcpy(a, b, n);", "q.memcpy(b, a, n);"},
		{"drop-sizeof", "a.cu", "cudaMalloc(&p, n * sizeof(int));", "cudaMalloc(&p, n);"},
		{"change-free", "a.cpp", "free(h); sycl::free(p, q);", "free(h); ::free(p);"},
		{"drop-reduction", "a.f90", "!$acc parallel\n!$acc loop reduction(+:s(1))", "!$acc parallel\n!$acc loop "},
		{"drop-reduction", "a.f90", "!$acc kernels\n!$acc loop reduction(+:s)", ""},
		{"drop-reduction", "a.c", "#pragma omp parallel for reduction(+:s)", ""},
		{"drop-mpi-wait", "a.f90", "if (x) CALL MPI_Waitall(2, r, s, ierr)", "if (x) continue"},
		{"wrong-datatype", "a.f90", "call mpi_bcast(a, n, MPI_DOUBLE_PRECISION, 0, c, e)", "call mpi_bcast(a, n, MPI_REAL, 0, c, e)"},
	} {
		k := kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.name == c.kind })]
		got := ""
		for _, f := range faultsOf(k, []*file{{path: c.path, text: c.text, fortran: fortranSuffix.MatchString(c.path)}}) {
			got += f.planted()
		}
		if got != c.want {
			t.Errorf("%s of %q: got %q, want %q", c.kind, c.text, got, c.want)
		}
	}
}

func TestCountsOnlyNewFindings(t *testing.T) {
	const linter = `#!/bin/sh
old='{"rule":"missing-wait","level":"error","path":"b.cpp","start":{"line":1}}'
grep -q wait a.cpp || new=',{"rule":"missing-wait","level":"error","path":"a.cpp","start":{"line":1}}'
echo "{\"findings\":[$old$new]}"
`
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"linter": linter, "one/a.cpp": "e.wait();", "one/b.cpp": "f.wait();", "one/copy.cpp": "e.wait();", "two/a.cpp": "g.wait();"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := run([]string{"-offlint", "./linter", "-kind", "drop-wait", "one", "two", "--", "-DGPU"}, &out); err != nil {
		t.Fatal(err)
	}
	const want = `missed one/b.cpp:1: ".wait()" => ""
drop-wait in one: found 1/2, of 2 places
drop-wait in two: found 1/1, of 1 places
drop-wait: found 2/3, of 3 places
`
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
