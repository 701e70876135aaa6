package state

import (
	"slices"

	"offlint/internal/flow"
)

// isInFallback reports whether the host's side of a conflict on the two copies is the host's variant of some device code.
func (t *tracker) isInFallback(conflict Conflict) bool {
	switch conflict.Kind {
	case StaleOnHost:
		return t.isFallback(conflict.Event)
	case StaleOnDevice, Overwritten:
		return t.isFallback(conflict.Cause)
	case Uninitialized:
		return conflict.Third != nil && t.isFallback(conflict.Third)
	}
	return false
}

// isFallback reports whether a switch of the program chooses between host code and device code on the same data.
// A program takes the former where it has no device, and its directives then do nothing.
func (t *tracker) isFallback(host *flow.Event) bool {
	sides := t.SwitchesOf(host.When)
	if host.Kind == flow.Write {
		sides = append(sides, t.FlagsOf(host.When)...)
	}
	return slices.ContainsFunc(sides, func(side flow.Cond) bool {
		opposite := false
		for _, event := range t.Events {
			if event.Object() != host.Object() || !event.OnDevice() || event.Kind > flow.Pass {
				continue
			}
			if t.Implies(event.When, side) {
				return false
			}
			opposite = opposite || !t.Overlap(event.When, side)
		}
		return opposite
	})
}
