package all_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"offlint/checks"
	"offlint/internal/project"
	"offlint/internal/project/config"
	"offlint/internal/project/discover"
)

// program is the files of one small project.
type program struct {
	name  string
	files []txtar.File
}

// programs reads testdata. In an archive, each file at the top is a program, and so is each folder.
func programs(t testing.TB) []program {
	t.Helper()
	paths, err := filepath.Glob("../../testdata/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no test archives: %v", err)
	}
	var all []program
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			file.Data = []byte(lengthened(string(file.Data)))
			top, _, _ := strings.Cut(file.Name, "/")
			name := strings.TrimSuffix(strings.TrimPrefix(path, "../../testdata/"), ".txtar") + "/" + top
			if len(all) == 0 || all[len(all)-1].name != name {
				all = append(all, program{name: name})
			}
			all[len(all)-1].files = append(all[len(all)-1].files, file)
		}
	}
	return all
}

// lengthened makes the routines with a "!long" comment too long to be read on the mere chance that they matter.
func lengthened(text string) string {
	return strings.ReplaceAll(text, "!long", "!"+strings.Repeat("-", 5000))
}

// A want comment names the rules that report its line. "rule(note)" asks for a level below the rule's own.
var wantComment = regexp.MustCompile(`[ \t]*(?://|!|#) want: (.*)`)

// write saves the program without its want comments, and returns its folder and what they ask for.
func (p program) write(t testing.TB, change func(name, text string) string) (folder string, wants []string) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "Gr\u00f6\u00dfe 2") // as people name their folders
	for _, file := range p.files {
		for index, line := range strings.Split(string(file.Data), "\n") {
			if want := wantComment.FindStringSubmatch(line); want != nil {
				for rule := range strings.FieldsSeq(want[1]) {
					wants = append(wants, fmt.Sprintf("%s:%d %s", file.Name, index+1, rule))
				}
			}
		}
		path := filepath.Join(folder, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(change(file.Name, wantComment.ReplaceAllString(string(file.Data), ""))), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(wants)
	return folder, wants
}

func unchanged(_, text string) string { return text }

// lint checks some paths of the project in a folder, or all of it.
func lint(t testing.TB, folder string, overrides config.Overrides, paths ...string) []*checks.Finding {
	t.Helper()
	workspace, err := project.Open(discover.Root{Folder: folder, Evidence: discover.Named}, overrides)
	if err != nil {
		t.Fatal(err)
	}
	result, err := workspace.Check(t.Context(), project.Request{Paths: paths, Last: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range result.Problems {
		t.Errorf("%s: %v", problem.Path, problem.Err)
	}
	return result.Findings
}

// describe lists findings as write lists want comments.
func describe(folder string, findings []*checks.Finding) []string {
	var lines []string
	for _, finding := range findings {
		line := fmt.Sprintf("%s:%d %s", checks.RelativePath(folder, finding.Span.File.Path), finding.Span.From().Line, finding.Rule.Name)
		if finding.Level != finding.Rule.Level {
			line += fmt.Sprintf("(%s)", finding.Level)
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func assertSame(t testing.TB, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		missing := slices.DeleteFunc(slices.Clone(want), func(line string) bool { return slices.Contains(got, line) })
		extra := slices.DeleteFunc(slices.Clone(got), func(line string) bool { return slices.Contains(want, line) })
		t.Errorf("%d findings, want %d\nmissing: %q\nextra: %q", len(got), len(want), missing, extra)
	}
}
