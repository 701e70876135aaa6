package flow

import "offlint/internal/ir"

// staticBounds says how much module data a summary follows.
type staticBounds struct {
	objects int
	calls   int // between the routine and what is done to one of them
}

var (
	plainStatics  = staticBounds{objects: 16, calls: 3}
	mappedStatics = staticBounds{objects: 96, calls: 8}
)

// isBeyondReach reports whether an event on module data is one too many to hand on to a caller.
func (x *exporter) isBeyondReach(event *Event, object *Object) bool {
	root := object.root()
	if !x.fortran || root.Kind != Outer || root.Var.Storage != ir.Static || event.TakesRawAddress() && event.Routine.Unit().Language != ir.Fortran {
		return false
	}
	bounds, count := plainStatics, &x.plainStatics
	if root.mappable && !x.Sparing {
		bounds, count = mappedStatics, &x.mappedStatics
	}
	calls := 0
	for trail := event.Via; trail != nil && calls < bounds.calls; trail = trail.Next {
		calls++
	}
	if calls < bounds.calls && x.byObject.Get(object) == nil {
		*count++
	}
	return calls >= bounds.calls || x.byObject.Get(object) == nil && *count > bounds.objects
}

// hideStatic lets a Hidden stand for an event on module data.
func (x *exporter) hideStatic(event *Event) {
	statics := staticSetOf(event.Object().root())
	x.standIn = Event{Kind: Hidden, Upsets: SomeStatics, When: event.When, Site: event.Site, Via: event.Via}
	if x.needsHidden() || x.hidden.Detail == nil || statics&^x.hidden.Detail.Statics != 0 {
		x.standIn.Detail = &Detail{Statics: statics}
	}
	x.exportHidden(&x.standIn)
}
