package flow

import (
	"slices"

	"offlint/internal/ir"
)

// MayBeFilled reports whether code may have put values in an object before the event with an index.
// What a declaration or an allocation itself gives it does not count.
func (t *Trace) MayBeFilled(object *Object, index int) bool {
	if object.Kind != Own && object.Kind != Allocation || object.Static != nil {
		return true
	}
	allocated := object.Kind == Own
	own := t.Events[index].Work
	start, end := 0, t.EndOfLoops(index)
	if !allocated && !object.carved {
		start = min(end, t.usesOf(object).first)
	}
	return slices.ContainsFunc(t.Events[start:end], func(event *Event) bool {
		if event.Object() != object {
			return event.Kind == Hidden && allocated && object.Escapes || object.carved && event.Kind == Move && event.Other == nil // a fill of its arena
		}
		allocated = true
		return event.Kind != Allocate && event.Kind != Free && event.Kind != Expire && event.Kind != Read && event.Kind != Move && (own == nil || event.Work != own)
	}) || !allocated
}

// StartsBlank reports whether an object is an allocation of raw memory.
func (o *Object) StartsBlank() bool {
	if o.Kind != Allocation || o.Site == nil || o.Container {
		return false
	}
	if made, isNew := o.Site.Expr.(*ir.New); isNew {
		return made.Init == nil && (made.Type.Kind != ir.Named || o.plain)
	}
	return o.carved || o.Site.Row != nil && !o.Site.Row.GivesValues()
}

// EndOfLoops returns the index after the outermost loop around an event, or the event's own if it is in none.
func (t *Trace) EndOfLoops(index int) int {
	outermost := t.Events[index].Loop.outermost()
	for outermost != nil && index < len(t.Events) && t.Events[index].Loop.outermost() == outermost {
		index++
	}
	return index
}

// StartOfLoops returns the index of the first event of the outermost loop around an event, or the event's own.
func (t *Trace) StartOfLoops(index int) int {
	outermost := t.Events[index].Loop.outermost()
	for outermost != nil && index > 0 && t.Events[index-1].Loop.outermost() == outermost {
		index--
	}
	return index
}

func (l *Loop) outermost() *Loop {
	for l != nil && l.Parent != nil {
		l = l.Parent
	}
	return l
}
