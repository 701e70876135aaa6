package state

import (
	"slices"

	"offlint/internal/flow"
	"offlint/internal/lists"
	"offlint/internal/source"
)

// noteAlone takes the presence of some data apart from what a clause does to it.
func (t *tracker) noteAlone(clause *flow.Event, is presence) {
	if clause.Via == nil || clause.Via.Argument == nil {
		return
	}
	if t.alone == nil {
		t.alone = map[*flow.Event]bool{}
	}
	t.alone[clause] = (is == absent || is == seemsAbsent && clause.Object().LastingName() == nil) && (t.again == nil || t.alone[clause])
}

func (t *tracker) listUnsupplied() {
	if len(t.alone) == 0 {
		return
	}
	var supplied []source.Span
	for _, event := range t.Events {
		switch {
		case event.Via == nil || event.Kind != flow.Map && event.Kind != flow.Unmap:
		case t.alone[event]:
			t.report.Unsupplied = lists.AppendNew(t.report.Unsupplied, event.Span)
		case mapsOrUnmaps(event):
			supplied = append(supplied, event.Span)
		}
	}
	t.report.Unsupplied = slices.DeleteFunc(t.report.Unsupplied, func(clause source.Span) bool { return slices.Contains(supplied, clause) })
}
