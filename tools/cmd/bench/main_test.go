package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"offlint/internal/testenv"
)

func TestTableHasMediansAndRatios(t *testing.T) {
	var out strings.Builder
	err := printTable(&out, []*subject{
		{name: "offlint", costs: []cost{{9, 1, 30}, {1, 2, 10}, {3, 3, 20}}},
		{name: "ctags", costs: []cost{{1, 4, 10}, {2, 4, 10}}},
	})
	const want = "CPU wall peak memory offlint 3.000 s 2.000 s 20 MB ctags 1.500 s 4.000 s 10 MB offlint / ctags 2.00x 0.50x 2.00x"
	if got := strings.Join(strings.Fields(out.String()), " "); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRun(t *testing.T) {
	testenv.Need(t, "ctags")
	tree := t.TempDir()
	for name, content := range map[string]string{
		"a.f90": "", "b.F": "", "c.cpp": "", "d.cu": "", "e.txt": "",
		"finds": "#!/bin/sh\necho \"$@\" >>calls\nexit 1\n", "fails": "#!/bin/sh\necho broken >&2\nexit 2\n",
	} {
		if err := os.WriteFile(filepath.Join(tree, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	err := run([]string{"-offlint", filepath.Join(tree, "finds"), "-peers", "ctags", "-runs", "1", "-single", "2", tree, "-DX"}, &out)
	calls, _ := os.ReadFile(filepath.Join(tree, "calls"))
	if err != nil || !strings.Contains(out.String(), "offlint / ctags") || !strings.HasSuffix(string(calls), "check -DX -- a.f90\ncheck -DX -- c.cpp\n") {
		t.Errorf("%v\n%s%s", err, &out, calls)
	}
	if err := run([]string{"-offlint", filepath.Join(tree, "fails"), "-peers", "", tree}, &out); err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("a failed run was timed: %v", err)
	}
}

func TestClangTidyIsGivenTheFilesAndTheHeaders(t *testing.T) {
	testenv.Need(t, "mpicc")
	tree := t.TempDir()
	for _, name := range []string{"a.c", "b.f90", "c.h"} {
		if err := os.WriteFile(filepath.Join(tree, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command, err := peerCommand("clang-tidy", tree)
	if got := strings.Join(command, " "); err != nil || !strings.Contains(got, "MPI-Checker a.c -- -I. -I/") {
		t.Errorf("got %q, %v", got, err)
	}
}
