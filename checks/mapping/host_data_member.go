package mapping

import (
	_ "embed"
	"fmt"

	"offlint/checks"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/link"
)

//go:embed host_data_member.md
var hostDataMemberPage string

// HostDataMember finds members of records in use_device and its OpenMP counterparts.
var HostDataMember = &checks.Rule{
	Name: "host-data-member", Group: checks.Mapping, Level: checks.Warning, Page: hostDataMemberPage, OffloadOnly: true, Trace: checkHostDataMembers,
}

func checkHostDataMembers(pass *checks.Pass, trace *flow.Trace) {
	if !link.MayHoldDirectives(trace.Routine) || !pass.Offloads {
		return
	}
	ir.InspectStatements(trace.Body, trace.Routine.Unit().Language, func(node ir.Stmt) bool {
		if directive, isDirective := node.(*ir.Directive); isDirective {
			reportMembers(pass, trace.Routine, directive)
		}
		return true
	})
}

func reportMembers(pass *checks.Pass, routine *ir.Routine, directive *ir.Directive) {
	var finding *checks.Finding
	for _, clause := range directive.Clauses {
		for _, item := range clause.Args {
			switch {
			case clause.Role != ir.UseDevice || !isMember(item):
			case finding != nil:
				finding.Related = append(finding.Related, checks.Location{Span: item.Pos(), Label: "also a member"})
			default:
				finding = &checks.Finding{
					Message: fmt.Sprintf("%s in `%s` is a member, which some compilers reject and others leave as a host address", checks.Quote(item.Pos()), clause.Name),
					Span:    item.Pos(),
					Help:    "Point a local pointer at the member, or pass it to a routine as an argument, and list that name.",
					Repair:  func(survey checks.Survey) *fixes.Fix { return fixMembers(survey, routine, directive.Span) },
				}
			}
		}
	}
	if finding != nil {
		pass.Report(finding)
	}
}

// isMember leaves out a class's own members within its methods, which count as plain variables there.
func isMember(item ir.Expr) bool {
	member, isMember := flow.WithoutSubscripts(item).(*ir.Member)
	if !isMember {
		return false
	}
	if arrow, isArrow := member.Base.(*ir.Unary); isArrow {
		_, own := arrow.X.(*ir.This)
		return !own
	}
	return true
}
