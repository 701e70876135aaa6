package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	umbrella     = "#include \"run.hpp\"\n"
	faultyHeader = "#include <sycl/sycl.hpp>\ninline void run(sycl::queue &q) {\n  int *p = new int[4];\n  q.single_task([=] { p[0] = 1; }).wait();\n}\n"
)

func newLibraryCopies(t *testing.T, folders ...string) fixture {
	f := newFixture(t, nil)
	for _, folder := range folders {
		f.must(os.Mkdir(f.path(folder), 0o755))
		f.write(folder+"/all.hpp", umbrella)
		f.write(folder+"/run.hpp", faultyHeader)
	}
	f.Refresh()
	return f
}

func (f fixture) expectInFolders(request Request, want ...string) {
	f.t.Helper()
	result, err := f.Check(f.t.Context(), request)
	f.must(err)
	var got []string
	for _, finding := range result.Findings {
		got = append(got, filepath.Base(filepath.Dir(finding.Span.File.Path)))
		for _, place := range finding.Places() {
			if place.File != finding.Span.File {
				f.t.Errorf("a finding in %s points into %s", finding.Span.File.Path, place.File.Path)
			}
		}
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("findings in %v, want %v", got, want)
	}
}

func TestReadsCopiesOfALibraryOnceAndReportsEach(t *testing.T) {
	f := newLibraryCopies(t, "a", "b", "c")
	var scanned []string
	f.watchScans(func(name string) {
		if name == "run.hpp" {
			scanned = append(scanned, name)
		}
	})
	f.expectInFolders(Request{}, "a", "b", "c")
	f.expectInFolders(Request{Paths: []string{f.path("b/run.hpp")}}, "b")
	if len(scanned) != 1 {
		t.Errorf("scanned %v, want one", scanned)
	}
}

func TestReadsACopyThatIsEditedOrIncluded(t *testing.T) {
	f := newLibraryCopies(t, "a", "b", "c")
	f.expectInFolders(Request{}, "a", "b", "c")
	f.SetOverlay(f.path("a/run.hpp"), []byte("\n"))
	f.expectInFolders(Request{}, "b", "c")
	f.SetOverlay(f.path("c/main.cpp"), []byte("#include \"run.hpp\"\n"))
	f.expectInFolders(Request{}, "b", "c")
	f.DropOverlay(f.path("a/run.hpp"))
	f.expectInFolders(Request{}, "a", "b", "c")
}

// The headers repeat enough offload code for one routine to stand in for its twins.
func TestReportsInEachTwinAndInItsCallers(t *testing.T) {
	header := faultyHeader + "inline void fill(sycl::queue &q, int *p) {\n  q.single_task([=] { p[0] = 1; }).wait();\n" +
		strings.Repeat(" ", 200<<10) + "}\n"
	f := newLibraryCopies(t, "a", "b", "c")
	for _, folder := range []string{"a", "b", "c"} {
		f.write(folder+"/run.hpp", header)
		f.write(folder+"/main.cpp", umbrella)
	}
	f.write("c/main.cpp", umbrella+"void start(Queue &q) { fill(q, new int[4]); }\n")
	f.Refresh()
	var got []string
	for _, finding := range f.check().Findings {
		got = append(got, filepath.Base(filepath.Dir(finding.Span.File.Path)))
	}
	if want := []string{"a", "b", "c", "c"}; !slices.Equal(got, want) {
		t.Errorf("findings in %v, want %v", got, want)
	}
}
