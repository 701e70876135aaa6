package flow

import (
	"offlint/internal/ir"
	"offlint/internal/lists"
	"offlint/internal/runtimes"
	"offlint/internal/source"
)

// Site is a place in the code where something happens. Fields that do not apply are nil.
type Site struct {
	Span      source.Span
	Routine   *ir.Routine
	Expr      ir.Expr // the data as the user names it there, or the expression that allocates
	Call      *ir.Call
	Row       *runtimes.Row
	Directive *ir.Directive
	Clause    *ir.Clause
	Runtime   runtimes.Runtime
}

// Trail is a chain of calls, outermost first.
type Trail struct {
	Call     source.Span
	Caller   *ir.Routine
	Callee   *ir.Routine
	Argument ir.Expr // through which the event's data was passed; nil if there is none
	Next     *Trail
}

// EventKind is an operation.
type EventKind uint8

// The operations.
const (
	Read  EventKind = iota // of Target
	Write                  // of Target
	// Pass gives Target to code that is out of sight, which may do anything with it.
	Pass
	// Claim tells a directive's kernel that Target is a device address already.
	Claim
	Allocate
	Free
	// Expire ends the life of the local variable or container Target.
	Expire
	// Map is any clause or call that makes Target present on the device, expects it there or updates it.
	// For a member's data, Other is the record. Unmap undoes a Map.
	Map
	Unmap
	// MapNothing is a Map or Unmap of the pointer or allocatable at Target while it has no data.
	MapNothing
	// Overstep is a kernel's index beyond the section of Target that is mapped.
	Overstep
	// Move is a copy from Other to Target, or a fill, as a whole. One of the two may be nil.
	Move
	// Lend lets a kernel write to the SYCL buffer over Target.
	Lend
	// Hidden is code out of sight, which may have mapped, moved or waited for anything that it can name.
	Hidden
	// Enqueue is like Launch for the work of a data directive, and for a mere dependence between queues.
	Enqueue
	// Launch starts work on Queue: a kernel, or a runtime's copy. What that touches are events of their own.
	Launch
	// Wait waits for Queue, or for all queues if that is nil.
	Wait
	// Subtract takes the address Other from the address Target.
	Subtract
	// Invoke calls Other, a callable that only a caller knows.
	Invoke
	// Communicate is a call of MPI. What it does to its buffers are events of their own, with its Row:
	// host code that may be given device addresses, or part of a Launch of MPI if that outlasts the call.
	Communicate
	// Unseen is code out of sight that may call MPI.
	Unseen
	// Select picks the device with the index Other.
	Select
	// Partition splits a SYCL device.
	Partition
	// Consult takes a number from Other, the text of an environment variable.
	Consult
)

// Event is one operation of a routine, or of one that it calls.
type Event struct {
	Kind EventKind
	// ByName says that a kernel names the variable itself, so that it gets a copy of its own.
	ByName bool
	// Unqueued says that a Pass is to a routine which gets no queue or event that it could wait for.
	Unqueued bool
	Omits    Omission // all that a Pass may do, where that is known
	// Partly says that the code may use memory of another space in place of Target,
	// on a condition that may well go together with the event's own.
	Partly bool
	// Fed says that a callee's Read is of what that callee wrote.
	Fed bool
	// Guarded says that a callee does it only on a condition that the call leaves open.
	Guarded bool
	// DeviceTyped says that CUDA Fortran host code names the data as a device array, and Idle that a clause moves nothing.
	DeviceTyped, Idle bool
	Upsets            Upset // of a Hidden
	// Deferred says that the host does not wait for the work of a Launch or Enqueue, or that a Free is left to a host task or a callback.
	Deferred bool
	// Looped says that a callee does it in a loop, Serial that it is in a critical section, and Caught that it is in a try block.
	Looped, Serial, Caught bool
	// EitherSide says that it is in a do concurrent, which a compiler's option may make a kernel.
	EitherSide bool
	// Vetted says that a callee tests the index of a Select, or the variable of a Consult.
	Vetted bool
	Motion Motion // of a Map, Unmap or MapNothing
	When   Cond
	*Site
	Via *Trail // the calls from this routine down to Site

	Target *Value // an Address
	Other  *Value // in the Launch of a lambda, the this that it captures
	Queue  *Value // nil for the default queue
	// Work is the Launch that the event is part of; nil in host code.
	Work *Event
	// Team is the OpenMP parallel region of this routine that the event is in, if any.
	Team *ir.Directive
	// Solo is the construct that leaves the event to one thread: single, master or a section.
	Solo *ir.Directive

	// MPI is the call of a Communicate, and of a Launch of MPI.
	MPI *MPICall

	Loop   *Loop // the innermost one of this routine around the event
	Detail *Detail

	epoch int32
}

// Detail holds what few events need. Values that do not apply are nil.
type Detail struct {
	// Size is the length of a kernel's range or of what it reduces into, or how much a Move moves, in elements or else in bytes, and Element the size of one.
	Size, Element *Value
	InElements    bool
	Direction     *Value  // that a Move states
	Section       []Bound // of a Map
	OwnBounds     bool    // the Section is in the bounds that its array was declared or allocated with
	Clause        *Site   // that an Overstep exceeds
	// Token is the event that stands for the work of a Launch or Enqueue, and After what it waits for.
	Token *Value
	After []Dependence

	Statics StaticSet // that a Hidden upsets

	arguments []argument // of an Invoke
}

// Dependence is a queue or event that work waits for, or data in an OpenMP depend clause.
type Dependence struct {
	On     *Value
	Shared bool // depend(in:), which does not wait for its like
}

// Counter is the range of a counted loop's variable. Its values are nil for any other loop.
type Counter struct {
	First, Last, Step *Value
}

// Loop is a loop of the routine.
type Loop struct {
	Stmt   *ir.Loop
	Parent *Loop
	Counter
	// Entered is the condition that it is reached, and Repeats that a pass reaches the next.
	Entered, Repeats Cond
	rebinds          []*Object
}

// Object returns what the event is about, or nil.
func (e *Event) Object() *Object { return e.Target.Object() }

// Start returns the directive or call that starts some work, without a kernel's body.
func (e *Event) Start() source.Span {
	if e.Call != nil && (e.Row == nil || e.Row.Does == runtimes.Launches || e.Row.Does == runtimes.Iterates) {
		return e.Call.Fun.Pos()
	}
	return e.Span
}

// IsAccess reports whether the event reads or writes data.
func (e *Event) IsAccess() bool { return e.Kind == Read || e.Kind == Write }

// IsTransfer reports whether the event is an update, or unmaps data outside any region.
func (e *Event) IsTransfer() bool {
	return e.Kind == Map && (e.Motion.Role == ir.UpdateHost || e.Motion.Role == ir.UpdateDevice) || e.Kind == Unmap && !e.Motion.Structured
}

// IsKernel reports whether a Launch computes on the device: the user's own code, or a library's.
func (e *Event) IsKernel() bool {
	return e.Kind == Launch && (e.Row == nil || e.Row.Does == runtimes.Launches || e.Row.Does == runtimes.LaunchesListed || e.Row.Does == runtimes.Iterates || e.Row.Does == runtimes.Uses && e.Row.Runtime != runtimes.MPI)
}

// OnDevice reports whether an access to mapped data is to its device copy.
func (e *Event) OnDevice() bool {
	return e.Target != nil && e.Target.Copy != nil || e.InKernel() && e.Work.Directive != nil
}

// SparesMapping reports whether a Pass leaves the data mapped as it was.
// A routine of the project that is left unread is plain host code.
func (e *Event) SparesMapping() bool {
	return e.Omits != 0 || e.OnDevice() || e.InKernel() || e.Call != nil && e.Call.Callee != nil && !e.ByName
}

// goesOutOfSight reports whether a Pass is an argument of a host call whose callee is unknown.
func (e *Event) goesOutOfSight() bool {
	return e.Kind == Pass && e.Work == nil && e.Omits == 0 && e.Call != nil && e.Call.Callee == nil && e.Row == nil
}

// InKernel reports whether the event is part of a kernel.
func (e *Event) InKernel() bool { return e.Work != nil && e.Work.IsKernel() }

// TakesRawAddress reports whether a kernel follows Target as it is, with no mapping to translate it.
func (e *Event) TakesRawAddress() bool {
	if e.Kind == Claim {
		return true
	}
	return (e.IsAccess() || e.Kind == Pass) && e.InKernel() && e.Work.Directive == nil && !e.ByName && !e.Object().Lent
}

// ThroughThis reports whether a lambda's kernel reaches the object whose this it captured.
func (e *Event) ThroughThis() bool {
	return e.InKernel() && e.Work.Other != nil && e.Work.Other.Any(func(this *Value) bool { return this.Object() == e.Object() })
}

// DeviceRuntime returns the runtime that does the event's work on the device.
func (e *Event) DeviceRuntime() runtimes.Runtime {
	if e.Work != nil {
		return e.Work.Runtime
	}
	return e.Runtime
}

// Region is a host_data region, or its OpenMP counterpart.
type Region struct {
	Directive *ir.Directive
	Items     []RegionItem
	Arguments []RegionArgument // of the calls in it
}

// RegionItem is one entry of a use_device list.
type RegionItem struct {
	Clause *ir.Clause
	Expr   ir.Expr
	Data   *Value // the host address of its data
}

// RegionArgument is an array, pointer or record that a Region passes to a call.
type RegionArgument struct {
	Call *ir.Call
	Expr ir.Expr
	Data *Value // the address that the callee gets
	// Record says that it is one record or handle, and not an array.
	Record bool
}

// Trace is all that one routine does, in order, with the summaries of its callees filled in.
type Trace struct {
	*Logic
	Routine *ir.Routine
	Body    *ir.Block
	// Layout indexes Body, once.
	Layout func() *ir.Layout
	// BodyOf returns the body of a callee, to be read only.
	BodyOf  func(*ir.Routine) *ir.Block
	Events  []*Event
	Regions []*Region
	// Gaps are the statements of the routine that could not be read.
	Gaps []source.Gap
	// Unfollowed says that a lambda or a callee that could have mattered was not read.
	Unfollowed bool
	// HasJointCalls says that one call in it stands for several, of instances of one template.
	HasJointCalls bool
	// OpenQueues are the SYCL queues that it gets from outside, by number.
	OpenQueues   []*Value
	queueSources []QueueSource
	// NamesInOrder is that of the Context.
	NamesInOrder bool
	// Model is the memory model in force.
	Model MemoryModel
	// Returns is the condition that the routine comes to its end, and does not stop the program.
	Returns          Cond
	beats, recurring []beat
	called           []calledWhen
	uses             useIndex
	switched         []*Place
	DefaultKinds

	eventBlocks []*eventBlock
}

// DeviceReaches reports whether the memory model lets kernels use a host object as it is.
func (t *Trace) DeviceReaches(object *Object) bool {
	return object.Registered || t.Model == Unified || t.Model == Managed && object.OnHeap()
}

// OnOneThread reports whether a test of the thread number leaves an event to a single thread.
func (t *Trace) OnOneThread(event *Event) bool {
	return t.Requires(event.When, func(test *Value) (outcome, ok bool) {
		if differsByThread(test) {
			return false, true
		}
		return true, test.Kind == Operation && test.Op == ir.Equal && differsByThread(test.X) != differsByThread(test.Y)
	})
}

func differsByThread(value *Value) bool {
	return value.Kind == ThreadNumber || value.Kind == Iteration && value.Int == 1
}

// maxEvents bounds one routine's trace.
const maxEvents = 200_000

// emit records an event in the current context, unless it is nowhere or adds nothing.
func (e *evaluator) emit(event Event) *Event { return e.record(&event) }

// record is emit for an event that it may change. Events are large, and most of them come out of summaries.
func (e *evaluator) record(event *Event) *Event {
	if event.Work == nil {
		event.Work = e.work
	}
	event.Team, event.Loop, event.EitherSide = e.team, e.loop, event.EitherSide || e.eitherSide
	event.Serial, event.Caught = event.Serial || e.serial, event.Caught || e.caught
	event.Deferred = event.Deferred || event.Kind == Free && e.unplaced
	if event.Kind == Communicate {
		e.lastUnseen = nil
	}
	if event.Solo == nil {
		event.Solo = e.solo
	}
	isUse := event.Kind <= Pass
	if isUse && event.Row == nil && event.Omits == 0 && e.repeats(event.Kind, event.Target, event.Work, event.When) {
		return nil
	}
	if object := event.Object(); object != nil {
		object.inTransit = object.inTransit || event.Work != nil && event.Work.MPI != nil
		if event.Work != nil || event.Kind == Map {
			e.noteOnDevice(event)
		}
		if object.lastAccess[Pass] = nil; event.Kind == Pass {
			object.lastAccess = [3]*Event{}
		}
	}
	if !isUse {
		e.epoch++
	}
	event.epoch = e.epoch
	recorded := e.newEvent()
	*recorded = *event
	if isUse {
		if event.Object().lastAccess[event.Kind] = recorded; event.Kind == Write && event.Work != nil {
			event.Object().lastAccess[Read] = nil // the next one makes use of these values
		}
	}
	if len(e.events) < maxEvents {
		e.events = lists.Push(e.events, recorded)
	}
	return recorded
}

// repeats reports whether an access would only say again what the last one to the object said.
func (e *evaluator) repeats(kind EventKind, target *Value, work *Event, when Cond) bool {
	if target.Object().inTransit && target.X != nil && work == nil {
		return false
	}
	last := target.Object().lastAccess[kind]
	return last != nil && last.Omits == 0 && last.epoch == e.epoch && last.Work == work && last.Target.Place == target.Place && last.Target.Copy == target.Copy &&
		(!last.Target.Part || target.Part && (e.fortran || !target.HasKnownOffset() || target.X == last.Target.X)) && (last.Loop == e.loop || work != nil) && e.Implies(when, last.When)
}

// emitAt records an event for each place that an address may point to.
func (e *evaluator) emitAt(address *Value, event Event) {
	if address.Kind == Address {
		if event.Target = address; event.When != Never && e.isWorthEmitting(address, &event) {
			e.record(&event)
		}
		return
	}
	address = e.narrow(address, event.When)
	partly := event.Partly
	e.Alternatives(address, event.When, func(target *Value, when Cond) {
		if target.Kind == Address && e.isWorthEmitting(target, &event) {
			event.Target, event.When = target, when
			event.Partly = partly || address != target && hasOtherSpace(address, target.Object().Space)
			e.emit(event)
		}
	})
}

func (e *evaluator) isWorthEmitting(target *Value, event *Event) bool {
	return target.Object().Space != runtimes.KernelSpace && (event.Kind > Pass || !e.isIdle(target, event.Work))
}

// isIdle reports whether a use is host code's use of data that never reaches a device.
func (e *evaluator) isIdle(target *Value, work *Event) bool {
	return target.Object().ignored && work == nil && e.work == nil && !target.Object().onDevice
}

func hasOtherSpace(address *Value, space runtimes.Space) bool {
	return address.Any(func(other *Value) bool {
		return other.Kind == Address && other.Object().Space != runtimes.UnknownSpace && other.Object().Space != space
	})
}

// access records that the code reads or writes the data at an address.
func (e *evaluator) access(kind EventKind, address *Value, expr ir.Expr) {
	// When a host task runs is not followed, but at no time can it reach device memory.
	if object := address.Object(); e.unplaced && (!e.hostTask || object == nil || object.Space != runtimes.DeviceSpace) {
		kind = Pass
	}
	if address.Kind == Address && (e.isIdle(address, nil) || e.repeats(kind, address, e.work, e.when)) || !address.Any(isAddress) {
		return
	}
	event := Event{Kind: kind, When: e.when, Site: e.siteOf(expr), ByName: e.unplaced}
	if variable := VariableOf(WithoutSubscripts(expr)); e.fortran && e.work == nil {
		event.DeviceTyped = len(e.views) > 0 || variable != nil && variable.Attributes.Has(ir.OnDevice|ir.Managed)
	}
	if member, isMember := WithoutSubscripts(expr).(*ir.Member); isMember && isIndirect(member.Field) && (e.fortran || member != expr) {
		if event.Other = e.recordOf(member); event.Other == nil && e.work != nil && address.Many {
			event.Other = e.arrayOf(member.Base)
		}
	}
	if address.Many && e.work != nil && e.work.Directive != nil && e.isTable(expr) {
		event.Other = e.arrayOf(expr)
	}
	e.emitAt(address, event)
}

func (e *evaluator) siteOf(expr ir.Expr) *Site {
	return &Site{Span: expr.Pos(), Routine: e.routine, Expr: expr}
}
