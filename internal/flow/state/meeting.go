package state

import (
	"slices"

	"offlint/internal/flow"
	"offlint/internal/ir"
)

// mayMeet reports whether the part of an array that a fact is about is known to meet the part that a later event uses.
func (t *tracker) mayMeet(cause, use *flow.Event) bool {
	return !cause.Target.Part || !use.Target.Part || !cause.IsAccess() && !cause.Target.Many ||
		(useSamePart(cause, use) || t.readOfSlice(cause, use) != nil) && !t.movesOn(cause, use)
}

// useSamePart reports whether two accesses in one routine have the same subscripts, in loops with the same bounds.
func useSamePart(a, b *flow.Event) bool {
	same := a.Via == nil && b.Via == nil && a.Row == nil && b.Row == nil && ir.Same(a.Expr, b.Expr)
	ir.Inspect(a.Expr, func(node ir.Syntax) bool {
		if name, isName := node.(*ir.Name); isName && name.Var != nil && same {
			first, second := a.Loop.CountedBy(name.Var), b.Loop.CountedBy(name.Var)
			same = first == second || first != nil && second != nil && ir.Same(first.Stmt.From, second.Stmt.From) && ir.Same(first.Stmt.To, second.Stmt.To)
		}
		return same
	})
	return same
}

func asWhole(access *flow.Event) *flow.Event {
	whole, target := *access, *access.Target
	whole.Target, target.Part = &target, false
	return &whole
}

// maxHalo is the largest constant that is taken for the reach of a stencil, and not for the start of a band.
const maxHalo = 4

// isInBands reports whether kernels divide an array into bands, so that one which starts at its first element may stop early.
func (t *tracker) isInBands(object *flow.Object) bool {
	return slices.ContainsFunc(t.Events, func(use *flow.Event) bool {
		return use.Object() == object && use.Kind == flow.Write && use.InKernel() && isShifted(use)
	})
}

// isShifted reports whether an access has a subscript such as first+i, where first is not known to be small.
func isShifted(use *flow.Event) bool {
	index, isIndex := use.Expr.(*ir.Index)
	return isIndex && slices.ContainsFunc(index.Subscripts, func(subscript ir.Expr) bool {
		sum, isSum := subscript.(*ir.Binary)
		return isSum && sum.Op == ir.Add && !isHalo(sum.X) && !isHalo(sum.Y) && (use.Target.Part || isConstant(sum.X) || isConstant(sum.Y))
	})
}

func isHalo(term ir.Expr) bool {
	literal, isLiteral := term.(*ir.Literal)
	return isLiteral && literal.Int <= maxHalo
}

func isConstant(term ir.Expr) bool {
	_, isLiteral := term.(*ir.Literal)
	variable := flow.VariableOf(term)
	return isLiteral || variable != nil && variable.Attributes.Has(ir.Constant)
}
