package scripts

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"offlint/internal/project/discover"
)

func TestHooksSelectEverySuffix(t *testing.T) {
	content, err := os.ReadFile("../.pre-commit-hooks.yaml")
	if err != nil {
		t.Fatal(err)
	}
	hooks := string(content)
	pattern := regexp.MustCompile(`files: &sources '\(\?i\)\(\^\|/\)\[\^\./\]\+\$\|\\\.\((.*)\)\$'`).FindStringSubmatch(hooks)
	if pattern == nil {
		t.Fatal("the hooks do not select the names without a suffix and a case-blind list of suffixes")
	}
	got := slices.Sorted(strings.SplitSeq("."+strings.NewReplacer("|", "|.", `\`, "").Replace(pattern[1]), "|"))
	if want := slices.Sorted(maps.Keys(discover.DefaultSuffixes())); !slices.Equal(got, want) {
		t.Errorf("the hooks select\n%v\nbut offlint reads\n%v", got, want)
	}
	if count := strings.Count(hooks, "- id:"); strings.Count(hooks, "files: *sources") != count-1 || strings.Count(hooks, "require_serial: true") != count {
		t.Error("a hook is not serial, or has a pattern of its own")
	}
}
