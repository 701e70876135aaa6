package mpi

import (
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes/mpi"
)

// isMadeByAllRanks reports whether nothing in the routine could keep some ranks from the call.
func (u use) isMadeByAllRanks() bool {
	return u.part == flow.Never && !u.trace.AnyTest(u.event.When, func(test *flow.Value) bool {
		return !test.Answers(flow.SizeQuery) && (test.Kind != flow.Operation || !isSizeOrNumber(test.X) || !isSizeOrNumber(test.Y))
	})
}

func isSizeOrNumber(value *flow.Value) bool {
	return value.Kind == flow.Number || value.Answers(flow.SizeQuery)
}

// reportForAllRanks reports an argument that only some ranks may pass. A caller may well pick those.
func (u use) reportForAllRanks(finding *checks.Finding) {
	if !u.trace.Routine.Traits.Has(ir.Main) {
		finding.Level = checks.Warning
	}
	u.pass.ReportUnless(checks.Excuse{Called: true}, finding)
}

// checkInPlace finds MPI_IN_PLACE for a buffer that cannot take it, or on ranks that cannot.
func (u use) checkInPlace() {
	transfers, root := u.Transfers(), u.Arg(mpi.Root)
	for _, transfer := range transfers {
		buffer := transfer.Buffer
		if !buffer.Address.IsConstant("MPI_IN_PLACE") || buffer.RootOnly || u.Value(mpi.Op).IsConstant("MPI_NO_OP") {
			continue
		}
		finding := u.finding(buffer.Expr.Pos(), fmt.Sprintf("the `%s` of %s is `MPI_IN_PLACE`", buffer.Keyword, u.title()), "")
		switch {
		case !u.Is(mpi.Collective) || len(transfers) == 1:
			finding.Help = "Only collectives with two buffers take it."
			u.report(finding)
		case root == nil && buffer.Role == mpi.RecvBuffer:
			finding.Help = "It stands for the send buffer. Pass the data as the receive buffer."
			u.report(finding)
		case root != nil && root.Value.Kind != flow.Constant && u.isMadeByAllRanks() && !u.hasOneRank(u.Value(mpi.Comm)):
			finding.Message += " on every rank, but only the root may pass that"
			finding.Help = "On the other ranks, pass the data itself."
			u.reportForAllRanks(finding)
		}
	}
}

// checkShiftedPeers finds a peer such as rank + 1 that the last rank, or the first, does not have.
func (u use) checkShiftedPeers() {
	for index := range u.Args {
		arg := &u.Args[index]
		peer := arg.Value
		if !slices.Contains(peerRoles, arg.Role) || peer.Kind != flow.Operation || peer.Op != ir.Add && peer.Op != ir.Subtract ||
			!isRank(peer.X) || peer.X.X != u.Value(mpi.Comm) || !isPositive(peer.Y) || !u.isMadeByAllRanks() || u.mentionsIntercommunicators() {
			continue
		}
		end := "last"
		if peer.Op == ir.Subtract {
			end = "first"
		}
		u.reportForAllRanks(u.finding(arg.Expr.Pos(), fmt.Sprintf("on the %s rank, the `%s` of %s is outside the communicator", end, arg.Keyword, u.title()),
			"Give that rank `MPI_PROC_NULL` for a peer, or wrap round modulo the number of ranks."))
		return
	}
}
