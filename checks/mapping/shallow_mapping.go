package mapping

import (
	_ "embed"
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/flow/state"
	"offlint/internal/ir"
)

//go:embed shallow_mapping.md
var shallowMappingPage string

// ShallowMapping finds kernels that follow a member of a mapped record to data that is not attached.
var ShallowMapping = &checks.Rule{
	Name: "shallow-mapping", Group: checks.Mapping, Level: checks.Error, Page: shallowMappingPage,
	Flow: true, Trace: checkShallowMapping,
}

func checkShallowMapping(pass *checks.Pass, trace *flow.Trace) {
	for _, conflict := range pass.Conflicts(state.MemberNotMapped, state.MemberMappedEarly) {
		use := conflict.Event
		name := checks.NameOf(use.Expr)
		finding := &checks.Finding{
			Message: fmt.Sprintf("the kernel follows %s, but only its record is mapped, so it still holds a host address", name),
			Span:    use.Span,
			Related: checks.Event(conflict.Cause, "this maps the record, but not what its members point to"),
			Repair:  func(survey checks.Survey) *fixes.Fix { return fixShallowMapping(survey, trace, conflict) },
			Help:    fmt.Sprintf("Map %s as well, after its record.", name),
		}
		if _, isMember := flow.WithoutSubscripts(use.Expr).(*ir.Member); !isMember {
			finding.Message = fmt.Sprintf("the kernel follows the rows of %s, but only their table is mapped, so it still holds host addresses", name)
			finding.Related = checks.Event(conflict.Cause, "this maps the table, but not its rows")
			finding.Repair, finding.Help = nil, "Map each row as well, after the table, or keep the rows in one array."
		} else if conflict.Kind == state.MemberMappedEarly {
			finding.Message = fmt.Sprintf("the kernel follows %s, which was mapped before its record and so is not attached to it", name)
			finding.Related = slices.Concat(checks.Event(conflict.Cause, "the member is mapped here"), checks.Event(conflict.Third, "and its record only here"))
			finding.Help = "Map the record first, then its members."
		}
		finding.Related = append(finding.Related, checks.Calls(use.Via)...)
		pass.ReportUnless(checks.Excuse{UnifiedMemory: true}, finding)
	}
}
