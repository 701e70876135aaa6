package analysis

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/link"
)

// numberCycles finds the strongly connected components, by Kosaraju's two passes.
func (g *graph) numberCycles() {
	var finished []*node
	var visited nodeSet
	var visit func(*node)
	visit = func(n *node) {
		if !visited.add(n) {
			return
		}
		for _, callee := range n.callees {
			visit(callee)
		}
		finished = append(finished, n)
	}
	var assign func(*node, int)
	assign = func(n *node, cycle int) {
		if n.cycle != 0 {
			return
		}
		n.cycle = cycle
		for _, caller := range n.callers {
			assign(caller, cycle)
		}
	}
	for _, n := range g.nodes {
		visit(n)
	}
	for index, n := range slices.Backward(finished) {
		assign(n, index+1)
	}
}

// recurses reports whether a callee leads back to its caller. Such a call is
// left unread wherever the analysis starts, so results do not depend on that.
// The scan's cycles are too generous to decide it: they join all methods of one name.
func (g *graph) recurses(caller, callee *node) bool {
	if caller == callee {
		return true
	}
	return caller.cycle != 0 && caller.cycle == callee.cycle && slices.Contains(closure([]*node{callee}, g.boundCallees), caller)
}

// boundCalls is what a routine really calls.
type boundCalls struct {
	routines    []*ir.Routine
	assumptions *link.Assumptions
	inCycle     []*node
}

// boundCallees returns the callees in a node's cycle that it really calls.
func (g *graph) boundCallees(n *node) []*node { return g.boundCalls(n).inCycle }

func (g *graph) boundCalls(n *node) *boundCalls {
	n.bindCalls.Do(func() {
		if n.bound == nil || !g.program.Holds(n.bound.assumptions) {
			n.bound = bindCalls(g.program.NewBinder(), n.routine)
		}
		n.bound.inCycle = nil
		for _, routine := range n.bound.routines {
			if callee := g.byName[routine]; callee != nil && callee.cycle == n.cycle {
				n.bound.inCycle = append(n.bound.inCycle, callee)
			}
		}
	})
	if n.bound == nil { // binding it has panicked
		return new(boundCalls)
	}
	return n.bound
}

func bindCalls(binder *link.Binder, caller *ir.Routine) *boundCalls {
	calls := new(boundCalls)
	ir.Inspect(binder.Bind(caller).Body, func(syntax ir.Syntax) bool {
		var routine *ir.Routine
		switch x := syntax.(type) {
		case *ir.Call:
			routine = x.Callee
		case *ir.Construct:
			routine = x.Callee
		case *ir.Name:
			routine = x.Routine
		}
		if routine != nil && !slices.Contains(calls.routines, routine) {
			calls.routines = append(calls.routines, routine)
		}
		return true
	})
	calls.assumptions = binder.Assumptions()
	return calls
}
