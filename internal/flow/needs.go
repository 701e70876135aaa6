package flow

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/lists"
	"offlint/internal/runtimes"
	"offlint/internal/runtimes/mpi"
)

// Needs says what a caller with no offload or MPI code of its own must have for a routine to bring it a fault.
type Needs struct {
	// Nothing says that any caller will do: the routine brings the host data
	// of an argument to the device, or takes the length of a message on trust.
	Nothing bool
	// Statics are the names of the module data that it brings to the device. The caller must use one.
	Statics []ir.NameKey
	// RankTest says that it makes a collective call, so that a caller is at fault whose ranks do not call it alike.
	RankTest bool
}

// Needs returns what in the summary tells such callers apart.
func (s *Summary) Needs() (needs Needs) {
	for _, event := range s.events {
		switch object := event.Object(); {
		case event.Kind == Communicate:
			needs.RankTest = needs.RankTest || event.MPI.Is(mpi.Collective)
			needs.Nothing = needs.Nothing || event.Via == nil && slices.ContainsFunc(event.MPI.Args, isTrustedCount)
		case object == nil || object.Space == runtimes.DeviceSpace || !event.involvesDevice():
		case object.IsFromArgument():
			needs.Nothing = true
		case object.root().Kind == Outer:
			needs.Statics = lists.AppendNew(needs.Statics, ir.KeyOf(object.root().Var.Name))
		}
	}
	return needs
}

func (e *Event) involvesDevice() bool {
	if e.Work != nil {
		return e.Work.Runtime != runtimes.MPI
	}
	return e.Runtime != runtimes.Host && e.Runtime != runtimes.MPI
}

func isTrustedCount(arg MPIArg) bool {
	isCount := arg.Role == mpi.Count || arg.Role == mpi.SendCount || arg.Role == mpi.RecvCount
	return isCount && arg.Value.Involves(func(part *Value) bool { return part.Kind == Initial && part.Place.Object.IsFromArgument() })
}

// noteOnDevice marks an object that work or a clause involves.
func (e *evaluator) noteOnDevice(object *Object) {
	if object.onDevice {
		return
	}
	object.onDevice = true
	root := object.root()
	if object.Kind == Allocation && object.StoredIn != nil {
		root = object.StoredIn.Object.root()
	}
	if e.fortran && root.Kind == Outer && root.Var.Storage == ir.Static && object.Space != runtimes.DeviceSpace {
		e.staticsOnDevice = append(e.staticsOnDevice, ir.KeyOf(root.Var.Name))
	}
}

// summaryOf reads a callee if that is worth it, as it is if the callee is given or names data that the device has to do with.
func (e *evaluator) summaryOf(routine *ir.Routine, args []argument) *Summary {
	if summary := e.Summary(routine, false); summary != nil {
		return summary
	}
	if slices.ContainsFunc(args, func(arg argument) bool { return e.dataOf(arg.operand).Any(involvesDevice) }) ||
		routine.Body != nil && slices.ContainsFunc(e.staticsOnDevice, routine.Body.Uses) {
		return e.Summary(routine, true)
	}
	return nil
}
