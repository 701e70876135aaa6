package state

import (
	"slices"

	"offlint/internal/flow"
	"offlint/internal/ir"
)

// Events keep no subscripts and no values. Where two of one routine are about to conflict, its statements get a second look.

// body is the statements of a routine, with their index.
type body struct {
	block *ir.Block
	*ir.Layout
}

// writtenAt finds the expression of an event in the routine that it is written in; nil if it is not there.
func (t *tracker) writtenAt(event *flow.Event) (written ir.Expr, layout *ir.Layout) {
	in, known := t.bodies[event.Routine]
	if !known {
		if event.Routine == t.Routine {
			in = body{t.Body, t.Layout()}
		} else {
			in.block = t.BodyOf(event.Routine)
			in.Layout = ir.LayoutOf(in.block)
		}
		t.bodies[event.Routine] = in
	}
	ir.Inspect(in.block, func(node ir.Syntax) bool {
		if expr, is := node.(ir.Expr); is && written == nil && expr.Pos() == event.Span && ir.Same(expr, event.Expr) {
			written = expr
		}
		return written == nil
	})
	return written, in.Layout
}

// assignedBy returns the value that a write assigns, or nil.
func (t *tracker) assignedBy(write *flow.Event) ir.Expr {
	target, layout := t.writtenAt(write)
	if assign, is := layout.Parents[target].(*ir.Assign); is && assign.Target == target && assign.Op == ir.NoOp {
		return assign.Value
	}
	return nil
}

// isMirrored reports whether a write repeats what the last one did on the other side, as in setting both copies to zero.
func (t *tracker) isMirrored(write *flow.Event) bool {
	if write.Kind != flow.Write {
		return false
	}
	for _, earlier := range slices.Backward(t.Events[:max(0, slices.Index(t.Events, write))]) {
		if earlier.Object() != write.Object() || earlier.Kind == flow.Read || earlier.Motion.Role == ir.Present {
			continue
		}
		if earlier.Kind != flow.Write || earlier.OnDevice() == write.OnDevice() || earlier.Routine != write.Routine || !t.Implies(write.When, earlier.When) ||
			earlier.Target.Place != write.Target.Place || (earlier.Target.Part || write.Target.Part) && !ir.Same(earlier.Expr, write.Expr) {
			return false
		}
		value := t.assignedBy(write)
		return value != nil && isConstant(value) && ir.Same(value, t.assignedBy(earlier))
	}
	return false
}
