package flow

import (
	"slices"

	"offlint/internal/ir"
)

// SwitchesOf returns the outcomes that a condition needs of the program's switches: logical module variables, globals and fields.
func (l *Logic) SwitchesOf(cond Cond) []Cond { return l.outcomesOf(cond, isSwitch) }

// PrecedesSwitching reports whether a condition tests a switch as it was before the routine itself sets it.
func (t *Trace) PrecedesSwitching(cond Cond) bool {
	return len(t.outcomesOf(cond, func(asks *Value) bool { return slices.Contains(t.switched, asks.Place) })) > 0
}

// switched lists the module variables and globals among the switches that the routine sets.
func (e *evaluator) switched() (places []*Place) {
	for _, object := range e.variableOrder {
		if object.Kind == Outer && object.value != nil && object.Var.Type.Kind == ir.Logical && object.Var.Scope != e.routine.Scope {
			places = append(places, &object.Place)
		}
	}
	return places
}

// FlagsOf is SwitchesOf for the routine's logical arguments.
func (l *Logic) FlagsOf(cond Cond) []Cond { return l.outcomesOf(cond, isFlag) }

func (l *Logic) outcomesOf(cond Cond, counts func(asks *Value) bool) (outcomes []Cond) {
	l.walk(cond, func(node decision) bool {
		if asks := l.tests[node.test]; asks.Kind == Initial && counts(asks) {
			on := l.decide(node.test, Never, Always)
			if l.Implies(cond, on) {
				outcomes = append(outcomes, on)
			} else if !l.Overlap(cond, on) {
				outcomes = append(outcomes, l.Not(on))
			}
		}
		return true
	})
	return outcomes
}

func isSwitch(asks *Value) bool {
	variable := asks.Place.Var
	return variable != nil && variable.Type.Kind == ir.Logical && (variable.Storage == ir.Static || variable.Storage == ir.Field) && !hasDescriptor(variable)
}

func isFlag(asks *Value) bool {
	place, byAddress := asks.Place, asks.Place.Object.Holder() != nil
	if byAddress {
		place = place.Object.Holder()
	}
	return place.Object.Kind == Parameter && place.Var != nil && place.Var.Type.Kind == ir.Logical && place.Var.Attributes.Has(ir.ByReference) == byAddress
}
