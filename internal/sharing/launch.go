package sharing

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// shape is what the text of a SYCL launch says of its size.
type shape struct {
	single bool // one work-item in all
	fitted bool // the size of a work-group is worked out at run time, or is for a caller to judge
}

func (a *analysis) shapeOf(launch *ir.Call) shape {
	extent := a.definition(launch.Args[0].Value)
	isOne := func(leaf ir.Expr) bool {
		literal, isLiteral := leaf.(*ir.Literal)
		return isLiteral && literal.Int == 1
	}
	isFixed := func(leaf ir.Expr) bool {
		name, isName := leaf.(*ir.Name)
		_, isLiteral := leaf.(*ir.Literal)
		return isLiteral || isName && (name.Var == nil || name.Var.Storage == ir.Static && name.Var.Attributes.Has(ir.Constant))
	}
	parts := sizesIn(extent)
	return shape{single: a.allLeaves(extent, isOne, maxCallDepth*2), fitted: len(parts) == 2 && !a.allLeaves(parts[1].Value, isFixed, maxCallDepth*2)}
}

// sizesIn returns the operands of a range or an nd_range.
func sizesIn(expr ir.Expr) []ir.Arg {
	switch x := expr.(type) {
	case *ir.Construct:
		return x.Args
	case *ir.Call:
		if runtimes.IsRange(x.External) {
			return x.Args
		}
	}
	return nil
}

// allLeaves reports whether a size is made of values that pass a test, through ranges, products and local names.
func (a *analysis) allLeaves(expr ir.Expr, passes func(ir.Expr) bool, depth int) bool {
	if depth == 0 {
		return false
	}
	holds := func(part ir.Expr) bool { return a.allLeaves(part, passes, depth-1) }
	expr = a.definition(ir.WithoutCasts(expr))
	if product, isBinary := expr.(*ir.Binary); isBinary && product.Op == ir.Multiply {
		return holds(product.X) && holds(product.Y)
	}
	if parts := sizesIn(expr); len(parts) > 0 {
		return !slices.ContainsFunc(parts, func(part ir.Arg) bool { return !holds(part.Value) })
	}
	return passes(expr)
}

// definition returns the one value that a local name is given, or else the expression itself.
func (a *analysis) definition(expr ir.Expr) ir.Expr {
	name, isName := expr.(*ir.Name)
	if !isName || name.Var == nil || name.Var.Storage != ir.Local {
		return expr
	}
	mentions := a.mentionsOf(name.Var)
	assigns := func(m mention) bool { return m.use == writes || m.use == updates }
	if len(mentions) == 0 || mentions[0].value == nil || slices.ContainsFunc(mentions[1:], assigns) {
		return expr
	}
	return mentions[0].value
}
