package config

import (
	"slices"
	"strings"

	"offlint/checks"
	"offlint/internal/spelling"
)

// Everything selects all the rules.
const Everything = "all"

// Catalogue is the rules that exist.
type Catalogue []*checks.Rule

// Selector names a rule, a group or Everything.
type Selector string

// Names lists every selector: the rules, then the groups, then Everything.
func (c Catalogue) Names() []string {
	var names []string
	for _, rule := range c {
		names = append(names, rule.Name)
	}
	for _, group := range checks.Groups {
		names = append(names, string(group))
	}
	return append(names, Everything)
}

// Selector checks a name, which may be in any case.
func (c Catalogue) Selector(name string) (Selector, error) {
	names, folded := c.Names(), strings.ToLower(strings.TrimSpace(name))
	if !slices.Contains(names, folded) {
		return "", spelling.Unknown("rule or group", name, names, "`offlint rule` lists them")
	}
	return Selector(folded), nil
}

// Covers reports whether the selector stands for a rule.
func (s Selector) Covers(rule *checks.Rule) bool { return s.precision(rule) > 0 }

func (s Selector) precision(rule *checks.Rule) int {
	return 1 + slices.Index([]string{Everything, string(rule.Group), rule.Name}, string(s))
}

// Selection turns rules on and off. A rule's own name beats its group, which
// beats Everything; between equals, Ignore wins.
type Selection struct {
	Select []Selector // nil keeps the rules that were on before
	Ignore []Selector
}

// Apply returns the rules of a catalogue that are on after the selection, given those that were on before.
func (s Selection) Apply(catalogue, before Catalogue) Catalogue {
	return slices.DeleteFunc(slices.Clone(catalogue), func(rule *checks.Rule) bool {
		if s.Select == nil {
			return !slices.Contains(before, rule) || bestPrecision(s.Ignore, rule) > 0
		}
		return bestPrecision(s.Select, rule) <= bestPrecision(s.Ignore, rule)
	})
}

func bestPrecision(selectors []Selector, rule *checks.Rule) int {
	best := 0
	for _, selector := range selectors {
		best = max(best, selector.precision(rule))
	}
	return best
}
