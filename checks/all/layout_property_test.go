package all_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"offlint/internal/project/config"
	"offlint/internal/project/discover"
	"offlint/internal/runtimes/jobs"
)

func TestAnalysingEverythingFindsTheSame(t *testing.T) {
	for _, p := range programs(t) {
		t.Run(p.name, func(t *testing.T) {
			folder, _ := p.write(t, unchanged)
			assertSame(t, describe(folder, lint(t, folder, config.Overrides{Eager: true})), describe(folder, lint(t, folder, config.Overrides{})))
		})
	}
}

func TestOrderOfFilesAndCommentsChangeNothing(t *testing.T) {
	for _, p := range programs(t) {
		for seed := range uint64(3) {
			t.Run(fmt.Sprintf("%s/%d", p.name, seed), func(t *testing.T) {
				folder, wants := p.rearranged(rand.New(rand.NewPCG(seed, uint64(len(p.name))))).write(t, unchanged)
				assertSame(t, describe(folder, lint(t, folder, config.Overrides{})), wants)
			})
		}
	}
}

// rearranged pads the files, and renames those that no file names so that they sort at random.
func (p program) rearranged(random *rand.Rand) program {
	changed := program{name: p.name}
	for _, file := range p.files {
		folder, name := path.Split(file.Name)
		isNamed := func(other txtar.File) bool { return bytes.Contains(other.Data, []byte(name)) }
		if name != discover.ConfigName && !slices.ContainsFunc(p.files, isNamed) {
			name = fmt.Sprintf("%c_%s", 'a'+random.IntN(26), name)
		}
		changed.files = append(changed.files, txtar.File{Name: folder + name, Data: padded(file, random)})
	}
	return changed
}

// joinedToNext matches the lines whose meaning depends on what comes straight after them: one that is
// continued or may have been meant to be, a comment that may be a mistyped directive, and the start of a here-document.
var joinedToNext = regexp.MustCompile(`[\\&,]$|^#pragma|^![^$]|<<-?['"]?[A-Z]+['"]?$`)

// padded adds blank lines and comments between lines.
func padded(file txtar.File, random *rand.Rand) []byte {
	fillers := []string{"\n", commentStart(file.Name) + " MPI_Finalize(); cudaFree(it's {\n"}
	var text []byte
	for line := range strings.Lines(string(file.Data)) {
		text = append(text, line...)
		code := strings.TrimSpace(wantComment.ReplaceAllString(line, ""))
		if !joinedToNext.MatchString(code) && random.IntN(3) == 0 {
			text = append(text, fillers[random.IntN(len(fillers))]...)
		}
	}
	return text
}

func commentStart(name string) string {
	switch suffix := strings.ToLower(path.Ext(name)); {
	case suffix == "" || suffix == ".toml" || jobs.HasScriptSuffix(name):
		return "#"
	case strings.Contains(suffix, "f") || suffix == ".inc":
		return "!"
	}
	return "//"
}
