package flow

import (
	"slices"

	"offlint/internal/source"
)

// calledWhen is the condition of a call that the routine makes.
type calledWhen struct {
	call source.Span
	when Cond
}

// noteCall remembers a call if it does not make all of its accesses.
func (e *evaluator) noteCall(call calledWhen, events []*Event) {
	if slices.ContainsFunc(events, func(event *Event) bool { return event.IsAccess() && event.When != call.when }) {
		e.called = append(e.called, call)
	}
}

// WhenCalled returns the condition of an access without the tests that callees make.
func (t *Trace) WhenCalled(access *Event) Cond {
	for _, called := range t.called {
		if access.Via != nil && called.call == access.Via.Call && t.Implies(access.When, called.when) {
			return called.when
		}
	}
	return access.When
}
