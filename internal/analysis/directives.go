package analysis

import (
	"slices"

	"offlint/checks"
	"offlint/internal/ir"
	"offlint/internal/link"
)

// checkBound runs the rules on directives, before the flow analysis looks at the body.
func (r *run) checkBound(binder *link.Binder, bound *link.Bound) (reports []checks.Report) {
	for _, rule := range r.options.Rules {
		if rule.Directives != nil && (len(bound.Directives) > 0 || bound.Routine == nil) {
			pass := &checks.Pass{Rule: rule, Binder: binder}
			rule.Directives(pass, bound)
			reports = append(reports, pass.Reports...)
		}
	}
	return reports
}

// checkOtherDirectives checks those that the analysis has not met: in routines
// with host OpenMP alone, outside all routines, and those that a compiler would pass over.
func (r *run) checkOtherDirectives(focus Focus) {
	if !slices.ContainsFunc(r.options.Rules, func(rule *checks.Rule) bool { return rule.Directives != nil }) {
		return
	}
	wanted := func(unit *ir.Unit) bool { return focus.Files == nil || focus.Files[unit.File] }
	nodes := r.graph.where(func(n *node) bool {
		return link.MayHoldDirectives(n.routine) && !n.repeat && !r.spared[n] && (!n.known || !r.graph.vast) && r.tasks[n.number] == nil &&
			(wanted(n.routine.Unit()) || focus.Files[n.routine.Span.File])
	})
	inParallel(r.ctx, len(nodes), func(_ *worker, index int) {
		r.guard(nodes[index].routine.Unit().File, func() { r.add(nodes[index:index+1], r.directivesOf(nodes[index].routine)) })
	})
	units := slices.DeleteFunc(slices.Concat(r.program.Units(), r.program.Alternates()), func(unit *ir.Unit) bool {
		return len(unit.Directed)+len(unit.Slips) == 0 ||
			!wanted(unit) && !slices.ContainsFunc(unit.Slips, func(slip ir.Slip) bool { return focus.Files[slip.Span.File] })
	})
	inParallel(r.ctx, len(units), func(_ *worker, index int) {
		r.guard(units[index].File, func() { r.add(nil, r.checkBound(r.program.NewBinder(), link.Outside(units[index]))) })
	})
}

// directivesOf checks a routine's directives alone. Its result is remembered without a summary.
func (r *run) directivesOf(routine *ir.Routine) []checks.Report {
	earlier := r.earlier(routine)
	index := slices.IndexFunc(earlier, func(a *analysed) bool { return a.directivesOnly && r.program.Holds(a.assumptions) })
	if index < 0 {
		binder := r.program.NewBinder()
		result := &analysed{directivesOnly: true, reports: r.checkBound(binder, binder.Nest(routine))}
		result.assumptions = binder.Assumptions()
		index, earlier = 0, []*analysed{result}
	}
	r.remember(routine, earlier[index])
	return earlier[index].reports
}
