package state

import (
	"slices"

	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// mayRaceItself reports whether each pass of a loop starts the very same kernel, with no dependence of any kind.
func mayRaceItself(work *flow.Event) bool {
	if work.Runtime != runtimes.SYCL && work.Runtime != runtimes.OpenMP || !work.IsKernel() || work.Via != nil || work.Loop == nil ||
		work.Detail != nil && len(work.Detail.After) > 0 {
		return false
	}
	var kernel ir.Syntax = work.Call
	if work.Directive != nil {
		kernel = work.Directive
	}
	changing, holds, calls := map[*ir.Variable]bool{}, false, false
	ir.Inspect(work.Loop.Stmt, func(node ir.Syntax) bool {
		switch x := node.(type) {
		case *ir.Loop:
			if x.Var != nil {
				changing[x.Var.Var] = true
			}
		case *ir.Assign:
			changing[flow.VariableOf(flow.WithoutSubscripts(x.Target))] = true
		case *ir.Declare:
			for _, item := range x.Items {
				changing[item.Var] = true
			}
		case *ir.Call:
			calls = calls || node != kernel && x.External != "submit" && !isSwap(x)
		}
		holds = holds || node == kernel
		return node != kernel
	})
	same := holds && !calls
	ir.Inspect(kernel, func(node ir.Syntax) bool {
		expr, _ := node.(ir.Expr)
		variable := flow.VariableOf(expr)
		same = same && (variable == nil || !changing[variable])
		return same
	})
	return same
}

func isSwap(call *ir.Call) bool {
	return runtimes.LastPart(call.External) == "swap" && call.Receiver == nil && len(call.Args) == 2
}

// swappedInLoop reports whether the loop around a kernel exchanges the pointers of two of its uses,
// so that each pass reads through one what the pass before wrote through the other.
func swappedInLoop(a, b *flow.Event) (swapped bool) {
	first, second := flow.VariableOf(flow.WithoutSubscripts(a.Expr)), flow.VariableOf(flow.WithoutSubscripts(b.Expr))
	if first == nil || second == nil {
		return false
	}
	ir.Inspect(a.Work.Loop.Stmt, func(node ir.Syntax) bool {
		if call, isCall := node.(*ir.Call); isCall && isSwap(call) {
			x, y := flow.VariableOf(call.Args[0].Value), flow.VariableOf(call.Args[1].Value)
			swapped = swapped || x == first && y == second || x == second && y == first
		}
		return !swapped
	})
	return swapped
}

// checkSwapped reports a kernel's read of what its own last pass, still pending, writes under another name.
func (t *tracker) checkSwapped(read *flow.Event, pass []*flow.Event) {
	own := t.works.Get(read.Work)
	if read.Kind != flow.Read || !read.InKernel() || own == nil || read.Work.Loop != t.again || !slices.ContainsFunc(t.pending, func(w *work) bool {
		return w != own && w.event == read.Work && !slices.Contains(own.after, w) && w.dents == 0 && t.Implies(t.again.Repeats, w.when)
	}) {
		return
	}
	for _, write := range pass {
		if write.Kind == flow.Write && write.Work == read.Work && swappedInLoop(read, write) {
			t.conflict(Conflict{Kind: Unordered, Event: read, Cause: write})
			return
		}
	}
}
