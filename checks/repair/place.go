// Package repair holds what the fixes of several rules need to know about the code
// that they edit: what stands around a place, and which names can be written there.
package repair

import (
	"math"
	"slices"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/source"
)

// Place is a node of a routine's body and all that encloses it.
type Place struct {
	Survey  checks.Survey
	Routine *ir.Routine
	// Path leads from the body down to the node. It is empty if the node was not found.
	Path []ir.Syntax
}

// Find returns the first node of a type that has a span.
func Find[T ir.Syntax](survey checks.Survey, routine *ir.Routine, span source.Span) (node T, place Place, found bool) {
	Walk(survey, routine, func(at Place) bool {
		if candidate, fits := at.Node().(T); !found && fits && candidate.Pos() == span {
			node, place, found = candidate, at.Kept(), true
		}
		return !found
	})
	return node, place, found
}

// Walk calls visit for each node of a routine, and enters it if that returns true.
// A place is valid only during the visit, unless it is Kept.
func Walk(survey checks.Survey, routine *ir.Routine, visit func(Place) bool) {
	Place{survey, routine, []ir.Syntax{survey.Body(routine)}}.Walk(visit)
}

// Walk is the package's Walk, from a place's node down.
func (p Place) Walk(visit func(Place) bool) {
	p.Path = slices.Clip(p.Path)
	var enter func()
	child := func(node ir.Syntax) {
		p.Path = append(p.Path, node)
		enter()
		p.Path = p.Path[:len(p.Path)-1]
	}
	onExpr, onStmt := func(slot *ir.Expr) { child(*slot) }, func(stmt ir.Stmt) { child(stmt) }
	enter = func() {
		if visit(p) {
			ir.Children(p.Node(), onExpr, onStmt)
		}
	}
	enter()
}

// Children visits the places directly inside one. They share its path, so it must not be the Parent of a place that is still in use.
func (p Place) Children(visit func(Place)) {
	child := func(node ir.Syntax) { visit(Place{p.Survey, p.Routine, append(p.Path, node)}) }
	ir.Children(p.Node(), func(slot *ir.Expr) { child(*slot) }, func(stmt ir.Stmt) { child(stmt) })
}

// Kept returns a copy that outlasts a walk.
func (p Place) Kept() Place {
	p.Path = slices.Clone(p.Path)
	return p
}

// Node returns the innermost node, or nil.
func (p Place) Node() ir.Syntax {
	if len(p.Path) == 0 {
		return nil
	}
	return p.Path[len(p.Path)-1]
}

// Span returns where the node is.
func (p Place) Span() source.Span { return p.Node().Pos() }

// Unit returns the unit that holds the routine.
func (p Place) Unit() *ir.Unit { return p.Routine.Unit() }

// IsFortran reports the language of the place.
func (p Place) IsFortran() bool { return p.Unit().Language == ir.Fortran }

// Parent returns the place of the node around this one.
func (p Place) Parent() Place {
	p.Path = p.Path[:max(0, len(p.Path)-1)]
	return p
}

// Enclosing returns the nearest node around a place that has a type and matches.
func Enclosing[T ir.Syntax](p Place, matches func(T) bool) (node T, place Place, found bool) {
	for place = p.Parent(); place.Node() != nil; place = place.Parent() {
		if candidate, fits := place.Node().(T); fits && (matches == nil || matches(candidate)) {
			return candidate, place, true
		}
	}
	return node, place, false
}

// Statement returns the statement that consists of the place's expression alone, or nil if its value is used.
func (p Place) Statement() *ir.Eval {
	statement, _ := p.Parent().Node().(*ir.Eval)
	return statement
}

// Scope returns the innermost scope around the place.
func (p Place) Scope() *ir.Scope {
	if block, _, found := Enclosing(p, func(block *ir.Block) bool { return block.Scope != nil }); found {
		return block.Scope
	}
	return p.Routine.Scope
}

// StartsThreads reports whether other OpenMP threads may run a directive's body than the one that meets it.
func StartsThreads(directive *ir.Directive) bool {
	return directive.Family == ir.OpenMP && directive.Traits.Has(ir.Threads|ir.Task)
}

// CallOf finds the call or the construction that a step of a trail stands for. For a destructor its path is empty.
func CallOf(survey checks.Survey, step *flow.Trail) Place {
	call := Place{Survey: survey, Routine: step.Caller}
	Walk(survey, step.Caller, func(at Place) bool {
		if at.Span() == step.Call && slices.Contains(Targets(at.Node()), step.Callee) {
			call = at.Kept()
		}
		return call.Path == nil
	})
	return call
}

// Targets returns the project's routines that a node may call.
func Targets(node ir.Syntax) []*ir.Routine {
	switch x := node.(type) {
	case *ir.Call:
		if x.Callee != nil {
			return []*ir.Routine{x.Callee}
		}
		return x.Candidates
	case *ir.Construct:
		if x.Callee != nil {
			return []*ir.Routine{x.Callee}
		}
	}
	return nil
}

func isCalled(name Place) bool {
	call, inCall := name.Parent().Node().(*ir.Call)
	return inCall && call.Fun == name.Node()
}

// CallsOf returns the places that call a routine, or that take its address.
func CallsOf(survey checks.Survey, routine *ir.Routine) []Place {
	return firstCallsOf(survey, routine, math.MaxInt)
}

// CountCalls is len(CallsOf), but 2 for any more than one. That spares parsing most callers.
func CountCalls(survey checks.Survey, routine *ir.Routine) int {
	return min(2, len(firstCallsOf(survey, routine, 2)))
}

func firstCallsOf(survey checks.Survey, routine *ir.Routine, enough int) []Place {
	var places []Place
	for _, caller := range survey.Callers(routine) {
		if len(places) >= enough {
			break
		}
		Walk(survey, caller, func(at Place) bool {
			switch x := at.Node().(type) {
			case *ir.Name:
				if x.Routine == routine && !isCalled(at) {
					places = append(places, at.Kept())
				}
				return false
			case *ir.Call, *ir.Construct:
				if slices.Contains(Targets(x), routine) {
					places = append(places, at.Kept())
				}
			}
			return true
		})
	}
	return places
}
