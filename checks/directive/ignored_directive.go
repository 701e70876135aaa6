package directives

import (
	_ "embed"
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/internal/ir"
	"offlint/internal/link"
)

//go:embed ignored_directive.md
var ignoredDirectivePage string

// IgnoredDirective finds directives that have no effect, or less than they say.
var IgnoredDirective = &checks.Rule{
	Name: "ignored-directive", Group: checks.Directive, Level: checks.Warning, Page: ignoredDirectivePage, Directives: checkIgnored,
}

func checkIgnored(pass *checks.Pass, bound *link.Bound) {
	if bound.Routine != nil {
		checkOrphanedLoops(pass, bound)
		return
	}
	slips := bound.Unit.Slips
	merged := make([]bool, len(slips))
	for i, slip := range slips {
		if merged[i] {
			continue
		}
		finding, mends := describeSlip(bound.Unit, slip), slip.Mends
		// Mending one half of a region, or one line of a directive, would leave the code worse off.
		for _, other := range partnersOf(slips, i) {
			merged[other] = true
			finding.Related = append(finding.Related, checks.Location{Span: slips[other].Span, Label: "the same here"})
			if mends = slices.Concat(mends, slips[other].Mends); len(slip.Mends) == 0 || len(slips[other].Mends) == 0 {
				slip.Mends, mends = nil, nil
			}
		}
		finding.Fix = mendFix("Repair the directive", mends)
		blameNoBreakSpaces(finding)
		pass.Report(finding)
	}
}

// partnersOf returns the later slips of the same kind in a directive, and in its end directive.
func partnersOf(slips []ir.Slip, first int) (partners []int) {
	slip, depth := slips[first], 0
	d := slip.Directive
	for i := first + 1; i < len(slips) && i <= first+mostPartners; i++ {
		switch other := slips[i].Directive; {
		case slips[i].Kind != slip.Kind:
		case other == d:
			partners = append(partners, i)
		case d.IsEnd || other.Family != d.Family || other.Name != d.Name || slip.Kind != ir.MistypedSentinel && slip.Kind != ir.IndentedSentinel:
		case !other.IsEnd && !d.Traits.Has(ir.DataRegion|ir.HostData):
			return partners
		case !other.IsEnd:
			depth++
		case depth == 0:
			return append(partners, i)
		default:
			depth--
		}
	}
	return partners
}

// mostPartners bounds the search in a file that is full of slips.
const mostPartners = 200

func describeSlip(unit *ir.Unit, slip ir.Slip) *checks.Finding {
	name, sentinel, written := nameOf(slip.Directive), sentinelOf(slip.Directive, unit.Language), checks.Quote(slip.Span)
	finding := &checks.Finding{Span: slip.Span}
	switch slip.Kind {
	case ir.MistypedSentinel:
		finding.Message = fmt.Sprintf("%s is no sentinel, so %s is a comment", written, name)
		finding.Help = fmt.Sprintf("Begin the line with %s and a blank. If it is meant to be off, put a second `!` before that.", sentinel)
		if unit.Language != ir.Fortran {
			finding.Message = fmt.Sprintf("compilers skip a pragma that begins with %s, so %s has no effect", written, name)
			finding.Help = fmt.Sprintf("Begin the line with %s. If it is meant to be off, make it a comment.", sentinel)
		}
	case ir.MistypedContinuation:
		finding.Message = fmt.Sprintf("%s is no sentinel, so this line of %s is a comment", written, name)
		finding.Help = fmt.Sprintf("Begin the line with %s. If it is meant to be off, put a second `!` before that.", sentinel)
	case ir.IndentedSentinel:
		finding.Message = fmt.Sprintf("in fixed form an indented sentinel starts a comment, so %s has no effect", name)
		finding.Help = "Move the sentinel to column 1."
	case ir.PastLastColumn:
		finding.Message = fmt.Sprintf("%s lies past column %d, where compilers stop reading %s", written, unit.LineLimit, name)
		finding.Help = "Continue the directive on a new line. If the file is compiled with longer lines, set `fixed-line-length`."
	case ir.LostContinuation:
		finding.Message = fmt.Sprintf("nothing joins this line to %s, so its clauses are lost", name)
		finding.Help = "End the line before with `\\`."
		if unit.Form == ir.FixedForm {
			finding.Help = "Put `&` in column 6."
		} else if unit.Language == ir.Fortran {
			finding.Help = "End the line before with `&`."
		}
	case ir.InsideStatement:
		finding.Message = fmt.Sprintf("%s stands between the lines of one statement, where it is a comment or an error", name)
		finding.Help = "Move it before or after the statement."
	}
	return finding
}

// slipsIn returns the directives of a routine that are left out of its body.
func slipsIn(bound *link.Bound) []ir.Slip {
	return slices.DeleteFunc(slices.Clone(bound.Unit.Slips), func(slip ir.Slip) bool {
		return !bound.Routine.Extent.Contains(slip.Span) || slip.Kind != ir.MistypedSentinel && slip.Kind != ir.InsideStatement
	})
}
