// Package directives holds the rules on how OpenACC, OpenMP and CUDA Fortran directives are written.
package directives

import (
	"strings"

	"offlint/checks"
	"offlint/fixes"
	"offlint/internal/directive"
	"offlint/internal/ir"
)

// Rules lists the group.
var Rules = []*checks.Rule{IgnoredDirective, InvalidDirective, UndeclaredInClause}

var (
	familyNames = map[ir.Family]string{ir.OpenACC: "OpenACC", ir.OpenMP: "OpenMP", ir.CUF: "CUDA Fortran"}
	familyWords = map[ir.Family]string{ir.OpenACC: "acc", ir.OpenMP: "omp", ir.CUF: "cuf"}
)

// nameOf quotes a directive's name, with its family's word.
func nameOf(d *ir.Directive) string {
	if d.IsEnd {
		return "`" + familyWords[d.Family] + " end " + d.Name + "`"
	}
	return "`" + familyWords[d.Family] + " " + d.Name + "`"
}

func sentinelOf(d *ir.Directive, language ir.Language) string {
	if language == ir.Fortran {
		return "`!$" + familyWords[d.Family] + "`"
	}
	return "`#pragma " + familyWords[d.Family] + "`"
}

// respell is the fix that puts one spelling in place of another. It is a guess, and so unsafe.
func respell(unit *ir.Unit, mend ir.Mend) *fixes.Fix {
	b := fixes.NewBuilder("Write `" + mend.Text + "`")
	b.Replace(unit, mend.Span, mend.Text)
	return b.Unsafe()
}

// looksLikeMacro holds for a word in capitals where the code around it is not, or where case matters.
func looksLikeMacro(word string, d *ir.Directive, language ir.Language) bool {
	isCapitals := func(text string) bool { return text == strings.ToUpper(text) }
	return isCapitals(word) && (language != ir.Fortran || !isCapitals(d.NameSpan.Text()))
}

// blameNoBreakSpaces names a cause that the user cannot see, and mends that instead.
func blameNoBreakSpaces(finding *checks.Finding) {
	file, number := finding.Span.File, finding.Span.From().Line
	line := file.Span(file.LineStart(number), file.LineStart(number)+len(file.Line(number)))
	if text := line.Text(); strings.Contains(text, directive.NoBreakSpace) {
		finding.Help = "The line holds no-break spaces, which look like blanks but are none to a compiler."
		finding.Fix = mendFix("Write plain blanks", []ir.Mend{{Span: line, Text: strings.ReplaceAll(text, directive.NoBreakSpace, " ")}})
	}
}
