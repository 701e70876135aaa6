package main

import (
	"go/build"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. A package may import only those of earlier
// layers; its tests may import any.
var layers = [][]string{
	{"internal/lists", "internal/parallel", "grammars", "internal/spelling", "internal/project/history", "internal/testenv"},
	{"internal/source", "internal/lookup"},
	{"internal/ir", "grammars/*"},
	{"internal/preprocess", "internal/directive", "internal/ir/irtest", "internal/runtimes/*"},
	{"internal/runtimes", "internal/frontend/fortran/prescan", "fixes"},
	{"internal/frontend/fortran/syntax"},
	{"internal/frontend/*", "internal/link"},
	{"internal/flow", "internal/project/discover", "internal/project/suppress"},
	{"internal/flow/state", "internal/sharing", "internal/ranks"},
	{"checks"},
	{"checks/repair", "internal/analysis", "internal/report", "internal/project/config", "internal/project/baseline"},
	{"checks/memory", "checks/mapping", "checks/sync", "checks/kernel", "checks/directive", "checks/mpi", "checks/device", "checks/launch", "checks/meta"},
	{"checks/all"},
	{"internal/project"},
	{"internal/lsp"},
	{"internal/cli"},
	{"cmd/offlint"},
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(patterns []string) bool { return matchesAny(name, patterns...) })
}

func matchesAny(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

func TestImportsPointDown(t *testing.T) {
	for name, imports := range packages(t) {
		if layerOf(name) < 0 {
			t.Errorf("%s is in no layer", name)
			continue
		}
		for _, imported := range imports {
			if layerOf(imported) >= layerOf(name) {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
			if strings.HasPrefix(name, "checks") && matchesAny(imported, "grammars", "grammars/*", "internal/preprocess", "internal/frontend/*", "internal/frontend/*/*") {
				t.Errorf("%s imports %s, but rules read only the IR", name, imported)
			}
		}
	}
}

// packages maps each package of the module to those of the module that it imports.
func packages(t *testing.T) map[string][]string {
	found := map[string][]string{}
	check(t, filepath.WalkDir(repository, func(folder string, entry fs.DirEntry, err error) error {
		name, isBelow := strings.CutPrefix(folder, repository+"/")
		if err != nil || !isBelow || !entry.IsDir() {
			return err
		}
		if name == "tools" || matchesAny(entry.Name(), "testdata", ".*") {
			return fs.SkipDir
		}
		// A folder with no Go code is an error here, and has no files.
		if p, _ := build.ImportDir(folder, 0); len(p.GoFiles)+len(p.CgoFiles) > 0 {
			found[name] = nil
			for _, imported := range p.Imports {
				if own, isOwn := strings.CutPrefix(imported, "offlint/"); isOwn {
					found[name] = append(found[name], own)
				}
			}
		}
		return nil
	}))
	if found["cmd/offlint"] == nil {
		t.Fatal("the module's packages were not found")
	}
	return found
}
