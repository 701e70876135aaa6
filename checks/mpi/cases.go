package mpi

import (
	"cmp"
	"iter"
	"slices"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes/mpi"
)

// casesIn yields each MPI call of a trace with its cases.
func casesIn(pass *checks.Pass, trace *flow.Trace) iter.Seq[use] {
	return func(yield func(use) bool) {
		for u := range usesIn(pass, trace) {
			if !yield(u) || slices.ContainsFunc(u.sides(), func(one use) bool { return !yield(one) }) {
				return
			}
		}
	}
}

// cases returns the call as it is, and then as it is on either side of a test of the routine's input that
// chooses its arguments. Other alternatives of a value may well be ruled out by the guards around the call.
func (u use) cases() []use { return append([]use{u}, u.sides()...) }

func (u use) sides() (cases []use) {
	chosen := choiceIn(u.MPICall, 1)
	if chosen == nil {
		return nil
	}
	u.trace.Alternatives(chosen, u.event.When, func(_ *flow.Value, when flow.Cond) {
		one, possible := u.on(when)
		if !possible {
			return
		}
		one.MPICall = &flow.MPICall{Procedure: u.Procedure, Site: u.Site, Args: slices.Clone(u.Args)}
		for index := range one.Args {
			arg := &one.Args[index]
			arg.Value, arg.Address = one.only(arg.Value), one.only(arg.Address)
		}
		cases = append(cases, one)
	})
	return cases
}

// choiceIn returns the first value with alternatives among a call's arguments and those that made its handles, or nil.
func choiceIn(call *flow.MPICall, depth int) *flow.Value {
	for index := range call.Args {
		arg := &call.Args[index]
		if arg.Address.Kind == flow.Choice {
			return arg.Address
		}
		if arg.Value.Kind == flow.Choice {
			return arg.Value
		}
		if maker := arg.Value.Call(); maker != nil && arg.In && arg.Role.Handle() != mpi.Plain && depth > 0 {
			if chosen := choiceIn(maker, depth-1); chosen != nil {
				return chosen
			}
		}
	}
	return nil
}

// on narrows the call to the paths of a condition, and reports whether those can be trusted to be taken.
func (u use) on(when flow.Cond) (narrowed use, possible bool) {
	if when == flow.Never || u.trace.Implies(u.event.When, when) {
		return u, when != flow.Never
	}
	u.part = when
	return u, u.direct() && u.onlyRanksDecide() && chosenByInput(u.trace.Tests(when))
}

// unless narrows the call to the paths on which a condition does not hold.
func (u use) unless(cond flow.Cond) (narrowed use, possible bool) {
	return u.on(u.trace.Without(u.paths(), cond))
}

func (u use) paths() flow.Cond { return cmp.Or(u.part, u.event.When) }

// only returns a value's one alternative on the call's paths, or the value itself if it has several.
func (u use) only(value *flow.Value) *flow.Value {
	found := value
	u.trace.Alternatives(value, u.paths(), func(alternative *flow.Value, when flow.Cond) {
		if when == u.paths() {
			found = alternative
		}
	})
	return found
}

func chosenByInput(tests []*flow.Value) bool {
	var subject *flow.Value
	comparisons := 0 // one with a number other than 0 comes with a test that the subject is not 0
	for _, test := range tests {
		if isAboutRanks(test) {
			continue
		}
		if test.Kind == flow.Operation && test.Y.Kind == flow.Number {
			test = test.X
			comparisons++
		}
		if test.Kind != flow.Initial || subject != nil && subject != test || !isInput(test.Place) {
			return false
		}
		subject = test
	}
	return subject != nil && comparisons <= 1
}

// isInput reports whether a place is a parameter that holds a number: one that is passed by address may only be absent.
func isInput(place *flow.Place) bool {
	if holder := place.Object.Holder(); holder != nil {
		place = holder
	} else if place.Var == nil || place.Var.Attributes.Has(ir.ByReference) || place.Var.Type.Kind == ir.Pointer {
		return false
	}
	return place.Object.Kind == flow.Parameter
}

// report records a finding, as a warning if it holds only on some paths.
func (u use) report(finding *checks.Finding) {
	if u.part != flow.Never {
		finding.Message += ", on some paths"
		finding.Level, finding.Fix = checks.Warning, nil
	}
	u.pass.Report(finding)
}
