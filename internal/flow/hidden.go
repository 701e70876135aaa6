package flow

import (
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// Upset is a set of things that code out of sight may have done, besides waiting for any work.
type Upset uint8

// The upsets.
const (
	// NamedData is anything, to the data that other code can name.
	NamedData Upset = 1 << iota
	// SomeStatics is the same, to the static variables of the event's Detail alone.
	SomeStatics
	// DeviceMemory is the same, to the data that has no host copy.
	DeviceMemory
	// AllData is the same to local data too.
	AllData
	// CurrentDevice is the choice of another device, which has other copies.
	CurrentDevice
)

// Has reports whether the set holds any of some upsets.
func (u Upset) Has(some Upset) bool { return u&some != 0 }

// StaticSet is a set of static variables that may hold others too.
type StaticSet uint64

// staticSetOf keeps the many variables that no directive names apart from the others.
func staticSetOf(static *Object) StaticSet {
	key := ir.KeyOf(static.Var.Name)
	if static.mappable {
		return 1 << (key % 48)
	}
	return 1 << (48 + key%16)
}

// Reaches reports whether a Hidden may affect an object that other code can name.
func (e *Event) Reaches(object *Object) bool {
	all := e.Upsets.Has(NamedData) || e.Upsets.Has(DeviceMemory) && object.Space != runtimes.HostSpace && object.Space != runtimes.UnknownSpace
	if all || !e.Upsets.Has(SomeStatics) {
		return all
	}
	if object.Kind == Allocation && object.StoredIn != nil {
		object = object.StoredIn.Object
	}
	root := object.root()
	return root.Kind != Outer || root.Var.Attributes.Has(ir.FortranPointer) || e.Detail.Statics&staticSetOf(root) != 0
}

// OnlySelects reports whether a Hidden is the routine's own choice of a CUDA or HIP device, which waits for nothing.
func (e *Event) OnlySelects() bool {
	return e.Upsets == CurrentDevice && e.Via == nil && (e.Runtime == runtimes.CUDA || e.Runtime == runtimes.HIP)
}

// hide records that code out of sight has run.
func (e *evaluator) hide(site *Site) {
	e.asyncMoved = e.asyncMoved || site.Row != nil && site.Row.Name == runtimes.SetDefaultAsync ||
		site.Directive != nil && site.Directive.Spells("default_async")
	if e.work != nil {
		return
	}
	upsets := upsetsAt(site)
	// A timer, or a library that is given device addresses, names none of the program's data.
	if call := site.Call; call != nil && site.Row == nil && (takesOnlyLabels(call) || len(e.views) > 0 && call.Callee == nil && len(call.Candidates) == 0) {
		upsets = 0
	} else if call != nil && site.Row == nil && (call.Callee != nil && e.staysOnHost(call.Callee) || e.worksOnArguments(call)) {
		upsets = DeviceMemory
	}
	if count := len(e.events); count > 0 {
		if last := e.events[count-1]; last.Kind == Hidden && !last.OnlySelects() && upsets&^last.Upsets == 0 && e.Implies(e.when, last.When) {
			return
		}
	}
	e.emit(Event{Kind: Hidden, When: e.when, Site: site, Upsets: upsets})
}

// worksOnArguments reports whether a call gives a library arrays to work on, and nothing through which to reach other data.
func (e *evaluator) worksOnArguments(call *ir.Call) (hasArray bool) {
	if call.Callee != nil || len(call.Candidates) > 0 || call.External == "" || call.Receiver != nil {
		return false
	}
	for _, arg := range call.Args {
		typ := e.Binder.TypeOf(arg.Value)
		if name, isName := arg.Value.(*ir.Name); isName && name.Var == nil || typ.Kind == ir.Function {
			return false
		}
		if _, isAddress := arg.Value.(*ir.Unary); typ.Kind == ir.Pointer {
			typ = e.Binder.Resolve(typ.Elem).Element()
			hasArray = hasArray || !isAddress && typ.Kind != ir.Character
		} else {
			hasArray, typ = hasArray || typ.Kind == ir.Array && typ.Element().Kind != ir.Character, typ.Element()
		}
		if !e.fortran && isFollowed(typ) && !isNumeric(typ) {
			return false
		}
	}
	return hasArray
}

func upsetsAt(site *Site) Upset {
	switch row, directive := site.Row, site.Directive; {
	case row != nil && row.Does == runtimes.SelectsDevice, directive != nil && directive.Unread == nil && directive.Traits.Has(ir.SetDevice):
		return CurrentDevice
	case row != nil && row.Does == runtimes.Hides && (row.Takes(runtimes.Subject) || row.Takes(runtimes.Queue)),
		directive != nil && directive.Unread == nil && directive.Traits.Has(ir.Dispatch):
		return 0 // what it is given is an event of its own
	case row != nil || directive != nil:
		return NamedData | AllData
	}
	return NamedData
}
