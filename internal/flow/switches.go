package flow

import "offlint/internal/ir"

// SwitchesOf returns the outcomes that a condition needs of the program's switches: logical module variables, globals and fields.
func (l *Logic) SwitchesOf(cond Cond) (outcomes []Cond) {
	l.walk(cond, func(node decision) bool {
		if isSwitch(l.tests[node.test]) {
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
	if asks.Kind != Initial {
		return false
	}
	variable := asks.Place.Var
	return variable != nil && variable.Type.Kind == ir.Logical && (variable.Storage == ir.Static || variable.Storage == ir.Field) && !hasDescriptor(variable)
}
