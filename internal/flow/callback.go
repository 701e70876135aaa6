package flow

import (
	"slices"

	"offlint/internal/ir"
)

// lendToInternals gives up on the routine's own data that an internal procedure among a call's arguments names. The callee may call that.
func (e *evaluator) lendToInternals(site *Site) {
	for _, arg := range site.Call.Args {
		name, isName := arg.Value.(*ir.Name)
		if !isName || name.Routine == nil || name.Routine.Body == nil || name.Routine.Scope.Parent != e.routine.Scope {
			continue
		}
		variables := slices.Clone(e.routine.Scope.Declarations().Params)
		for _, object := range e.variableOrder {
			if object.Kind == Own {
				variables = append(variables, object.Var)
			}
		}
		for _, variable := range variables {
			if !name.Routine.Body.Uses(ir.KeyOf(variable.Name)) {
				continue
			}
			if data, _ := e.itemData(&ir.Name{Node: name.Node, Name: variable.Name, Var: variable}); data.Kind == Address && data.Object().onDevice {
				e.escape(data, site)
			}
		}
	}
}

// keepForLater evaluates a lambda that is stored out of sight, from where any later call may run it.
func (e *evaluator) keepForLater(closure *Value, site *Site) {
	first := len(e.events)
	e.runSomewhere(closure, site)
	for _, event := range e.events[first:] {
		if object := event.Object(); object != nil && object.Kind == Allocation {
			object.Lost = true
		}
	}
}
