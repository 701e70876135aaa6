package flow

import (
	"slices"

	"offlint/internal/ir"
)

// tabledAddress is an address that was put in an element of an integer array, as for MPI's displacements.
type tabledAddress struct {
	table *Place
	// index is nil for an address that is in no array.
	index, address *Value
	when           Cond
}

// maxTabled bounds the addresses that are followed in arrays; the oldest give way.
const maxTabled = 32

// subtract records the difference of two addresses. typed says that both are declared as such.
func (e *evaluator) subtract(left, right operand, expr ir.Expr, typed bool) {
	lefts, rights := e.tabledIn(left.expr), e.tabledIn(right.expr)
	paired := len(lefts) > 1 && len(rights) > 1
	if lefts == nil {
		lefts = []tabledAddress{{address: left.value, when: Always}}
	}
	if rights == nil {
		rights = []tabledAddress{{address: right.value, when: Always}}
	}
	for _, from := range lefts {
		for _, taken := range rights {
			switch {
			case paired && (from.index != taken.index || from.table == taken.table):
			case typed || taken.address.Any(isAddress) || from.address.Any(isOnDevice):
				e.emitDifference(from.address, taken.address, expr, e.And(e.when, e.And(from.when, taken.when)))
			}
		}
	}
}

func (e *evaluator) emitDifference(left, right *Value, expr ir.Expr, when Cond) {
	site := e.siteOf(expr)
	e.Alternatives(e.narrow(e.target(right), when), when, func(other *Value, when Cond) {
		if other.Kind == Address {
			e.emitAt(e.target(left), Event{Kind: Subtract, When: when, Site: site, Other: other})
		}
	})
}

// tableElement returns the integer array that an expression names, or nil, and the subscript: nil for all of it.
func (e *evaluator) tableElement(expr ir.Expr) (table *Place, index *Value) {
	element, isElement := expr.(*ir.Index)
	if isElement {
		expr = element.Base
	}
	if VariableOf(expr) == nil || !isPlainPath(expr) {
		return nil, nil
	}
	if typ := e.Binder.TypeOf(expr); typ.Kind != ir.Array && !isElement || typ.Element().Kind == ir.Real {
		return nil, nil
	}
	data, _ := e.itemData(expr)
	if data.Kind != Address {
		return nil, nil
	}
	if isElement {
		if index = Unknown; len(element.Subscripts) == 1 {
			switch subscript := element.Subscripts[0].(type) {
			case *ir.Literal, *ir.Name:
				index = e.peek(e.operand(subscript, anyElement))
			}
		}
	}
	return data.Place, index
}

// table notes what is put in an element of an array, or in all of them, if that is an address or replaces one.
func (e *evaluator) table(target ir.Expr, value *Value) {
	if len(e.tabled) == 0 && !value.Any(isAddress) {
		return
	}
	if typ := e.Binder.TypeOf(target).Element(); typ.Kind == ir.Pointer || typ.Record != nil {
		return
	}
	table, index := e.tableElement(target)
	if table == nil {
		return
	}
	e.tabled = slices.DeleteFunc(e.tabled, func(old tabledAddress) bool {
		return old.table == table && (index == nil || index == old.index || index.Kind != Number || old.index.Kind != Number) && e.Overlap(old.when, e.when)
	})
	if index != nil && index != Unknown && value.Any(isAddress) {
		e.tabled = append(e.tabled[max(0, len(e.tabled)+1-maxTabled):], tabledAddress{table, index, value, e.when})
	}
}

// tabledIn returns the addresses that an element of an array, or a whole one, is known to hold.
func (e *evaluator) tabledIn(expr ir.Expr) (held []tabledAddress) {
	if len(e.tabled) == 0 {
		return nil
	}
	table, index := e.tableElement(expr)
	for _, entry := range e.tabled {
		if entry.table == table && (index == nil || index == entry.index || reaches(index, entry.index)) {
			held = append(held, entry)
		}
	}
	return held
}

// reaches reports whether a subscript is the index of a loop that comes to another one.
func reaches(index, at *Value) bool {
	if index.Kind != Iteration || index.X.Kind != Number || index.Y == Unknown {
		return false
	}
	return at.Kind == Iteration && at.Y == index.Y || at.Kind == Number && at.Int >= index.X.Int && (index.Y.Kind != Number || at.Int <= index.Y.Int)
}

// firstElement returns the element that a C pointer argument points to, or nil if it does not name one.
func firstElement(pointer ir.Expr) ir.Expr {
	switch x := ir.WithoutCasts(pointer).(type) {
	case *ir.Unary:
		if x.Op == ir.AddressOf {
			return x.X
		}
	case *ir.Binary:
		if x.Op == ir.Add {
			return &ir.Index{Node: x.Node, Base: x.X, Subscripts: []ir.Expr{x.Y}}
		}
	case *ir.Name:
		return &ir.Index{Node: x.Node, Base: x, Subscripts: []ir.Expr{&ir.Literal{Kind: ir.IntLiteral}}}
	}
	return nil
}

// HasKnownOffset reports whether an address is that of a part of an array whose start can be told from others.
func (v *Value) HasKnownOffset() bool { return v.IsOffset() && v.X != nil && v.X != Unknown }

// IsOffset reports whether an address is that of a part of its allocation. The start of one out of an array of allocations is not.
func (v *Value) IsOffset() bool { return v.Part && (!v.Many || v.X != nil && v.X != zero) }
