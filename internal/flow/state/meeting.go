package state

import (
	"slices"

	"offlint/internal/flow"
	"offlint/internal/ir"
)

// mayMeet reports whether the part of an array that a fact is about is known to meet the part that a later event uses.
func mayMeet(cause, use *flow.Event) bool {
	return !cause.Target.Part || !use.Target.Part || !cause.IsAccess() && !cause.Target.Many || useSamePart(cause, use)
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

// isShifted reports whether an access has a subscript such as first+i, where first is not known to be small.
func isShifted(use *flow.Event) bool {
	index, isIndex := use.Expr.(*ir.Index)
	return isIndex && slices.ContainsFunc(index.Subscripts, func(subscript ir.Expr) bool {
		sum, isSum := subscript.(*ir.Binary)
		if !isSum || sum.Op != ir.Add {
			return false
		}
		return isBandStart(sum.X, use) && flow.VariableOf(sum.Y) != nil || isBandStart(sum.Y, use) && flow.VariableOf(sum.X) != nil
	})
}

func isBandStart(term ir.Expr, use *flow.Event) bool {
	if literal, isLiteral := term.(*ir.Literal); isLiteral {
		return literal.Int > maxHalo
	}
	variable := flow.VariableOf(term)
	return variable != nil && (use.Target.Part || variable.Attributes.Has(ir.Constant))
}
