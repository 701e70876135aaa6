package flow

import (
	"slices"

	"offlint/internal/lists"
)

// markRebound notes that the current loop gives a pointer another target than the one that it has.
func (e *evaluator) markRebound(pointer *Value) {
	pointer.Any(func(pointer *Value) bool {
		object := e.pointeeOf(pointer)
		if pointer.Kind == Address {
			object = pointer.Object()
		}
		if object != nil {
			object.Rebound = true
			for loop := e.loop; loop != nil; loop = loop.Parent {
				loop.rebinds = lists.AppendNew(loop.rebinds, object)
			}
		}
		return false
	})
}

// Changes reports whether the loop's next pass reaches other data in place of an object, as it does in going down a list.
func (l *Loop) Changes(object *Object) bool {
	holder := object.Holder()
	return object.ofOnePass || object.Rebound && slices.Contains(l.rebinds, object) || holder != nil && holder.Object.Kind == Pointee && l.Changes(holder.Object)
}

// markOfOnePass notes that an unknown value is stored in a loop before anything has followed it.
func markOfOnePass(value *Value) {
	if value = wholeRecord(value); value.Kind == Anything && !value.followed && value != Unknown {
		value.ofOnePass = true
	}
}

// wholeRecord returns the value that another is a field of, at any depth, or else that itself.
func wholeRecord(value *Value) *Value {
	for value.Kind == Component {
		value = value.X
	}
	return value
}
