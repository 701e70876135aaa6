package flow

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// Origin is one assignment to a pointer that is static or a field. If all of a
// pointer's origins agree, its target is known even in a routine with no caller in sight.
type Origin struct {
	Pointer *ir.Variable
	Object  *Object      // the allocation that it gets; or nil, and then
	From    *ir.Variable // the like pointer that it is copied from; or nil for anything else
	// OutOfOrder says that it gets a SYCL queue that keeps no order, or the address of one.
	OutOfOrder bool
}

func outlivesCalls(variable *ir.Variable) bool {
	if variable == nil || variable.Storage != ir.Static && variable.Storage != ir.Field {
		return false
	}
	kind := variable.Type.Element().Kind
	return hasDescriptor(variable) || kind == ir.Pointer || kind == ir.Named || kind == ir.UnknownType
}

func (e *evaluator) noteOrigin(pointer *ir.Variable, value *Value) {
	if !outlivesCalls(pointer) {
		return
	}
	e.Alternatives(e.target(value), e.when, func(address *Value, _ Cond) {
		origin := Origin{Pointer: pointer, OutOfOrder: e.leadsToOutOfOrder(address)}
		switch object := address.Object(); {
		case address.Kind == Number:
			return
		case object == nil || address.Copy != nil:
		case object.Kind == Allocation:
			origin.Object = object
		case object.Holder() != nil && outlivesCalls(object.Holder().Var):
			origin.From = object.Holder().Var
		}
		if origin.From != pointer && !slices.Contains(e.origins, origin) {
			e.origins = append(e.origins, origin)
		}
	})
}

// InitialOrigins returns what a pointer's own initialiser gives it.
func InitialOrigins(pointer *ir.Variable, in *ir.Routine, context Context) []Origin {
	if pointer.Init == nil {
		return nil
	}
	e := newEvaluator(in, context)
	e.noteOrigin(pointer, e.declaredValue(pointer.Scope, pointer.Init))
	return e.origins
}

// OpenPointers calls visit for each use of data that the routine reaches through a static or member pointer that it did not set.
func (s *Summary) OpenPointers(visit func(pointer *ir.Variable, use *Event)) {
	for _, event := range s.events {
		if object := event.Object(); object != nil && object.Holder() != nil && outlivesCalls(object.Holder().Var) {
			visit(object.Holder().Var, event)
		}
	}
}

// Assume replays routines with no caller, taking a pointer to lead to an
// allocation like target, in a space. The trace holds the uses of that, and what orders work. Their order means something only within one routine.
func Assume(summaries []*Summary, pointer *ir.Variable, target *Object, space runtimes.Space, context Context) *Trace {
	e := newEvaluator(summaries[0].Routine, context)
	instance := newObject(Allocation, space)
	instance.Runtime, instance.Container, instance.Registered = target.Runtime, target.Container, target.Registered
	instance.Site, instance.Size, instance.Escapes = target.Site, Unknown, true
	for _, summary := range summaries {
		r := e.newReplayer(summary, nil)
		r.assumed, r.assumedTarget = pointer, instance.address()
		r.replayRegistrations()
		r.replayEvents()
	}
	trace := e.trace()
	trace.Events = slices.DeleteFunc(trace.Events, func(event *Event) bool {
		if event.Kind == Move {
			return event.Object() != instance && event.Other.Object() != instance
		}
		return event.Object() != instance && event.Object() != nil
	})
	return trace
}
