package flow

import (
	"slices"
	"strings"

	"offlint/internal/ir"
	"offlint/internal/link"
	"offlint/internal/runtimes"
	"offlint/internal/runtimes/mpi"
)

// maxSummaryUnseen is how many Unseen events a summary lists apart. The last stands for all later ones.
const maxSummaryUnseen = 3

// unseen records that code out of sight may call MPI, unless that has just been said.
func (e *evaluator) unseen(site *Site) {
	if e.work == nil && (e.lastUnseen == nil || !e.Implies(e.when, e.lastUnseen.When)) {
		e.lastUnseen = e.emit(Event{Kind: Unseen, When: e.when, Site: site})
	}
}

// mayCommunicate reports whether a callee that is out of sight may be code of the program itself, or a library that calls MPI.
func (e *evaluator) mayCommunicate(call *ir.Call, args []argument) bool {
	switch {
	case len(call.Candidates) > 0:
		return slices.ContainsFunc(call.Candidates, e.Communicates)
	case call.Interface != nil:
		return !call.Interface.Traits.Has(ir.Pure) || !e.fortran
	case slices.ContainsFunc(args, e.isCommunicator):
		return true
	case runtimes.NeverCommunicates(call.External):
		return false
	case e.fortran:
		return call.Statement && !link.CallsIntrinsic(call)
	case call.Receiver != nil:
		path := e.Binder.TypeOf(call.Receiver).Path
		return !runtimes.IsQuery(call.External) && (len(path) == 0 || !runtimes.NeverCommunicates(path[0]+"::"))
	}
	// The names of the C library are all in lower case, and have no namespace.
	return e.routine.Unit().MissingHeader && !runtimes.IsCommonC(call.External) || strings.Contains(call.External, ":") || strings.ToLower(call.External) != call.External
}

func (e *evaluator) isCommunicator(arg argument) bool {
	if arg.address == nil {
		return arg.value.IsConstant("MPI_COMM_WORLD")
	}
	return mpi.RoleOfType(e.Binder.TypeOf(arg.expr)) == mpi.Comm
}

func (x *exporter) exportUnseen(event *Event) {
	calls := &x.calls
	if last := calls.unseen; last != nil && (calls.unseenAt == calls.count || calls.unseenCount == maxSummaryUnseen) {
		last.When = x.bounded(x.Or(last.When, x.cond(event.When)))
		return
	}
	calls.unseen, calls.unseenAt = x.export(event), calls.count
	calls.unseenCount++
}
