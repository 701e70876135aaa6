package sharing

import (
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// Operator is the operation of an accumulation.
type Operator uint8

// The operators.
const (
	NoOperator Operator = iota
	Sum
	Product
	Maximum
	Minimum
	BitAnd
	BitOr
	BitXor
	And
	Or
	// Combined is whatever a reduction clause does.
	Combined
)

var (
	infixOperators = map[ir.Op]Operator{
		ir.Add: Sum, ir.Subtract: Sum, ir.Multiply: Product, ir.Divide: Product,
		ir.BitAnd: BitAnd, ir.BitOr: BitOr, ir.BitXor: BitXor, ir.And: And, ir.Or: Or,
	}
	namedOperators = map[runtimes.DeviceWord]Operator{
		runtimes.Greatest: Maximum, runtimes.Least: Minimum,
		runtimes.BitwiseAnd: BitAnd, runtimes.BitwiseOr: BitOr, runtimes.BitwiseXor: BitXor,
	}
)

// accumulationOf recognises "s += x", "s = s + x", "s = max(s, x)" and the like.
// It also returns the mention of the target on the right, if there is one.
func accumulationOf(x *ir.Assign) (Operator, ir.Expr) {
	if x.Op != ir.NoOp {
		return infixOperators[x.Op], nil
	}
	operator, _ := operands(x.Value, x.Target)
	if operator == NoOperator {
		return NoOperator, nil
	}
	var find func(ir.Expr) ir.Expr
	find = func(expr ir.Expr) ir.Expr {
		if ir.Same(expr, x.Target) {
			return expr
		}
		if inner, list := operands(expr, x.Target); inner == operator {
			for _, operand := range list {
				if found := find(operand); found != nil {
					return found
				}
			}
		}
		return nil
	}
	if own := find(x.Value); own != nil {
		return operator, own
	}
	return NoOperator, nil
}

// operands returns the operator of an expression, and the operands that could be a running total.
func operands(expr, total ir.Expr) (Operator, []ir.Expr) {
	switch x := expr.(type) {
	case *ir.Binary:
		if x.Op == ir.Subtract || x.Op == ir.Divide {
			return infixOperators[x.Op], []ir.Expr{x.X}
		}
		return infixOperators[x.Op], []ir.Expr{x.X, x.Y}
	case *ir.Cast:
		return operands(x.X, total)
	case *ir.Conditional:
		if ir.Same(x.Else, total) {
			return extreme(x.Cond, true, total), []ir.Expr{x.Else}
		}
		return extreme(x.Cond, false, total), []ir.Expr{x.Then}
	case *ir.Call:
		var args []ir.Expr
		operator := namedOperators[wordOf(x)]
		if operator != NoOperator {
			for _, arg := range x.Args {
				args = append(args, arg.Value)
			}
		}
		return operator, args
	}
	return NoOperator, nil
}

// extreme says whether replacing a total, where a condition has the given outcome, keeps a maximum or a minimum.
func extreme(condition ir.Expr, outcome bool, total ir.Expr) Operator {
	x, isBinary := condition.(*ir.Binary)
	if !isBinary {
		return NoOperator
	}
	switch x.Op {
	case ir.And, ir.Or:
		return max(extreme(x.X, outcome, total), extreme(x.Y, outcome, total))
	case ir.Less, ir.LessEqual, ir.Greater, ir.GreaterEqual:
		left := ir.Same(x.X, total)
		if _, marksUnset := x.Y.(*ir.Literal); marksUnset || left == ir.Same(x.Y, total) {
			return NoOperator
		}
		if less := x.Op == ir.Less || x.Op == ir.LessEqual; (less == left) == outcome {
			return Maximum
		}
		return Minimum
	}
	return NoOperator
}
