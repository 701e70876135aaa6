package analysis

import (
	"offlint/checks"
	"offlint/internal/flow"
)

// isIdle reports whether a long Fortran routine of a vast project is of note only for MPI calls, which no selected rule needs.
func (r *run) isIdle(n *node) bool {
	return r.offloadOnly && r.graph.vast && n.offloads && !n.usesDevice && !n.isCpp() && n.size() > shortBytes
}

// checkIdleGaps parses the idle routines, since MPI code that cannot be read draws a note all the same.
func (r *run) checkIdleGaps() {
	nodes := r.graph.where(func(n *node) bool { return r.isIdle(n) && !n.repeat && !n.known && r.tasks[n.number] == nil })
	for _, rule := range r.options.Rules {
		if rule.Group != checks.Meta || rule.Trace == nil {
			continue
		}
		inParallel(r.ctx, len(nodes), func(_ *worker, index int) {
			routine := nodes[index].routine
			r.guard(routine.Unit().File, func() {
				pass := &checks.Pass{Rule: rule, Offloads: true}
				rule.Trace(pass, &flow.Trace{Routine: routine, Gaps: flow.GapsIn(routine, routine.Body.Lower())})
				r.add(nodes[index:index+1], pass.Reports)
			})
		})
	}
}
