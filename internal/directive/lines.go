package directive

import (
	"bytes"
	"slices"
	"strings"

	"offlint/internal/ir"
	"offlint/internal/source"
	"offlint/internal/spelling"
)

// These help the front ends to tell a slip in a directive's layout from prose and from code.

// NoBreakSpace comes with text that is copied from a web page, and is no blank to a compiler.
const NoBreakSpace = "\u00a0"

// ParseValid is Parse for text that may be no directive at all. It returns nil unless all of it is valid.
func ParseValid(text []byte, whole source.Span, language ir.Language) *ir.Directive {
	var made source.Text
	made.Insert(bytes.ReplaceAll(text, []byte(NoBreakSpace), []byte("  ")), whole)
	d := Parse(&made, whole, language)
	if d == nil || d.Unread != nil {
		return nil
	}
	if name := constructOf(d); name.has(freeText) || len(name.check(d, language)) > 0 || name.lacksOperand(d) {
		return nil
	}
	return d
}

// lacksOperand holds for a directive that does nothing without a list or a clause, such as the words "acc data".
func (c *construct) lacksOperand(d *ir.Directive) bool {
	if d.IsEnd || d.Argument != nil || len(d.Clauses) > 0 {
		return false
	}
	argument := c.parts[0].argument
	return d.Traits.Has(ir.DataRegion|ir.EnterData|ir.ExitData|ir.Update|ir.HostData|ir.Requires) || argument.shape != bare && !argument.optional
}

// GovernsLoop reports whether a loop must follow a directive.
func GovernsLoop(d *ir.Directive) bool {
	name := constructOf(d)
	return !d.IsEnd && name.governs() == loopNest
}

// Opening says what a line of a directive begins with.
type Opening uint8

// The openings.
const (
	OpensWithOther Opening = iota
	OpensWithClause
	OpensWithName
	OpensWithEither // such as "wait"
)

// OpeningOf judges the text after a sentinel of a family: "acc", "omp" or "cuf".
func OpeningOf(family string, text []byte) Opening {
	of := readHeading(family, false).family
	start := skipBlanks(text, 0)
	word := strings.ToLower(string(text[start:skipWord(text, start)]))
	name, _ := readConstruct(text, start, of, false)
	_, isClause := vocabularyOf(of).clauses[word]
	switch isName := name.count > 0 || word == "end"; {
	case isName && (!isClause || words(ompCancellable).has(word)):
		return OpensWithName
	case isName:
		return OpensWithEither
	case isClause:
		return OpensWithClause
	}
	return OpensWithOther
}

var longFamilyNames = map[string]string{"openacc": "acc", "oacc": "acc", "openmp": "omp"}

// IntendedFamily returns the family word that a word is, or is one slip of the finger away from, or "".
// An x or an underscore is how people switch directives off.
func IntendedFamily(written []byte) string {
	if len(written) < len("mp") || len(written) > len("openacc") {
		return ""
	}
	word := strings.ToLower(string(written))
	if family, found := longFamilyNames[word]; found {
		return family
	}
	for _, family := range [...]string{"acc", "omp", "cuf"} {
		isDoubled := len(word) > len(family) && slices.Equal(slices.Compact([]byte(word)), slices.Compact([]byte(family)))
		if spelling.Keystrokes(word, family) <= 1 && (len(word) <= len(family) || isDoubled) && !strings.ContainsAny(word, "x_") {
			return family
		}
	}
	return ""
}
