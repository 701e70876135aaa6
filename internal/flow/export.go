package flow

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// exporter picks the events that matter to a caller.
type exporter struct {
	*evaluator
	summary  *Summary
	assumed  map[[2]Cond]Cond
	conds    map[Cond]Cond
	works    map[*Event]*Event
	byObject map[*Object]*history
	bySite   map[*Site][]*Event
	calls    callExport
	// placements counts the events on where the rank runs.
	placements int
	// waits counts the waits so far, between which the same asynchronous use says something new.
	waits   int
	statics int // objects of module data so far
	// drain is the last event that may finish all work, if none has been deferred since.
	drain *Event
	// hidden is the last Hidden, and hiddenData what data was then: the count of events that leave a state behind.
	hidden           *Event
	data, hiddenData int
}

// history is what a summary says of one object so far.
type history struct {
	events []*Event
	// settled is where the events start since the last one that changed the object's state.
	settled, waits int
	// omitted stands for the events that were left out, after which only kinds of use are still listed.
	omitted *Event
}

func (e *evaluator) exportEvents(summary *Summary) {
	x := exporter{
		evaluator: e, summary: summary, assumed: map[[2]Cond]Cond{}, conds: map[Cond]Cond{},
		works: map[*Event]*Event{}, byObject: map[*Object]*history{}, bySite: map[*Site][]*Event{},
		calls: planCallExport(e.events),
	}
	overflowed := len(e.events) >= maxEvents
	for _, event := range e.events {
		object := event.Object()
		switch {
		case !e.Overlap(event.When, summary.returns):
		case event.Kind == Communicate:
			x.exportCall(event)
		case event.Kind == Unseen:
			x.exportUnseen(event)
		case event.Kind == Select || event.Kind == Partition || event.Kind == Consult:
			x.exportPlacement(event)
		case object == nil && event.Kind != Move:
			x.exportControl(event)
		case !x.visible(object) && (event.Kind != Subtract && event.Kind != Move || !x.visible(event.Other.Object())):
		case object != nil && object.ignored && (event.Work == nil || event.Work.Directive != nil):
		case object != nil && x.isBeyondReach(event, object):
			if event.Kind != Read {
				x.exportHidden(event.asHidden())
			}
		case len(x.byObject) >= maxSummaryObjects && x.byObject[object] == nil:
			overflowed = true
		default:
			x.exportData(event, object)
		}
	}
	if overflowed {
		summary.events = append(summary.events, &Event{Kind: Hidden, Upsets: NamedData, When: Always, Site: &Site{Span: e.routine.Span, Routine: e.routine}})
		summary.Incomplete = true
	}
}

// isBeyondReach reports whether an event on module data is one too many to hand on to a caller.
func (x *exporter) isBeyondReach(event *Event, object *Object) bool {
	root := object.root()
	if !x.fortran || root.Kind != Outer || root.Var.Storage != ir.Static || event.TakesRawAddress() && event.Routine.Unit().Language != ir.Fortran {
		return false
	}
	calls := 0
	for trail := event.Via; trail != nil; trail = trail.Next {
		calls++
	}
	if calls < maxStaticCalls && x.byObject[object] == nil {
		x.statics++
	}
	return calls >= maxStaticCalls || x.byObject[object] == nil && x.statics > maxSummaryStatics
}

func (e *Event) asHidden() *Event {
	return &Event{Kind: Hidden, Upsets: NamedData, When: e.When, Site: e.Site, Via: e.Via}
}

func (x *exporter) visible(object *Object) bool {
	return object != nil && (object.Escapes || object.fromCaller())
}

// exportControl keeps waits, work that orders other work, calls of the caller's code,
// and the OpenACC kernels that a caller's threads may run.
func (x *exporter) exportControl(event *Event) {
	threaded := event.Runtime == runtimes.OpenACC && event.Team == nil && x.Threaded && event.Kind != Enqueue && event.Kind != Hidden
	switch {
	case event.Kind == Invoke:
	case event.Kind == Hidden:
		x.exportHidden(event)
		return
	case threaded:
		for _, earlier := range x.bySite[event.Site] {
			if earlier.Queue == event.Queue && earlier.Solo == event.Solo && (event.Kind == Launch || x.drain != nil) {
				earlier.When = x.bounded(x.Or(earlier.When, x.cond(event.When)))
				return
			}
		}
	case event.MPI != nil || event.Kind != Wait && event.Detail == nil && (event.Runtime == runtimes.OpenACC || event.Deferred):
		return
	case x.drain != nil && (event.Kind == Wait || event.Detail == nil || event.Detail.Token == nil || !event.Detail.Token.Any(x.isVisible)):
		x.drain.When = x.bounded(x.Or(x.drain.When, x.cond(event.When)))
		return
	}
	if len(x.bySite[event.Site]) >= maxEventsAnObject || len(x.summary.events) >= maxSummaryEvents {
		x.exportHidden(&Event{Kind: Hidden, Upsets: NamedData, When: Always, Site: event.Site})
		return
	}
	exported := x.export(event)
	x.bySite[event.Site] = append(x.bySite[event.Site], exported)
	if x.waits++; event.Kind == Wait && (event.Queue == nil && event.Runtime != runtimes.OpenMP || event.Queue == Unknown) && !threaded {
		x.drain = exported
	}
}

func (x *exporter) isVisible(value *Value) bool { return x.visible(value.Object()) }

// exportHidden adds code out of sight, unless nothing has been said since the last.
func (x *exporter) exportHidden(event *Event) {
	if x.hidden == nil || x.drain == nil || x.hiddenData != x.data {
		x.hidden, x.hiddenData = x.export(event), x.data
		x.drain = x.hidden
		x.waits++
	}
	x.hidden.Upsets |= event.Upsets
	x.hidden.When = x.bounded(x.Or(x.hidden.When, x.cond(event.When)))
}

func (x *exporter) exportData(event *Event, object *Object) {
	past := x.byObject[object]
	if past == nil {
		past = new(history)
		x.byObject[object] = past
	}
	if past.waits != x.waits && len(past.events) > 0 && (isDeferred(event) || slices.ContainsFunc(past.events[past.settled:], isDeferred)) {
		past.settled = len(past.events)
	}
	past.waits = x.waits
	when := x.cond(event.When)
	if !changesMapping(event) && !past.isFirstUseOfWrite(event) &&
		slices.ContainsFunc(past.events[past.settled:], func(other *Event) bool { return sameUse(other, event) && x.Implies(when, other.When) }) {
		return
	}
	if past.omitted != nil || len(past.events) >= maxEventsAnObject {
		x.exportPastLimit(event, past)
		return
	}
	if changesMapping(event) || slices.ContainsFunc(past.events[past.settled:], func(other *Event) bool { return undoes(event, other) }) {
		past.settled = len(past.events)
	}
	past.events = append(past.events, x.exportUse(event))
}

// isFirstUseOfWrite reports whether the device reads what it has written since it last read the object.
func (h *history) isFirstUseOfWrite(event *Event) bool {
	for _, earlier := range slices.Backward(h.events) {
		if event.Kind != Read || earlier.IsAccess() {
			return event.Kind == Read && earlier.Kind == Write && event.OnDevice() && earlier.OnDevice()
		}
	}
	return false
}

// exportPastLimit keeps the mappings and one of each kind of use, and says after each that the object's content is unknown.
func (x *exporter) exportPastLimit(event *Event, past *history) {
	remaps := (event.Kind == Map || event.Kind == Unmap) && changesMapping(event)
	kept := len(past.events) < 2*maxEventsAnObject && (remaps || (event.IsAccess() || event.Kind == Claim || event.Kind == Free) &&
		!slices.ContainsFunc(past.events, func(other *Event) bool { return sameKindOfUse(other, event) }))
	if event.Target == nil {
		return
	}
	if past.omitted == nil {
		past.omitted = &Event{Kind: Pass, When: Always, Site: event.Site, Target: event.Object().address(), ByName: true, KeepsMapping: true}
		x.summary.events = append(x.summary.events, past.omitted)
	}
	if remaps && !kept || event.Kind == Free || event.Kind == Allocate || event.Kind == Pass && !event.SparesMapping() {
		past.omitted.KeepsMapping = false
	}
	if kept {
		past.events = append(past.events, x.exportUse(event))
		x.summary.events = append(x.summary.events, past.omitted)
	}
}

func (x *exporter) exportUse(event *Event) *Event {
	exported := x.export(event)
	if event.Kind != Read && event.Kind != Pass {
		x.data++
	}
	// A kernel that runs this routine has its own copy of each variable that the routine names.
	exported.ByName = event.ByName || event.Work == nil && event.Target != nil && event.Object().Kind == Outer
	return exported
}

func isDeferred(event *Event) bool { return event.Work != nil && event.Work.Deferred }

func changesMapping(event *Event) bool {
	switch event.Kind {
	case Map:
		return event.Motion.Role != ir.Present && event.Motion.Role != ir.UseDevice
	case Unmap, Free, Allocate, Move, Subtract:
		return true
	}
	return false
}

// undoes reports whether an event changes what an earlier one made true, so that repeating that would count.
func undoes(event, earlier *Event) bool {
	return (event.Kind == Pass) != (earlier.Kind == Pass) || event.OnDevice() != earlier.OnDevice() && (event.Kind == Write || earlier.Kind == Write)
}

func sameUse(a, b *Event) bool {
	return sameKindOfUse(a, b) && a.Target.Place == b.Target.Place && (!a.Target.Part || b.Target.Part) && a.Motion == b.Motion &&
		(a.Work == nil || a.Work.Deferred == b.Work.Deferred && a.Work.Queue == b.Work.Queue && (a.Work.Detail == nil && b.Work.Detail == nil || a.Work == b.Work))
}

func sameKindOfUse(a, b *Event) bool {
	return a.Kind == b.Kind && a.KeepsMapping == b.KeepsMapping && a.Target != nil && b.Target != nil && (a.Target.Copy == nil) == (b.Target.Copy == nil) && (a.Work == nil) == (b.Work == nil) &&
		(a.Row == b.Row && (a.Row == nil || a.Row.Runtime != runtimes.Host || a.Site == b.Site)) && a.InKernel() == b.InKernel() && a.DeviceRuntime() == b.DeviceRuntime()
}

func (x *exporter) export(event *Event) *Event {
	if exported := x.works[event]; exported != nil {
		return exported
	}
	exported := *event
	exported.When, exported.Loop, exported.Looped = x.cond(event.When), nil, event.Looped || event.Loop != nil
	if event.Work != nil {
		exported.Work = x.export(event.Work)
	}
	if event.Kind == Launch || event.Kind == Enqueue {
		if x.works[event] = &exported; event.Deferred {
			x.drain = nil
		}
	}
	x.summary.events = append(x.summary.events, &exported)
	return &exported
}

// cond drops from a condition what merely says that the routine did not abort.
func (x *exporter) cond(cond Cond) Cond {
	switch returns := x.summary.returns; {
	case x.Implies(returns, cond):
		return Always
	case x.exceeds(cond, maxSteps) || x.exceeds(returns, maxSteps):
		return x.bounded(cond)
	}
	return x.bounded(x.assuming(cond, x.summary.returns, x.assumed))
}

func (x *exporter) bounded(cond Cond) Cond {
	if !x.exceeds(cond, maxCondSize) {
		return cond
	}
	if _, known := x.conds[cond]; !known {
		x.conds[cond] = x.And(x.necessary(cond, maxCondSize-1), x.newTest(Unknown))
	}
	return x.conds[cond]
}
