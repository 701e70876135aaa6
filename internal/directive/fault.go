package directive

import (
	"slices"
	"strings"

	"offlint/internal/ir"
	"offlint/internal/source"
)

// FaultKind says what is wrong with a directive.
type FaultKind uint8

// The kinds of fault.
const (
	UnknownDirective FaultKind = iota + 1 // Candidates are the family's directives
	UnknownClause                         // Candidates are the words that may stand there
	MisplacedClause                       // the directive does not take it; Candidates as for UnknownClause
	UnbalancedEnd                         // it closes nothing; Expected is the end of the innermost open region, if any
	MissingEnd                            // Expected is the end directive
	MissingLoop
	UncountedLoop    // a while loop follows a loop directive
	MissingStatement // nothing follows that it could govern
	CollapseTooDeep  // Depth is that of the nest
	Malformed        // the directive's Flaw says how
	WrongMapType     // Found is misspelt, or moves data the other way than its directive
)

// Fault is something that makes a directive invalid.
type Fault struct {
	Kind       FaultKind
	Directive  *ir.Directive
	Span       source.Span // the name or clause at fault
	Found      string      // the name that stands there
	Expected   string
	Candidates []string // sorted
	Depth      int
	Governed   source.Span // the statement after a loop directive
}

func faultIn(d *ir.Directive, kind FaultKind) Fault {
	return Fault{Kind: kind, Directive: d, Span: d.NameSpan, Found: d.Name}
}

// isInName also holds for a first clause without parentheses, as in "parallel lop".
func (f *Fault) isInName() bool {
	return f.Kind == UnknownDirective || f.Kind != Malformed && len(f.Directive.Clauses) > 0 && f.Span == f.Directive.Clauses[0].Span
}

// Check compares a directive's name and clauses with the table. Nest does so
// for the directives of a body; those among declarations are left to the caller.
func Check(d *ir.Directive, language ir.Language) []Fault {
	name := constructOf(d)
	return name.check(d, language)
}

func (c *construct) check(d *ir.Directive, language ir.Language) (faults []Fault) {
	table := vocabularyOf(d.Family)
	if c.count == 0 || c.has(foreignTo(language)) {
		fault := faultIn(d, UnknownDirective)
		fault.Candidates = c.alternatives(table, language)
		return []Fault{fault}
	}
	for _, clause := range d.Clauses {
		if d.Unread != nil && clause.Span.Start > d.Unread.Span.Start {
			break // these words may be no clauses at all
		}
		faults = append(faults, checkMapType(d, clause)...)
		if c.takes(clause.Name) && (!d.IsEnd || endClauses.has(clause.Name)) || isExtension(d, clause) || tolerated[d.Name].has(clause.Name) {
			continue
		}
		fault := Fault{Kind: UnknownClause, Directive: d, Span: nameSpan(clause), Found: clause.Name, Candidates: c.continuations(table, d.IsEnd, language)}
		if _, known := table.clauses[clause.Name]; known {
			fault.Kind = MisplacedClause
		}
		faults = append(faults, fault)
	}
	if d.Flaw > ir.WrongWord {
		faults = append(faults, Fault{Kind: Malformed, Directive: d, Span: d.Unread.Span, Found: d.Unread.Reason})
	}
	return faults
}

// endClauses may stand on a Fortran end directive whose opener takes them.
const endClauses words = "nowait copyprivate"

func isExtension(d *ir.Directive, clause *ir.Clause) bool {
	return d.Family == ir.OpenMP && (strings.HasPrefix(clause.Name, extensionPrefix) || d.Traits.Has(ir.Requires) && strings.HasPrefix(clause.Name, "ext_"))
}

func foreignTo(language ir.Language) leafFlags {
	if language == ir.Fortran {
		return cOnly
	}
	return fortranOnly
}

// isOffered reports whether a leaf is worth suggesting.
func (l *leaf) isOffered(language ir.Language) bool {
	return l.flags&(foreignTo(language)|freeText) == 0 && l.means == ""
}

func nameSpan(clause *ir.Clause) source.Span {
	span := clause.Span
	if text := span.Text(); len(text) > len(clause.Name) && strings.EqualFold(text[:len(clause.Name)], clause.Name) {
		span.End = span.Start + int32(len(clause.Name))
	}
	return span
}

// alternatives lists the names that could replace an unknown one, or one of the other language.
func (c *construct) alternatives(table *vocabulary, language ir.Language) (names []string) {
	for i, part := range c.leaves() {
		if part.flags&foreignTo(language) != 0 && part.governs == loopNest && table == &openMP {
			own := "for"
			if language == ir.Fortran {
				own = "do"
			}
			translated, replacement := *c, leaf{name: own}
			translated.parts[i] = &replacement
			return []string{translated.name()}
		}
	}
	for _, known := range table.leaves {
		if known.isOffered(language) {
			names = append(names, known.name)
		}
	}
	slices.Sort(names)
	return names
}

// continuations lists the clauses that a directive takes, and the leaves that would make its name longer.
func (c *construct) continuations(table *vocabulary, isEnd bool, language ir.Language) (names []string) {
	for _, part := range c.leaves() {
		for clause := range strings.FieldsSeq(string(part.clauses)) {
			if !isEnd || endClauses.has(clause) {
				names = append(names, clause)
			}
		}
	}
	for i := range table.leaves {
		next := &table.leaves[i]
		if rest, extends := strings.CutPrefix(next.name, c.name()+" "); extends {
			names = append(names, rest)
		} else if c.mayAdd(next) && next.isOffered(language) {
			names = append(names, next.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
