package state

import (
	"cmp"
	"slices"

	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/link"
)

// A slice is a part of an array that holds some subscripts fixed, such as a boundary row or one component of a field.

// readOfSlice returns the expression by which a read takes from a slice that a write has changed, or nil.
func (t *tracker) readOfSlice(write, read *flow.Event) ir.Expr {
	if write.Kind != flow.Write || read.Kind != flow.Read || !areNumberedAlike(write, read) {
		return nil
	}
	written, uses := t.slicesOf(write), t.slicesOf(read)
	for _, use := range uses {
		// A kernel may have written it itself.
		if use.writes && use.expr.Pos() != read.Span || use.expr.Pos() != read.Span && slices.ContainsFunc(uses, func(own reach) bool { return own.writes && own.mayMeet(use) }) {
			continue
		}
		if slices.ContainsFunc(written, func(changed reach) bool {
			return changed.writes && changed.mayMeet(use) && (slicer{t, write, read}).holds(changed, use)
		}) {
			return use.expr
		}
	}
	return nil
}

// isOfMovedSlice reports whether host code uses a slice that a clause of its routine moves.
func (t *tracker) isOfMovedSlice(clause, use *flow.Event) bool {
	if clause.Kind != flow.Map || !clause.Target.Part || !use.IsAccess() || use.Work != nil || clause.Via != nil || use.Via != nil || !areNumberedAlike(clause, use) {
		return false
	}
	moved, used := t.slicesOf(clause), t.slicesOf(use)
	return len(moved) == 1 && len(used) == 1 && moved[0].mayMeet(used[0]) && (slicer{t, clause, use}).holds(moved[0], used[0])
}

// partMet returns a read as that of the very slice which a write has changed. One event stands for all of a kernel's.
func (t *tracker) partMet(write, read *flow.Event) *flow.Event {
	if !write.Target.Part || !read.Target.Part {
		return read
	}
	expr := t.readOfSlice(write, read)
	if expr == nil {
		return read
	}
	met, site := *read, *read.Site
	met.Site, site.Expr, site.Span = &site, expr, expr.Pos()
	return &met
}

// slicesOf returns what all of a kernel does with an array, or one expression of the host.
func (t *tracker) slicesOf(access *flow.Event) []reach {
	return slices.DeleteFunc(t.reachesOf(access), func(r reach) bool { return access.Work == nil && r.expr.Pos() != access.Span })
}

// areNumberedAlike reports whether equal subscripts of two accesses mean the same element.
func areNumberedAlike(a, b *flow.Event) bool {
	_, first := a.Expr.(*ir.Index)
	_, second := b.Expr.(*ir.Index)
	if !first || !second || a.Row != nil || b.Row != nil || a.Target.Many || b.Target.Many {
		return false
	}
	if a.Via == nil && b.Via == nil && ir.Same(flow.WithoutSubscripts(a.Expr), flow.WithoutSubscripts(b.Expr)) {
		return true
	}
	return isOfWholeArray(a) && isOfWholeArray(b)
}

// isOfWholeArray reports whether an access names a Fortran array that no call or pointer has cut out of another.
func isOfWholeArray(access *flow.Event) bool {
	isWhole := func(array ir.Expr) bool {
		variable := flow.VariableOf(array)
		return variable != nil && array == flow.WithoutSubscripts(array) && !variable.Attributes.Has(ir.FortranPointer|ir.Associated)
	}
	for trail := access.Via; trail != nil; trail = trail.Next {
		if trail.Argument != nil && !isWhole(trail.Argument) {
			return false
		}
	}
	return access.Routine.Unit().Language == ir.Fortran && isWhole(flow.WithoutSubscripts(access.Expr))
}

// slicer compares the subscripts of a write with those of a read.
type slicer struct {
	*tracker
	write, read *flow.Event
}

// holds reports whether one of two slices takes in the other.
func (s slicer) holds(changed, used reach) bool {
	if len(changed.subscripts) != len(used.subscripts) {
		return false
	}
	outer, inner := true, true
	for dim, own := range changed.subscripts {
		other := used.subscripts[dim]
		if !s.startTogether(changed, used, dim) {
			outer, inner = outer && changed.sweeps(own), inner && used.sweeps(other)
		}
	}
	return outer || inner
}

// startOf returns the first value of a subscript, or nil.
func (r reach) startOf(subscript ir.Expr) ir.Expr {
	if span, isRange := subscript.(*ir.Range); isRange && span.Stride == nil {
		subscript = span.Lower
	} else if name, isName := subscript.(*ir.Name); isName && r.depthOf(name.Var) >= 0 {
		depth := r.depthOf(name.Var)
		if subscript = r.loops[depth].From; r.loops[depth].Step != nil {
			return nil
		}
	}
	if subscript == nil || !r.isSteady(subscript) {
		return nil
	}
	return subscript
}

// startTogether reports whether two slices start at the same subscript of a dimension.
// Variables of one name in two routines are taken for the same bound of a range, but not for the same single index.
func (s slicer) startTogether(changed, used reach, dim int) bool {
	own, other := changed.subscripts[dim], used.subscripts[dim]
	first, second := changed.startOf(own), used.startOf(other)
	if first == nil || second == nil || !ir.Alike(lowerBound(s.write, dim), lowerBound(s.read, dim)) {
		return false
	}
	isSingle := first == own || second == other
	first, second = s.asGiven(first, s.write.Via), s.asGiven(second, s.read.Via)
	if !isSingle {
		return ir.Alike(first, second)
	}
	variable := flow.VariableOf(first)
	isShared := variable != nil && variable.Storage == ir.Static && !isConstant(first) && (s.write.Via != nil || s.read.Via != nil)
	return ir.Same(first, second) && !isShared
}

// lowerBound returns the one that an access's array is declared with, or nil.
func lowerBound(access *flow.Event, dim int) ir.Expr {
	if array := flow.VariableOf(flow.WithoutSubscripts(access.Expr)); array != nil && dim < len(array.Type.Dims) {
		return array.Type.Dims[dim].Lower
	}
	return nil
}

// asGiven follows a dummy argument up the calls that lead to its routine.
func (t *tracker) asGiven(expr ir.Expr, trail *flow.Trail) ir.Expr {
	if trail == nil {
		return expr
	}
	expr = t.asGiven(expr, trail.Next)
	params := trail.Callee.Scope.Declarations().Params
	isNamed := func(param *ir.Variable) bool { return param == flow.VariableOf(expr) }
	at := slices.IndexFunc(params, isNamed)
	if at < 0 {
		if usesAny(expr, params) {
			return &ir.Opaque{}
		}
		return expr
	}
	var given ir.Expr = &ir.Opaque{}
	ir.Inspect(t.bodyOf(trail.Caller).block, func(node ir.Syntax) bool {
		if call, isCall := node.(*ir.Call); isCall && call.Span == trail.Call {
			given = cmp.Or(link.ArgumentsOf(call.Args, params)[at], given)
		}
		return true
	})
	return given
}

// usesAny reports whether an expression computes with a number among some variables. The fields of a record are taken to go with its data.
func usesAny(expr ir.Expr, variables []*ir.Variable) (uses bool) {
	ir.Inspect(expr, func(node ir.Syntax) bool {
		name, isName := node.(*ir.Name)
		uses = uses || isName && name.Var != nil && slices.Contains(variables, name.Var) && name.Var.Type.Kind == ir.Integer
		return !uses
	})
	return uses
}

// sweeps reports whether a subscript runs through its dimension from a constant start.
func (r reach) sweeps(subscript ir.Expr) bool {
	if span, isRange := subscript.(*ir.Range); isRange {
		return span.Stride == nil && (span.Lower == nil || isConstant(span.Lower))
	}
	name, isName := subscript.(*ir.Name)
	if !isName {
		return false
	}
	depth := r.depthOf(name.Var)
	return depth >= 0 && r.loops[depth].Step == nil && isConstant(r.loops[depth].From)
}
