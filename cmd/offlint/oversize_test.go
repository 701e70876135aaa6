package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// frames put a piece of code into a file that matters to the rules.
var frames = map[string]string{
	".cpp": "void f(int *a) {\n#pragma acc update self(a[0:1])\n%s\n}\n",
	".F90": "subroutine f(a)\ninteger a(9)\n!$acc update self(a)\n%s\nend\n",
	".sh":  "#!/bin/bash\n#SBATCH -N 1\n%s\nmpirun -n 2 ./a\n",
}

func nested(depth int, open, inner, end string) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
}

// numbered repeats a format whose operands are a number and the one before it.
func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i+1, i)
	}
	return text.String()
}

func noise(withZeros bool) string {
	text := make([]byte, 200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	if !withZeros {
		text = bytes.ReplaceAll(text, []byte{0}, []byte{' '})
	}
	return string(text)
}

type oversize struct {
	name, suffix, code string
	note               string // a part of the note that the file must get; empty if all of it can be read
	size               int64  // to which the file is padded
}

func oversizeInputs() []oversize {
	const brackets, blocks, branches = 200_000, 100_000, 3000
	const dense = 16<<20 - 1000 // bytes, just within the limit for a file
	doubling := "#define M0 1\n" + numbered(60, "#define M%[1]d M%[2]d+M%[2]d\n")
	inputs := []oversize{
		{name: "doubling", suffix: ".cpp", code: doubling + "a[0] = M60;", note: "limit of 262144 tokens"},
		{name: "doubling", suffix: ".F90", code: doubling + "a(1) = M60", note: "limit of 262144 tokens"},
		{name: "doubling", suffix: ".sh", code: "M0=1\n" + numbered(60, "M%[1]d=$M%[2]d$M%[2]d\n"), note: "limit of 4194304 bytes"},
		{name: "self", suffix: ".cpp", code: strings.Repeat("#include \"self.cpp\"\n", 2), note: "includes itself past the limit"},
		{name: "self", suffix: ".F90", code: strings.Repeat("include 'self.F90'\n", 2), note: "includes itself past the limit"},
		{name: "self", suffix: ".sh", code: strings.Repeat("source ./self.sh\n", 2), note: "already being read"},
		{name: "brackets", suffix: ".cpp", code: "a[0] = " + nested(brackets, "(", "1", ")") + ";", note: "limit of 1000 levels"},
		{name: "brackets", suffix: ".F90", code: "a(1) = " + nested(brackets, "(", "1", ")"), note: "limit of 200"},
		{name: "brackets", suffix: ".sh", code: nested(brackets, "( ", "a", " )"), note: "10000 levels"},
		{name: "blocks", suffix: ".cpp", code: nested(blocks, "{\n", "", "}\n"), note: "limit of 1000 levels"},
		{name: "blocks", suffix: ".F90", code: nested(blocks, "do i = 1, 2\n", "", "end do\n"), note: "statements than the limit"},
		{name: "blocks", suffix: ".sh", code: nested(blocks, "{\n", "a\n", "}\n"), note: "10000 levels"},
		{name: "long", suffix: ".cpp", code: strings.Repeat("a[0] = a[1] + 1;\n", 130_000), note: "limit of 2 MiB"},
		{name: "statements", suffix: ".cpp", code: strings.Repeat("a;", 300_000), note: "limit of 500000 tokens"},
		{name: "tokens", suffix: ".cpp", code: "}" + strings.Repeat("int a;", dense/6) + "void g() {", note: "limit of 2097152 tokens"},
		{name: "functions", suffix: ".cpp", code: strings.Repeat("}void g(){", 30_000), note: "limit of 25000 functions"},
		{name: "comments", suffix: ".cpp", code: strings.Repeat("/**/;", dense/5), note: "limit of 500000 comments"},
		{name: "lines", suffix: ".cpp", code: strings.Repeat("#if A\n#endif\n", dense/13), note: "limit of 250000 preprocessor lines"},
		{name: "definition", suffix: ".cpp", code: "#define A " + strings.Repeat("a,", dense/2) + "\nA", note: "limit of 262144 tokens"},
		{name: "groups", suffix: ".cpp", code: nested(300, "#if A\n", "", "#endif\n"), note: "limit of 256"},
		{name: "branches", suffix: ".cpp", code: numbered(branches, "#ifdef A%d\n#pragma acc update self(a[%d:1])\n#endif\n")},
		{name: "branches", suffix: ".F90", code: numbered(branches, "#ifdef A%d\n!$acc update self(a) if(a(1) > %d)\n#endif\n")},
		{name: "branches", suffix: ".sh", code: numbered(branches, "if [ -n \"$A%d\" ]; then srun a%d; fi\n"), note: "limit of 2000 launches"},
	}
	for suffix := range frames {
		inputs = append(inputs,
			oversize{name: "binary", suffix: suffix, code: noise(true), note: "binary"},
			oversize{name: "noise", suffix: suffix, code: noise(false), note: "unparsed-code"},
			oversize{name: "huge", suffix: suffix, size: 100 << 20, note: "limit of 16 MiB"})
	}
	return inputs
}

// Each input costs only its own file, within 2 GB of address space and however many processors there are.
func TestOversizeInputCostsOneFile(t *testing.T) {
	command := "ulimit -v 2097152 && exec offlint check --output-format concise"
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector needs far more address space")
	}
	for _, input := range oversizeInputs() {
		t.Run(input.name+input.suffix, func(t *testing.T) {
			folder := t.TempDir()
			path := filepath.Join(folder, input.name+input.suffix)
			text := strings.Replace(frames[input.suffix], "%s", input.code, 1)
			for _, err := range []error{
				os.WriteFile(filepath.Join(folder, "other.f90"), []byte("!$acc paralel\nend\n"), 0o600),
				os.WriteFile(path, []byte(text), 0o600),
				os.Truncate(path, max(input.size, int64(len(text)))),
			} {
				if err != nil {
					t.Fatal(err)
				}
			}
			run := exec.CommandContext(t.Context(), "sh", "-c", command)
			run.Dir, run.Env = folder, append(os.Environ(), "GOMAXPROCS=64")
			output, _ := run.CombinedOutput()
			if run.ProcessState.ExitCode() != 1 || !bytes.Contains(output, []byte("other.f90:1:7: error[invalid-directive]")) {
				t.Fatalf("the other file's finding is missing, or the run failed:\n%.1000s", output)
			}
			if noted := bytes.Contains(output, []byte("unparsed-code")); noted != (input.note != "") || !bytes.Contains(output, []byte(input.note)) {
				t.Errorf("want a note with %q, got:\n%.1000s", input.note, output)
			}
		})
	}
}
