package memory

import (
	"regexp"
	"slices"

	"offlint/checks"
	"offlint/checks/repair"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// fixMoveUnits corrects the size of a copy or a fill.
func fixMoveUnits(survey checks.Survey, move *flow.Event) *fixes.Fix {
	fault, _ := unitFaultOf(move)
	if !holdsInEveryCall(survey, move, func(_ *flow.Trace, other *flow.Event) bool {
		otherFault, _ := unitFaultOf(other)
		return otherFault == fault
	}) {
		return nil
	}
	return convertSize(survey, move.Site, fault == elementsForBytes)
}

// fixCountedMove corrects the size of a move that other code shows to be a count.
func fixCountedMove(survey checks.Survey, move *flow.Event) *fixes.Fix {
	if !holdsInEveryCall(survey, move, func(trace *flow.Trace, other *flow.Event) bool {
		return countOfMove(trace, func() []count { return countsIn(trace) }, other) != nil
	}) {
		return nil
	}
	return convertSize(survey, move.Site, true)
}

// fixAllocationUnits corrects the size of an allocation.
func fixAllocationUnits(survey checks.Survey, object *flow.Object) *fixes.Fix {
	// A wrapper's other callers may give it the right unit.
	if !holdsInEveryCall(survey, &flow.Event{Kind: flow.Allocate, Site: object.Site}, func(trace *flow.Trace, other *flow.Event) bool {
		return isOversized(other.Object()) || sweepOfElements(trace, other.Object()) != nil || slices.ContainsFunc(deviceMoves(trace), func(move *flow.Event) bool {
			fault, short := unitFaultOf(move)
			return fault == allocatedInElements && short == other.Object()
		})
	}) {
		return nil
	}
	return convertSize(survey, object.Site, !object.InElements)
}

func convertSize(survey checks.Survey, site *flow.Site, toBytes bool) *fixes.Fix {
	title := "Give the number of elements"
	if toBytes {
		title = "Give the size in bytes"
	}
	f := newCallFix(survey, site, title)
	position := max(repair.PositionOf(site, runtimes.Bytes), repair.PositionOf(site, runtimes.Count), repair.PositionOf(site, runtimes.Size))
	if f == nil || position < 0 || site.Row.Takes(runtimes.Pitch) {
		return nil
	}
	size, code := f.call.Args[position].Value, f.codes[position]
	if count := f.withoutSizeOf(size, code); !toBytes && count != "" {
		f.set(map[int]string{position: count})
		return f.Unsafe()
	}
	element := f.elementOf(site)
	if element == "" || f.place.IsFortran() {
		return nil
	}
	// The body of a macro may lack brackets of its own.
	if _, isLiteral := size.(*ir.Literal); size.Pos().Macro && !isLiteral {
		code = "(" + code + ")"
	} else if len(repair.Factors(size)) == 1 && (size.Pos().Macro || f.codeOf(size) == code) {
		code = repair.Bracketed(code)
	}
	operator := map[bool]string{true: " * ", false: " / "}[toBytes]
	f.set(map[int]string{position: code + operator + "sizeof(" + element + ")"})
	return f.Unsafe()
}

// withoutSizeOf words a product without its factor that is the size of one element; "" if it has none.
func (f *callFix) withoutSizeOf(size ir.Expr, code string) string {
	factors := repair.Factors(size)
	index := slices.IndexFunc(factors, f.isElementSize)
	if index < 0 {
		return ""
	}
	if len(factors) == 1 {
		return "1"
	}
	factor := regexp.QuoteMeta(f.codeOf(factors[index]))
	found := regexp.MustCompile(`\s*\*\s*`+factor+`|`+factor+`\s*\*\s*`).FindAllStringIndex(code, 2)
	if len(found) != 1 {
		return ""
	}
	return code[:found[0][0]] + code[found[0][1]:]
}

func (f *callFix) isElementSize(factor ir.Expr) bool {
	var of ir.Expr
	switch x := factor.(type) {
	case *ir.SizeOf:
		of = x.X
	case *ir.Call:
		if x.External != "sizeof" && x.External != "c_sizeof" || len(x.Args) != 1 {
			return false
		}
		of = x.Args[0].Value
	default:
		return false
	}
	return !factor.Pos().Macro && (of == nil || f.place.Survey.Binder().TypeOf(of).Kind != ir.Array)
}

// elementOf words an operand for sizeof that stands for one element of the call's memory; "" if there is none.
func (f *callFix) elementOf(site *flow.Site) string {
	if cast, isCast := f.place.Parent().Node().(*ir.Cast); isCast && cast.Type.Kind == ir.Pointer {
		return f.spelling(cast.Type.Elem)
	}
	for _, role := range []runtimes.Role{runtimes.Dest, runtimes.Source, runtimes.Out} {
		position := repair.PositionOf(site, role)
		if position < 0 {
			continue
		}
		pointer := ir.WithoutCasts(f.call.Args[position].Value)
		if address, isUnary := pointer.(*ir.Unary); role == runtimes.Out && isUnary && address.Op == ir.AddressOf {
			pointer = address.X
		} else if role == runtimes.Out {
			pointer = &ir.Unary{Op: ir.Deref, X: pointer}
		}
		if element := f.pointeeOf(pointer); element != "" {
			return element
		}
	}
	return ""
}

func (f *callFix) pointeeOf(pointer ir.Expr) string {
	binder := f.place.Survey.Binder()
	if typ := binder.TypeOf(pointer); typ.Elem == nil || typ.Elem.Kind == ir.Array || flow.DataType(binder, pointer).Kind == ir.Void {
		return ""
	}
	// The type of a variable from elsewhere may have no name here.
	if variable := flow.VariableOf(pointer); variable != nil && variable.Type.Elem != nil && f.place.Routine.Extent.Contains(variable.Span) {
		if name := f.spelling(variable.Type.Elem); name != "" {
			return name
		}
	}
	if sum, isBinary := pointer.(*ir.Binary); isBinary {
		return f.pointeeOf(sum.X)
	}
	if address, isUnary := pointer.(*ir.Unary); isUnary && address.Op == ir.AddressOf {
		return f.place.Write(address.X)
	}
	return f.place.Write(&ir.Unary{Op: ir.Deref, X: pointer})
}

// spelling returns a type as it was written, so that a typedef still follows the build; "" if it has no plain name.
func (f *callFix) spelling(typ *ir.Type) string {
	if typ.Elem != nil || typ.Kind == ir.UnknownType || typ.Kind == ir.Void || !typ.Span.IsValid() || typ.Span.Macro {
		return ""
	}
	return f.Code(f.place.Unit(), typ.Span)
}
