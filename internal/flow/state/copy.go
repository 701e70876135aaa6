package state

import (
	"slices"

	"offlint/internal/flow"
)

// overwritesValues reports whether a copy's destination may have been filled before.
func (t *tracker) overwritesValues(work *flow.Event) bool {
	index := slices.IndexFunc(t.Events, func(event *flow.Event) bool { return event.Kind == flow.Move && event.Work == work })
	return index >= 0 && t.Events[index].Target != nil && t.MayBeFilled(t.Events[index].Object(), index)
}
