package memory

import (
	"slices"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
)

// countedInFile returns where other routines of the file multiply, by the size of a type, each of the fields and
// static variables whose product a call takes for bytes. Such a variable has one meaning in all of them.
func countedInFile(trace *flow.Trace, event *flow.Event, element *flow.Value) (evidence []checks.Location) {
	if event.Via != nil || !isWide(element) || trace.Routine.Unit().Language == ir.Fortran {
		return nil
	}
	factors := factorsOf(sizeIn(event.Site))
	if slices.ContainsFunc(factors, func(factor ir.Expr) bool { return !isLastingNumber(flow.VariableOf(factor)) }) {
		return nil
	}
	for _, factor := range factors {
		size := sizeFrom(trace, flow.VariableOf(factor))
		if size == nil {
			return nil
		}
		evidence = append(evidence, checks.Location{Span: size.Pos(), Label: countLabel})
	}
	return evidence
}

func isLastingNumber(variable *ir.Variable) bool {
	return variable != nil && (variable.Storage == ir.Field || variable.Storage == ir.Static) && !variable.Attributes.Has(ir.Constant)
}

func factorsOf(product ir.Expr) []ir.Expr {
	if x, isBinary := ir.WithoutCasts(product).(*ir.Binary); isBinary && x.Op == ir.Multiply {
		return append(factorsOf(x.X), factorsOf(x.Y)...)
	}
	return []ir.Expr{ir.WithoutCasts(product)}
}

// sizeFrom returns a product of a variable and the size of a type of several bytes, somewhere in the traced routine's file; or nil.
func sizeFrom(trace *flow.Trace, count *ir.Variable) (size ir.Expr) {
	name := ir.KeyOf(count.Name)
	for _, routine := range trace.Routine.Unit().Routines {
		if size != nil || routine.Body == nil || !routine.Body.Mentions(name) {
			continue
		}
		ir.Inspect(trace.BodyOf(routine), func(node ir.Syntax) bool {
			if assign, assigns := node.(*ir.Assign); assigns && flow.VariableOf(assign.Target) == count {
				return false // this turns it into bytes
			}
			product, isProduct := node.(*ir.Binary)
			if !isProduct || product.Op != ir.Multiply {
				return size == nil
			}
			if factors := factorsOf(product); slices.ContainsFunc(factors, isSizeOfWideType) &&
				slices.ContainsFunc(factors, func(factor ir.Expr) bool { return flow.VariableOf(factor) == count }) {
				size = product
			}
			return false
		})
	}
	return size
}

func isSizeOfWideType(factor ir.Expr) bool {
	size, isSize := factor.(*ir.SizeOf)
	return isSize && size.Type != nil && !mayBeOneByte(size.Type)
}
