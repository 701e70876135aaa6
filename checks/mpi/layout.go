package mpi

import (
	"slices"
	"sync"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/link"
	"offlint/internal/runtimes/mpi"
	"offlint/internal/source"
)

// layout says where things stand in a routine's body, and so what flow may have lost sight of.
type layout struct {
	*ir.Layout
	trace *flow.Trace
	// followed holds the calls all of whose MPI calls are in the trace.
	followed  map[source.Span]bool
	straying  map[*ir.Variable]bool // the answers of strays so far
	callbacks func() []*ir.Routine
}

func layoutOf(trace *flow.Trace) *layout {
	l := &layout{Layout: trace.Layout(), trace: trace, followed: map[source.Span]bool{}, straying: map[*ir.Variable]bool{}}
	l.callbacks = sync.OnceValue(l.findCallbacks)
	for u := range usesIn(nil, trace) {
		span := outerSpan(u.event)
		complete, seen := l.followed[span]
		l.followed[span] = (complete || !seen) && len(u.Args) == len(u.Params) && u.Procedure != mpi.Omitted
	}
	return l
}

// mayLackLocals reports whether what seem to be locals may be dummy arguments, or an includer's variables:
// the routine's heading was not read, or it has none.
func (l *layout) mayLackLocals() bool {
	routine := l.trace.Routine
	if !l.isFortran() {
		return false
	}
	declared := routine.Scope.Declarations()
	return routine.Name == "" || slices.ContainsFunc(slices.Concat(routine.Unit().Gaps, declared.Gaps), func(gap source.Gap) bool {
		return declared.Heading.Contains(gap.Span)
	})
}

// nodeOf returns the part of the body that an event belongs to; it may be nil.
func (l *layout) nodeOf(event *flow.Event) ir.Syntax {
	switch {
	case event.Via != nil && l.Calls[event.Via.Call] != nil:
		return l.Calls[event.Via.Call]
	case event.Via != nil:
		return nil
	case event.Call != nil:
		return event.Call
	case event.Directive != nil:
		return event.Directive
	}
	return event.Expr
}

// loopsAround returns the loops that repeat a node, innermost first.
func (l *layout) loopsAround(node ir.Syntax) []*ir.Loop {
	var loops []*ir.Loop
	for node = l.Parent(node); node != nil; node = l.Parent(node) {
		if loop, isLoop := node.(*ir.Loop); isLoop {
			if cond, isLiteral := loop.Cond.(*ir.Literal); !isLiteral || cond.Int != 0 {
				loops = append(loops, loop)
			}
		}
	}
	return loops
}

func (l *layout) within(node, outer ir.Syntax) bool {
	for ; node != nil; node = l.Parent(node) {
		if node == outer {
			return true
		}
	}
	return false
}

// shareLoop reports whether one event may come before another however they are written.
func (l *layout) shareLoop(a, b *flow.Event) bool {
	loops := l.loopsAround(l.nodeOf(a))
	return l.JumpsBack || len(loops) > 0 && l.within(l.nodeOf(b), loops[len(loops)-1])
}

// repeats reports whether several passes of a loop reach a node: no branch picks out one of
// them, as one that only skips a pass does not, and nothing leaves the loop early.
func (l *layout) repeats(node ir.Syntax, loop *ir.Loop) bool {
	for child, parent := node, l.Parent(node); parent != loop && parent != nil; child, parent = parent, l.Parent(parent) {
		switch x := parent.(type) {
		case *ir.Switch, *ir.Conditional, *ir.Lambda:
			return false
		case *ir.If:
			if test, isBinary := x.Cond.(*ir.Binary); child != x.Cond && (!isBinary || test.Op != ir.NotEqual || child != x.Then) && l.variesIn(x.Cond, loop) {
				return false
			}
		}
	}
	leaves := false
	ir.Inspect(loop.Body, func(inner ir.Syntax) bool {
		switch x := inner.(type) {
		case *ir.Jump:
			leaves = leaves || !l.skipsOnePass(x) && (x.Kind == ir.Goto || x.Label != "" || slices.Index(l.loopsAround(x), loop) == 0)
		case *ir.Return:
			leaves = leaves || x.Span.Start > node.Pos().Start
		}
		return !leaves
	})
	return !leaves
}

// skipsOnePass recognises "if (i == me) continue".
func (l *layout) skipsOnePass(jump *ir.Jump) bool {
	branch, guarded := l.Parent(l.Parent(jump)).(*ir.If)
	if !guarded || jump.Kind != ir.Continue {
		return false
	}
	test, isBinary := branch.Cond.(*ir.Binary)
	return isBinary && test.Op == ir.Equal
}

// declaration returns the statement of the body that declares a variable, or nil.
func (l *layout) declaration(variable *ir.Variable) ir.Syntax { return l.DeclaredBy[variable] }

// callsUnseen reports whether the routine calls, after a place, project code whose MPI calls the trace may lack.
func (l *layout) callsUnseen(after source.Span) bool {
	for span, call := range l.Calls {
		if span.File == after.File && span.Start <= after.Start || l.followed[span] {
			continue
		}
		if _, partly := l.followed[span]; partly || call.Callee == nil && (call.Interface != nil || len(call.Candidates) > 0 || call.External == "" ||
			call.Statement && !link.CallsIntrinsic(call)) {
			return true
		}
	}
	return false
}

// statementOf returns the statement of a block that holds a node, or nil.
func (l *layout) statementOf(node ir.Syntax) ir.Stmt {
	for ; node != nil; node = l.Parent(node) {
		if _, inBlock := l.Parent(node).(*ir.Block); inBlock {
			return node.(ir.Stmt)
		}
	}
	return nil
}

// follows reports whether one event stands in the block of another, so that all of its own guards come after that.
func (l *layout) follows(later, earlier *flow.Event) bool {
	return l.within(l.nodeOf(later), l.Parent(l.statementOf(l.nodeOf(earlier))))
}

// guardIsOwn reports whether the paths that go around a call can be trusted to be taken after an earlier
// one. In another branch or loop than that, its guard may just repeat the earlier one's in other words.
func (l *layout) guardIsOwn(later use, earlier *flow.Event) bool {
	return later.direct() && !l.JumpsBack && l.follows(later.event, earlier) && later.event.Loop == earlier.Loop
}

// nameOf quotes the variable of an argument.
func nameOf(expr ir.Expr) string {
	if call, isCall := expr.(*ir.Call); isCall && call.Receiver != nil {
		expr = call.Receiver
	}
	return checks.NameOf(expr)
}
