package sharing

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/link"
	"offlint/internal/runtimes"
)

// maxSizeDepth bounds the names, products and ranges that a size is followed through.
const maxSizeDepth = 8

// shape is what the text of a launch says of its size.
type shape struct {
	single bool // one work-item in all
	fitted bool // the size of a work-group is worked out at run time, or is for a caller to judge
	// groupSize is the parameter of a CUDA kernel that is given the size of its blocks.
	groupSize *ir.Variable
}

func (a *analysis) shapeOf(launch *ir.Call) shape {
	extent := a.definition(launch.Args[0].Value)
	isFixed := func(leaf ir.Expr) bool {
		name, isName := leaf.(*ir.Name)
		_, isLiteral := leaf.(*ir.Literal)
		return isLiteral || isName && (name.Var == nil || name.Var.Storage == ir.Static && name.Var.Attributes.Has(ir.Constant))
	}
	parts := sizesIn(extent)
	return shape{single: a.allLeaves(extent, isLiteralOne, maxSizeDepth), fitted: len(parts) == 2 && !a.allLeaves(parts[1].Value, isFixed, maxSizeDepth)}
}

func isLiteralOne(expr ir.Expr) bool {
	literal, isLiteral := expr.(*ir.Literal)
	return isLiteral && literal.Int == 1
}

// shapeOfLaunches returns what all the launches of a CUDA kernel in its own file agree on.
func (a *analysis) shapeOfLaunches() shape {
	var shapes []shape
	params := a.routine.Scope.Declarations().Params
	for _, caller := range callersOf(a.routine) {
		host := &analysis{binder: a.binder, routine: caller, body: a.binder.Bind(caller).Body}
		ir.Inspect(host.body, func(node ir.Syntax) bool {
			if call, isCall := node.(*ir.Call); isCall && call.Callee == a.routine && len(call.Launch) >= 2 {
				shapes = append(shapes, host.shapeOfChevrons(call, params))
			}
			return true
		})
	}
	if len(slices.Compact(shapes)) != 1 {
		return shape{}
	}
	return shapes[0]
}

func (a *analysis) shapeOfChevrons(launch *ir.Call, params []*ir.Variable) shape {
	groups, threads := launch.Launch[0], launch.Launch[1]
	result := shape{single: a.allLeaves(groups, isLiteralOne, maxSizeDepth) && a.allLeaves(threads, isLiteralOne, maxSizeDepth)}
	if parts := sizesIn(a.definition(threads)); len(parts) > 0 {
		threads = parts[0].Value
	}
	if at := slices.IndexFunc(link.ArgumentsOf(launch.Args, params), func(arg ir.Expr) bool { return arg != nil && ir.Same(arg, threads) }); at >= 0 {
		result.groupSize = params[at]
	}
	return result
}

// sizesIn returns the operands of a range, an nd_range or a dim3.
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
