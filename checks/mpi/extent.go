package mpi

import (
	"slices"

	"offlint/internal/flow"
	"offlint/internal/ir"
)

func amount(n int64) flow.Polynomial {
	if n == 0 {
		return flow.Polynomial{}
	}
	return flow.Expand(&flow.Value{Kind: flow.Number, Int: n})
}

// span returns the bytes from the first to the last of a number of items; nil if that is unknown.
func (d datatype) span(count *flow.Value) flow.Polynomial {
	if d.element == nil || d.reach == 0 {
		return nil
	}
	return flow.Expand(count).Times(amount(d.reach * int64(d.element.Size())))
}

func (u use) bytesSpanned(transfer flow.Transfer) flow.Polynomial {
	if transfer.Count == nil || transfer.Type == nil {
		return nil
	}
	return u.describe(transfer.Type.Value).span(transfer.Count.Value)
}

// isMeasured reports whether an argument leads into a whole object whose size can be relied on.
func (u use) isMeasured(arg *flow.MPIArg) bool {
	object := arg.Address.Object()
	if object == nil || arg.Address.Many || arg.Address.Place.Parent != nil || object.Size == nil || object.Size == flow.Unknown {
		return false
	}
	if root := rootOf(arg.Expr); u.direct() && root != nil && root.Attributes.Has(ir.Allocatable) && u.isReshapedByAssignment(root) {
		return false
	}
	// Whatever is given a container may resize it.
	return !object.Container || u.direct() && object.Via == nil && rootOf(arg.Expr) != nil && !u.layout().mayBeHandedOver(rootOf(arg.Expr))
}

// isReshapedByAssignment reports whether an allocatable takes the shape of a constructor or of a function's result.
func (u use) isReshapedByAssignment(array *ir.Variable) bool {
	return slices.ContainsFunc(u.layout().Assignments[array], func(assign *ir.Assign) bool {
		switch assign.Value.(type) {
		case *ir.Opaque, *ir.Call:
			return !u.pass.Binder.TypeOf(assign.Value).IsBuiltIn()
		}
		return false
	})
}

// elementBytes returns the size of a buffer's elements as its expression has them, or 0. A
// default kind of Fortran is taken to be as wide as a datatype of its kind says.
func (u use) elementBytes(transfer flow.Transfer) int64 {
	typ := u.dataType(transfer.Buffer.Expr)
	if stored := u.storedType(transfer.Buffer.Address); stored != nil && (typ.Kind == ir.Void || u.inFortran()) {
		typ = stored
	}
	if !typ.IsBuiltIn() || typ.Kind == ir.Character && u.inFortran() {
		return 0
	}
	bytes := u.bytesOf(typ)
	if element := u.describe(transfer.Type.Value).element; bytes == 0 && typ.KindParam == nil && element != nil && element.Kind == typ.Kind {
		bytes = element.Bytes
	}
	return int64(bytes)
}

// roomFor returns the bytes from a transfer's address to the end of its buffer, or more; nil if that is unknown.
func (u use) roomFor(transfer flow.Transfer) flow.Polynomial {
	if transfer.Type == nil || !u.isMeasured(transfer.Buffer) {
		return nil
	}
	object, element := transfer.Buffer.Address.Object(), u.elementBytes(transfer)
	if u.inFortran() && u.dataType(transfer.Buffer.Expr).Kind == ir.Character {
		return nil
	}
	room := object.Bytes()
	if object.InElements && object.Element.IsOpenSize() && element != 0 && u.inFortran() && (u.direct() || object.Var != nil) {
		room = flow.Expand(object.Size).Times(amount(element))
	}
	sameUnit := !object.InElements || object.Element.IsOpenSize() || object.Element.Int == element
	if offset, known := u.offsetOf(transfer.Buffer.Address); known && offset > 0 && sameUnit && u.direct() && !hasCast(transfer.Buffer.Expr) {
		return room.Minus(amount(offset * element))
	}
	return room
}

func hasCast(expr ir.Expr) (found bool) {
	ir.Inspect(expr, func(node ir.Syntax) bool {
		_, isCast := node.(*ir.Cast)
		found = found || isCast
		return !found
	})
	return found
}

// offsetOf returns how many elements into its array an address is, where that is a plain number.
func (u use) offsetOf(address *flow.Value) (offset int64, known bool) {
	object := address.Object()
	if object == nil || address.X == nil || !u.inFortran() || address.Place.Parent != nil || len(object.Bounds) == 0 || !u.direct() {
		return indexOf(address, u.inFortran())
	}
	subscripts := subscriptsOf(address.X)
	if len(subscripts) != len(object.Bounds) {
		return 0, false
	}
	linear := flow.Polynomial{}
	for dim, bound := range slices.Backward(object.Bounds) {
		if len(linear) > 0 {
			linear = linear.Times(flow.Expand(bound.Upper).Minus(flow.Expand(bound.Lower)).Plus(amount(1)))
		}
		linear = linear.Plus(flow.Expand(subscripts[dim]).Minus(flow.Expand(bound.Lower)))
	}
	return linear.Number()
}

func subscriptsOf(offset *flow.Value) []*flow.Value {
	if offset.Kind == flow.Operation && offset.Op == ir.Comma {
		return append(subscriptsOf(offset.X), offset.Y)
	}
	return []*flow.Value{offset}
}

// stretch is the elements of its array that something covers.
type stretch struct {
	start  int64
	length int64 // 0 if unknown
}

// stretchOf returns the part of its array that a transfer covers without gaps, if its start is known.
func (u use) stretchOf(transfer flow.Transfer) (covered stretch, known bool) {
	// Without a count of their own, displacements say where the data are.
	if transfer.Type == nil || transfer.Count == nil || !u.describe(transfer.Type.Value).isDense() {
		return stretch{}, false
	}
	covered.start, known = u.offsetOf(transfer.Buffer.Address)
	covered.length, _ = u.bytesSpanned(transfer).Over(amount(u.elementBytes(transfer))).Number()
	return covered, known
}

func (s stretch) holds(index int64) bool {
	return index == s.start || index > s.start && index < s.start+s.length
}

func (s stretch) overlaps(other stretch) bool { return s.holds(other.start) || other.holds(s.start) }
