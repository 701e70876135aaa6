package link_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"

	"offlint/internal/ir"
	"offlint/internal/ir/irtest"
	"offlint/internal/link"
)

var update = flag.Bool("update", false, "rewrite the expected bindings in testdata")

// goldenName is the last file of each archive: the bound bodies of its routines.
const goldenName = "bound"

func archives(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no archives", err)
	}
	archives := map[string]*txtar.Archive{}
	for _, path := range paths {
		if archives[path], err = txtar.ParseFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return archives
}

func printBound(routines []*ir.Routine, binder func() *link.Binder) string {
	var out strings.Builder
	for _, r := range routines {
		if text := irtest.Print(binder().Bind(r).Body); text != "" {
			fmt.Fprintf(&out, "%s\n  %s\n", irtest.Where(r), strings.ReplaceAll(text, "\n", "\n  "))
		}
	}
	return out.String()
}

func TestBindings(t *testing.T) {
	for path, archive := range archives(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			program := link.New(scan(archive), nil, ir.MarkOpenACC)
			got, golden := printBound(routinesOf(program.Units()), program.NewBinder), &archive.Files[len(archive.Files)-1]
			if *update {
				golden.Data = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := udiff.Unified("want", "got", string(golden.Data), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCalleesCoversBindings(t *testing.T) {
	for path, archive := range archives(t) {
		program := link.New(scan(archive), nil, ir.MarkOpenACC)
		for _, r := range routinesOf(program.Units()) {
			for _, target := range targetsIn(program.NewBinder().Bind(r).Body) {
				if !slices.Contains(program.AppendCallees(nil, r), target) {
					t.Errorf("%s: %s reaches %s, which AppendCallees leaves out", path, irtest.Where(r), irtest.Where(target))
				}
			}
		}
	}
}
