package project

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"offlint/internal/project/config"
)

// A workspace that has lived through edits must find just what a new one does.
func TestEditsGiveTheFindingsOfAFreshStart(t *testing.T) {
	const routines, steps = 5, 150
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	routine := func(number int) string {
		var body []string
		for range 1 + random.IntN(5) {
			body = append(body, pick(
				"q.parallel_for(n, [=](sycl::id<1> i) { p[i] = 0; }).wait();", "n++;",
				"p = new float[n];", "p = sycl::malloc_device<float>(n, q);", "std::memset(p, 0, n);",
				fmt.Sprintf("f%d(q, p, n);", random.IntN(routines)), fmt.Sprintf("f%d(q, p, n);", random.IntN(routines)),
				"#ifdef OTHER\nhelp(q, p, n);\n#endif"))
		}
		return fmt.Sprintf("#include \"all.h\"\n%svoid f%d(sycl::queue &q, float *p, int n) {\n%s\n}\n",
			pick("", "", "", "", "", "", "", "static "), number, strings.Join(body, "\n"))
	}
	header := func() string {
		text := "#include <cstring>\n#include <sycl/sycl.hpp>\n"
		for number := range routines {
			text += fmt.Sprintf("void f%d(sycl::queue &q, float *p, int n);\n", number)
		}
		return text + fmt.Sprintf("inline void help(sycl::queue &q, float *p, int n) { f%d(q, p, n); }\n", random.IntN(routines))
	}
	describe := func(w *Workspace) (lines []string) {
		for _, finding := range (fixture{w, t}).check().Findings {
			line := finding.Rule.Name
			for _, place := range finding.Places() {
				line += fmt.Sprintf(" %s:%d", place.File.Path, place.Start)
			}
			lines = append(lines, line)
		}
		return lines
	}

	f, found := newFixture(t, map[string]string{"all.h": header()}), 0
	for step := range steps {
		number := random.IntN(routines)
		name, text := fmt.Sprintf("f%d.cpp", number), routine(number)
		if step%10 == 9 {
			name, text = "all.h", header()
		}
		f.write(name, text)
		f.Refresh(f.path(name))
		_, err := f.Check(t.Context(), Request{Paths: []string{f.path(name)}, Shallow: true})
		f.must(err)
		fresh, err := Open(f.root, config.Overrides{})
		f.must(err)
		got, want := describe(f.Workspace), describe(fresh)
		if found += len(want); !slices.Equal(got, want) {
			t.Fatalf("after step %d, in %s:\n%s\ngot  %q\nwant %q", step, name, text, got, want)
		}
	}
	if found < steps/4 {
		t.Errorf("only %d findings were compared", found)
	}
}
