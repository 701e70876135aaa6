package directive

import (
	"slices"
	"strings"

	"offlint/internal/ir"
	"offlint/internal/spelling"
)

// lettersPerSlip is how long a word must be for each keystroke that it may be off by.
const lettersPerSlip = 3

// Nearest returns the candidate that a word is most likely a misspelling of, or "" if none is close or two tie.
func Nearest(word string, candidates []string) string {
	const mostSlips = 3
	nearest, least := "", min(len(word)/lettersPerSlip, mostSlips)+1
	for _, candidate := range candidates {
		if max(len(candidate)-len(word), len(word)-len(candidate)) > least || candidate == word || candidate == nearest {
			continue
		}
		distance := 0
		if !strings.EqualFold(word, candidate) {
			distance = spelling.Keystrokes(word, candidate)
		}
		if distance < least {
			nearest, least = candidate, distance
		} else if distance == least {
			nearest = ""
		}
	}
	return nearest
}

// Correction returns the valid spelling that is nearest to a wrong name or clause, and what it replaces.
func (f *Fault) Correction() (mend ir.Mend, found bool) {
	if name := f.reordered(); name != "" {
		return ir.Mend{Span: f.Directive.NameSpan.Through(f.Span), Text: name}, true
	}
	if f.Kind == UnknownDirective && len(f.Candidates) == 1 {
		return ir.Mend{Span: f.Span, Text: f.Candidates[0]}, true
	}
	nearest := Nearest(f.Found, f.Candidates)
	if f.Kind == MisplacedClause && !strings.HasPrefix(nearest, f.Found) {
		return mend, false // it is spelt right, and a clause that looks like it may do the opposite
	}
	return ir.Mend{Span: f.Span, Text: nearest}, nearest != ""
}

// reordered finds the name that is made of the words of a name and its first clause, as "target update"
// is of "target data update", and that takes the other clauses.
func (f *Fault) reordered() string {
	d := f.Directive
	if f.Kind == UnknownDirective || !f.isInName() {
		return ""
	}
	written := words(d.Name + " " + f.Found)
	for _, known := range vocabularyOf(d.Family).leaves {
		parts := strings.Fields(known.name)
		if len(parts) > 1 && slices.Contains(parts, f.Found) && !slices.ContainsFunc(parts, func(part string) bool { return !written.has(part) }) &&
			!slices.ContainsFunc(d.Clauses[1:], func(clause *ir.Clause) bool { return !known.clauses.has(clause.Name) }) {
			return known.name
		}
	}
	return ""
}

// Takers lists the directives that do take a misplaced clause.
func (f *Fault) Takers() (names []string) {
	for _, known := range vocabularyOf(f.Directive.Family).leaves {
		if known.clauses.has(f.Found) && known.means == "" {
			names = append(names, known.name)
		}
	}
	return names
}
