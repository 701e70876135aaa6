package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"offlint/checks"
	"offlint/checks/meta"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/runtimes/jobs"
)

// runIn runs a command in a new folder with some files, and returns its exit code and all that it prints.
func runIn(t *testing.T, files map[string]string, args ...string) (int, string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer func(args []string, out, errors *os.File) { os.Args, os.Stdout, os.Stderr = args, out, errors }(os.Args, os.Stdout, os.Stderr)
	os.Args, os.Stdout, os.Stderr = append([]string{"offlint"}, args...), output, output
	status := Main("")
	printed, err := os.ReadFile(output.Name())
	if err != nil {
		t.Fatal(err)
	}
	return status, string(printed)
}

func TestAPanicCostsOneFileAndExitsWithTwo(t *testing.T) {
	const cause = "out of order"
	fortran, c := "subroutine doomed\n!$acc wait\nend\n", "void doomed() {\n#pragma acc wait\n}\n"
	onTrace := func(act func(*checks.Pass, *flow.Trace)) checks.Rule {
		return checks.Rule{Trace: func(pass *checks.Pass, trace *flow.Trace) {
			if trace.Routine.Name == "doomed" {
				act(pass, trace)
			}
		}}
	}
	atOnce := onTrace(func(*checks.Pass, *flow.Trace) { panic(cause) })
	for name, test := range map[string]struct {
		text string
		rule checks.Rule
	}{
		"trace.f90": {fortran, atOnce},
		"trace.cpp": {c, atOnce},
		"job.sh":    {"mpirun -n 2 ./a\n", checks.Rule{Job: func(*checks.Pass, *jobs.Job) { panic(cause) }}},
		"later.f90": {fortran, onTrace(func(pass *checks.Pass, _ *flow.Trace) {
			pass.Postpone(func(*checks.Pass, flow.Startup) { panic(cause) })
		})},
		"repair.f90": {fortran, onTrace(func(pass *checks.Pass, trace *flow.Trace) {
			pass.Report(&checks.Finding{Span: trace.Routine.Span, Repair: func(checks.Survey) *fixes.Fix { panic(cause) }})
		})},
	} {
		t.Run(name, func(t *testing.T) {
			defer func(sound checks.Rule) { *meta.UnparsedCode = sound }(*meta.UnparsedCode)
			meta.UnparsedCode.Trace, meta.UnparsedCode.Job = test.rule.Trace, test.rule.Job
			status, output := runIn(t, map[string]string{name: test.text, "other.f90": "!$acc paralel\nend\n"}, "check")
			if status != exitFailure || !strings.Contains(output, name+": internal error: "+cause) || !strings.Contains(output, "invalid-directive") {
				t.Errorf("exit code %d, and:\n%s", status, output)
			}
		})
	}
}
