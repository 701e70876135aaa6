package state

import (
	"slices"

	"offlint/internal/flow"
)

// A kernel with no clause for some data copies it in and out, unless it is present already. It may be so with no mapping in sight.

// isShownPresent reports whether a routine that never maps some data has a clause that takes it to be present, as an update does.
func (t *tracker) isShownPresent(use *flow.Event) (shown bool) {
	for _, event := range t.clausesOn(use.Object()) {
		if mapsOrUnmaps(event) {
			return false
		}
		shown = shown || !event.Motion.Lenient && use.Target.Place.Within(event.Target.Place) && t.GoTogether(use.Work, event)
	}
	return shown
}

func mapsOrUnmaps(clause *flow.Event) bool { return clause.Kind == flow.Unmap || clause.Motion.Maps() }

func (t *tracker) clausesOn(object *flow.Object) []*flow.Event {
	if t.clauses == nil {
		t.clauses = map[*flow.Object][]*flow.Event{}
		for _, event := range t.Events {
			if event.Kind == flow.Map || event.Kind == flow.Unmap {
				t.clauses[event.Object()] = append(t.clauses[event.Object()], event)
			}
		}
	}
	return t.clauses[object]
}

// mayReside reports whether other routines can name the data of a kernel, and so may have mapped it for good.
func (t *tracker) mayReside(use *flow.Event) bool {
	return use.Object().LastingName() != nil && use.Object().Kind != flow.Allocation && t.hasTwoCopies(use.Object()) &&
		!slices.ContainsFunc(t.clausesOn(use.Object()), mapsOrUnmaps)
}
