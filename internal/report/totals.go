package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"offlint/checks"
)

// Run is what a run did besides finding faults.
type Run struct {
	Files  int // that were checked
	Fixed  int // findings that were fixed
	Hidden int // findings that a baseline or --since left out
}

// tally counts findings by level and by how they can be fixed.
type tally struct {
	levels              [checks.Error + 1]int
	total, safe, unsafe int
}

func (t *tally) add(f *checks.Finding) {
	t.total++
	t.levels[f.Level]++
	switch {
	case !f.Fix.Applicable():
	case f.Fix.Safe:
		t.safe++
	default:
		t.unsafe++
	}
}

// Summary returns the line that closes a run, given the findings that remain.
func Summary(findings []*checks.Finding, run Run) string {
	var t tally
	for _, f := range findings {
		t.add(f)
	}
	var levels []string
	for level := checks.Error; level >= checks.Note; level-- {
		if n := t.levels[level]; n > 0 {
			levels = append(levels, checks.Counted(n, level.String()))
		}
	}
	line := fmt.Sprintf("Checked %s: %s.", checks.Counted(run.Files, "file"), cmp.Or(strings.Join(levels, ", "), "no findings"))
	if run.Fixed > 0 {
		line += fmt.Sprintf(" Fixed %s.", checks.Counted(run.Fixed, "finding"))
	}
	if run.Hidden > 0 {
		line += fmt.Sprintf(" Left out %s.", checks.Counted(run.Hidden, "earlier finding"))
	}
	switch {
	case t.safe > 0 && t.unsafe > 0:
		line += fmt.Sprintf(" %d can be fixed with --fix, and %d more with --unsafe-fixes.", t.safe, t.unsafe)
	case t.safe+t.unsafe > 0:
		line += fmt.Sprintf(" %d can be fixed with %s.", t.safe+t.unsafe, fixFlags(t.safe > 0))
	}
	return line
}

// Statistics prints a table of findings by rule, the most frequent first, or nothing if there are none.
func Statistics(w io.Writer, findings []*checks.Finding, o Options) error {
	byRule := map[string]*tally{}
	for _, f := range findings {
		if byRule[f.Rule.Name] == nil {
			byRule[f.Rule.Name] = &tally{}
		}
		byRule[f.Rule.Name].add(f)
	}
	p := newPrinter(w, o)
	if len(byRule) > 0 {
		p.line(p.bold("findings  errors  warnings  notes  safe fixes  unsafe fixes  rule"))
	}
	for _, name := range slices.SortedFunc(maps.Keys(byRule), func(a, b string) int {
		return cmp.Or(byRule[b].total-byRule[a].total, cmp.Compare(a, b))
	}) {
		t := byRule[name]
		p.line(fmt.Sprintf("%8d  %6d  %8d  %5d  %10d  %12d  %s",
			t.total, t.levels[checks.Error], t.levels[checks.Warning], t.levels[checks.Note], t.safe, t.unsafe, name))
	}
	return p.out.Flush()
}
