package flow

import (
	"cmp"

	"offlint/internal/ir"
	"offlint/internal/runtimes"
	"offlint/internal/source"
)

// StaticUse is what some routines do with the two copies of a static variable, in no order. A span may be nowhere.
type StaticUse struct {
	Var *ir.Variable
	// Made is where it gets a lasting device copy without values: a clause, or the variable itself if a directive declares one.
	Made                  source.Span
	HostWrite, DeviceRead source.Span
	// Supplied says that the device copy may get values.
	Supplied bool
	Runtime  runtimes.Runtime // of the read
	// IfCalled says that the read is on the device only if a kernel calls its routine.
	IfCalled bool
}

// Join adds what other code does with the variable. The first place in the project stands for its kind.
func (u *StaticUse) Join(other StaticUse) {
	if first(u.DeviceRead, other.DeviceRead) != u.DeviceRead {
		u.DeviceRead, u.Runtime = other.DeviceRead, other.Runtime
	}
	u.Made, u.HostWrite, u.Supplied = first(u.Made, other.Made), first(u.HostWrite, other.HostWrite), u.Supplied || other.Supplied
}

func first(a, b source.Span) source.Span {
	if !a.IsValid() || b.IsValid() && b.Compare(a) < 0 {
		return b
	}
	return a
}

// StaticUses lists what the trace does with the static variables that may have a lasting device copy.
func (t *Trace) StaticUses() (all []StaticUse) {
	family, onDevice := deviceRoutineFamily(t.Routine)
	indexes := map[*ir.Variable]int{}
	for _, event := range t.Events {
		object := event.Object()
		if object == nil || object.ignored || object.Typed {
			continue
		}
		name := object.LastingName()
		if name == nil || name.Storage != ir.Static {
			continue
		}
		use := staticUseOf(event, onDevice || event.OnDevice())
		if use.Var = name; event.Work == nil {
			use.Runtime, use.IfCalled = family, onDevice
		}
		use.Supplied = use.Supplied || t.Model != Separate || object.Lost || object.Escapes && object.Kind != Allocation ||
			name.Common != "" || name.Attributes.Has(ir.Target|ir.FortranPointer|ir.Overlaid) || name.Type.Element().Kind == ir.Pointer
		if index, known := indexes[name]; known {
			all[index].Join(use)
		} else {
			indexes[name], all = len(all), append(all, use)
		}
	}
	return all
}

func staticUseOf(event *Event, onDevice bool) (use StaticUse) {
	if object := event.Object(); object.Declared {
		use.Made = object.LastingName().Span
	}
	switch motion := event.Motion; {
	case event.Kind == Read && onDevice:
		use.DeviceRead, use.Runtime = event.Span, event.DeviceRuntime()
	case event.Kind == Write && !onDevice && event.Work == nil:
		use.HostWrite = event.Span
	case event.Kind == Write, event.Kind == Claim, event.Kind == Pass && (event.Omits == 0 || event.Omits.Has(DeviceWrites|Transfers)):
		use.Supplied = true
	case event.Kind != Map:
	case motion.Role == ir.UpdateDevice || motion.Zeroed || motion.MovesIn() && (motion.Always || !event.Object().Declared):
		use.Supplied = true
	case motion.Role == ir.MapAlloc && !motion.Structured:
		use.Made = cmp.Or(use.Made, event.Span)
	}
	return use
}

// deviceRoutineFamily returns the runtime whose directive compiles a routine for the device.
func deviceRoutineFamily(routine *ir.Routine) (runtimes.Runtime, bool) {
	for _, directive := range routine.Scope.Declarations().Directives {
		if directive.Traits.Has(ir.DeviceRoutine) && directive.Argument == nil {
			return runtimeOf(directive), true
		}
	}
	return runtimes.Host, routine.Traits.Has(ir.KernelEntry | ir.DeviceCallable)
}
