package sharing

import (
	"slices"

	"offlint/internal/ir"
)

// Divergence is a barrier that only some threads of a group reach.
type Divergence struct {
	Model   Model
	Barrier *ir.Call
	// Call leads to the barrier from the routine that holds the condition; nil if both are in one routine.
	Call      *ir.Call
	Condition ir.Expr
	// Exit is the return, break or continue by which the others leave; nil if the barrier is inside the condition.
	Exit ir.Stmt
}

type barrier struct {
	call       *ir.Call
	frame      *frame
	phase      int
	conditions []*guard
}

func (w *walker) reachBarrier(call *ir.Call) {
	w.barriers = append(w.barriers, &barrier{call, w.frame, w.phase, slices.Collect(w.guards)})
}

func (w *walker) findDivergences() {
	fastest := w.fastest()
	differs := func(g *guard) bool {
		// Whole warps may take different sides, if each side has a barrier.
		return g.of.surely&fastest != 0 || g.of.surely&w.grid.tiled&threadAxes != 0 && !w.hasBarrierOpposite(g)
	}
	var reported []ir.Expr
	for _, b := range w.barriers {
		at := slices.IndexFunc(b.conditions, func(g *guard) bool { return differs(g) && w.splits(g) })
		if at < 0 || slices.Contains(reported, b.conditions[at].condition) {
			continue
		}
		g := b.conditions[at]
		reported = append(reported, g.condition)
		divergence := Divergence{Model: w.model, Barrier: b.call, Condition: g.condition, Exit: g.exit}
		for f := b.frame; f != g.frame && f != nil; f = f.caller {
			divergence.Call = f.call
		}
		w.Divergences = append(w.Divergences, divergence)
	}
}

func (w *walker) hasBarrierOpposite(g *guard) bool {
	return slices.ContainsFunc(w.barriers, func(b *barrier) bool {
		return slices.ContainsFunc(b.conditions, func(other *guard) bool {
			return other.exit == nil && other.condition == g.condition && other.outcome != g.outcome
		})
	})
}

// splits reports whether threads that fail a condition are missed at a barrier.
func (w *walker) splits(g *guard) bool {
	switch exit := g.exit.(type) {
	case *ir.Return:
		// CUDA and HIP do not wait for threads that have ended.
		return w.model == SYCL && (!w.grid.fitted || !g.mayFitGroup)
	case *ir.Jump:
		return exit.Kind != ir.Goto
	}
	return true
}
