package mpi

import (
	"slices"

	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// coversAll reports whether a transfer takes up the whole of its variable or allocation.
func (u use) coversAll(transfer flow.Transfer) bool {
	offset, known := u.offsetOf(transfer.Buffer.Address)
	if transfer.Type == nil || !known || offset != 0 || !u.describe(transfer.Type.Value).isDense() {
		return false
	}
	if transfer.Count != nil {
		if size, isCall := transfer.Count.Expr.(*ir.Call); isCall && size.External == "size" {
			measured := size.Receiver
			if len(size.Args) == 1 {
				measured = size.Args[0].Value
			}
			return measured != nil && ir.Same(measured, arrayOf(transfer.Buffer.Expr))
		}
	}
	return u.bytesSpanned(transfer).Equals(u.roomFor(transfer))
}

// meets reports whether a use surely touches an element of a transfer's part of its array.
func (r *requests) meets(u use, transfer flow.Transfer, event *flow.Event) bool {
	if event.Target.Place != transfer.Buffer.Address.Place {
		return event.Target.X == nil && transfer.Buffer.Address.Place.Within(event.Target.Place)
	}
	covered, known := u.stretchOf(transfer)
	dense := transfer.Type != nil && transfer.Count != nil && u.describe(transfer.Type.Value).isDense()
	if event.Row != nil {
		if event.Runtime != runtimes.MPI {
			return dense && sameAddress(event.Target, transfer.Buffer.Address, u.inFortran())
		}
		for other := range usesIn(r.pass, r.trace) {
			for _, second := range other.Transfers() {
				if other.Site.Call == event.Call && second.Buffer.Expr == event.Expr && second.Buffer.Address == event.Target && !other.mayHaveNoPeer() {
					theirs, alsoKnown := other.stretchOf(second)
					return known && alsoKnown && covered.overlaps(theirs) || dense && second.Count != nil && other.describe(second.Type.Value).isDense() &&
						(sameAddress(second.Buffer.Address, transfer.Buffer.Address, u.inFortran()) && !mayHaveMoved(event.Target, u.event, event) || r.sameSection(u, transfer.Buffer.Expr, event))
				}
			}
		}
		return false
	}
	if event.Target.X == nil && !event.Target.Part {
		return true // all of it, or a scalar
	}
	if !dense || event.Via != nil || !u.direct() || rootOf(event.Expr) == nil || rootOf(event.Expr) != rootOf(transfer.Buffer.Expr) {
		return false
	}
	return r.startsAlike(u, transfer, event)
}

// sameSection reports whether an event names the very section that a buffer is, with subscripts that cannot have changed.
func (r *requests) sameSection(u use, buffer ir.Expr, event *flow.Event) bool {
	return u.direct() && event.Via == nil && ir.Same(buffer, event.Expr) && r.isFixed(buffer)
}

// isFixed reports whether nothing in the routine changes an expression's subscripts.
func (l *layout) isFixed(expr ir.Expr) bool {
	if sum, isSum := expr.(*ir.Binary); isSum {
		return l.isFixed(sum.X) && l.neverChanges(sum.Y)
	}
	element, isElement := expr.(*ir.Index)
	if !isElement {
		return baseOf(expr) == nil || l.isFixed(baseOf(expr))
	}
	return l.isFixed(element.Base) && !slices.ContainsFunc(element.Subscripts, func(subscript ir.Expr) bool { return !l.neverChanges(subscript) })
}

func (l *layout) neverChanges(expr ir.Expr) bool {
	fixed := true
	ir.Inspect(expr, func(node ir.Syntax) bool {
		switch x := node.(type) {
		case *ir.Call, *ir.Assign:
			fixed = false
		case *ir.Name:
			fixed = fixed && !slices.ContainsFunc(l.Mentions[x.Var], func(name *ir.Name) bool { return x.Var != nil && l.maySet(name) })
		}
		return fixed
	})
	return fixed
}

// startsAlike compares the first element that an access touches with the buffer, both as the routine spells them.
func (r *requests) startsAlike(u use, transfer flow.Transfer, event *flow.Event) bool {
	buffer := transfer.Buffer.Expr
	for isAddressOf(buffer) || hasCast(buffer) && baseOf(buffer) != nil {
		buffer = baseOf(buffer)
	}
	array, touched := subscriptsIn(event.Expr)
	own, given := subscriptsIn(buffer)
	if !ir.Same(array, arrayOf(own)) || len(touched) == 0 {
		return false
	}
	first := make([]ir.Expr, len(touched))
	for dim, subscript := range touched {
		first[dim] = r.firstOf(subscript, event.Expr)
	}
	if index, isLiteral := first[0].(*ir.Literal); isLiteral && len(first) == 1 {
		element := *event.Target
		element.X = &flow.Value{Kind: flow.Number, Int: index.Int}
		offset, known := u.offsetOf(&element)
		covered, alsoKnown := u.stretchOf(transfer)
		if known && alsoKnown && (len(given) > 0 || transfer.Buffer.Address.X == nil) {
			return covered.holds(offset)
		}
	}
	for dim := range first {
		switch {
		case dim < len(given) && isWholeRange(given[dim]), isWholeRange(touched[dim]):
		case dim < len(given):
			start := given[dim]
			if triplet, isRange := start.(*ir.Range); isRange {
				start = triplet.Lower
			}
			if !ir.Same(start, first[dim]) || !r.neverChanges(start) {
				return false
			}
		case !isFirstIndex(first[dim], u.inFortran(), u.pass.Binder.TypeOf(array), dim):
			return false
		}
	}
	return true
}

// arrayOf returns the container of "v.data()" and "&v[0]", and any other buffer as it is.
func arrayOf(buffer ir.Expr) ir.Expr {
	if call, isCall := buffer.(*ir.Call); isCall && call.Receiver != nil {
		return call.Receiver
	}
	if element, isElement := baseOf(buffer).(*ir.Index); isElement && isAddressOf(buffer) {
		return element.Base
	}
	return buffer
}

// subscriptsIn splits an element or section into its array and all of its subscripts.
func subscriptsIn(expr ir.Expr) (array ir.Expr, subscripts []ir.Expr) {
	element, isElement := expr.(*ir.Index)
	if !isElement {
		return expr, nil
	}
	array, subscripts = subscriptsIn(element.Base)
	return array, append(subscripts, element.Subscripts...)
}

func isWholeRange(subscript ir.Expr) bool {
	triplet, isRange := subscript.(*ir.Range)
	return isRange && triplet.Lower == nil && triplet.Upper == nil && triplet.Stride == nil
}

// firstOf returns the first value of a range, or of the index of a loop that reaches an access in every pass; else the subscript itself.
func (l *layout) firstOf(subscript ir.Expr, access ir.Syntax) ir.Expr {
	switch x := subscript.(type) {
	case *ir.Range:
		return x.Lower
	case *ir.Name:
		for _, loop := range l.loopsAround(access) {
			if loop.Kind != ir.Each && loop.Var != nil && loop.Var.Var == x.Var && loop.From != nil && !l.isSkippedIn(access, loop) {
				return loop.From
			}
		}
	}
	return subscript
}

func isFirstIndex(subscript ir.Expr, fortran bool, array *ir.Type, dim int) bool {
	if !fortran {
		literal, isLiteral := subscript.(*ir.Literal)
		return isLiteral && literal.Int == 0
	}
	if array.Kind != ir.Array || dim >= len(array.Dims) {
		return false
	}
	return isOne(subscript) && array.Dims[dim].Lower == nil && array.Dims[dim].Upper != nil
}
