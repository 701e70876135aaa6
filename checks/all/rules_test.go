package all_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"offlint/checks"
	"offlint/checks/all"
	"offlint/checks/launch"
	"offlint/internal/project/config"
	"offlint/internal/runtimes/jobs"
)

func TestPrograms(t *testing.T) {
	for _, p := range programs(t) {
		t.Run(p.name, func(t *testing.T) {
			folder, wants := p.write(t, unchanged)
			assertSame(t, describe(folder, lint(t, folder, config.Overrides{})), wants)
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	saved := func(name, text string) string {
		comment := "// Gr\xf6\xdfe"
		if filepath.Ext(name) == "" || jobs.HasScriptSuffix(name) {
			comment = "# Gr\xf6\xdfe"
		} else if strings.Contains(strings.ToLower(filepath.Ext(name)), "f") {
			if comment = "! Gr\xf6\xdfe"; !strings.ContainsAny(text, "#\"") {
				text = strings.ToUpper(text)
			}
		}
		return "\xef\xbb\xbf" + strings.ReplaceAll(text+comment+"\n", "\n", "\r\n")
	}
	for _, p := range programs(t) {
		t.Run(p.name, func(t *testing.T) {
			folder, wants := p.write(t, saved)
			findings := slices.DeleteFunc(lint(t, folder, config.Overrides{}), func(finding *checks.Finding) bool { return finding.Rule == launch.LineEndings })
			assertSame(t, describe(folder, findings), wants)
		})
	}
}

func TestOneFileGetsItsShareOfTheWholeRun(t *testing.T) {
	for _, p := range programs(t) {
		if len(p.files) == 1 {
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			folder, _ := p.write(t, unchanged)
			whole := lint(t, folder, config.Overrides{})
			for _, file := range p.files {
				path := filepath.Join(folder, file.Name)
				share := slices.DeleteFunc(slices.Clone(whole), func(finding *checks.Finding) bool {
					return finding.Span.File.Path != path &&
						!slices.ContainsFunc(finding.Related, func(place checks.Location) bool { return place.Span.File.Path == path })
				})
				assertSame(t, describe(folder, lint(t, folder, config.Overrides{}, path)), describe(folder, share))
			}
		})
	}
}

// A hook checks only the changed file, which may hold neither the write nor the read.
func TestFileBetweenWriteAndReadGetsTheFinding(t *testing.T) {
	folder, _ := program{files: txtar.Parse([]byte(`-- fill.c --
void fill(float *a) {
#pragma acc parallel loop present(a[0:8])
  for (int i = 0; i < 8; i++) a[i] = i;
}
-- step.c --
void fill(float *a);
void step(float *a) { fill(a); }
-- stop.c --
void stop(float *a) {
#pragma acc exit data delete(a[0:8])
}
-- main.c --
void step(float *a), stop(float *a);
int main() {
  float a[8];
#pragma acc enter data create(a)
  step(a);
  stop(a);
  return a[1];
}
`)).Files}.write(t, unchanged)
	for _, name := range []string{"step.c", "stop.c"} {
		assertSame(t, describe(folder, lint(t, folder, config.Overrides{}, filepath.Join(folder, name))), []string{"main.c:7 stale-host-read"})
	}
}

var exampleBlock = regexp.MustCompile("(?s)```(c|cpp|cuda|fortran|sh)\n(.*?)```")

// In an example, a comment that holds only a file's name starts that file.
var exampleFile = regexp.MustCompile(`(?m)^(?:!|//) (\w+\.\w+)$`)

// The first example on a rule's page draws that rule alone, and the second draws nothing.
func TestPages(t *testing.T) {
	suffixes := map[string]string{"c": ".c", "cpp": ".cpp", "cuda": ".cu", "fortran": ".f90", "sh": ".sh"}
	for _, rule := range all.Rules() {
		t.Run(rule.Name, func(t *testing.T) {
			examples := exampleBlock.FindAllStringSubmatch(rule.Page, 2)
			if !strings.HasPrefix(rule.Page, "# "+rule.Name+"\n\n") || len(examples) < 2 {
				t.Fatal("the page needs its title, a faulty example and a correct one")
			}
			for index, want := range [][]string{{rule.Name}, nil} {
				archive := txtar.Parse([]byte(exampleFile.ReplaceAllString(examples[index][2], "-- $1 --")))
				example := program{files: append(archive.Files, txtar.File{Name: "example" + suffixes[examples[index][1]], Data: archive.Comment})}
				folder, _ := example.write(t, func(_, text string) string { return strings.ReplaceAll(text, "␍", "\r") })
				var got []string
				for _, finding := range lint(t, folder, config.Overrides{}) {
					got = append(got, finding.Rule.Name)
				}
				assertSame(t, slices.Compact(got), want)
			}
		})
	}
}
