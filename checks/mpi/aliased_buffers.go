package mpi

import (
	_ "embed"
	"fmt"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes/mpi"
)

//go:embed aliased_buffers.md
var aliasedBuffersPage string

// AliasedBuffers finds calls that send from the memory that they receive into.
var AliasedBuffers = &checks.Rule{
	Name: "mpi-aliased-buffers", Group: checks.MPI, Level: checks.Error, Page: aliasedBuffersPage, Flow: true, Trace: checkAliases,
}

func checkAliases(pass *checks.Pass, trace *flow.Trace) {
	for u := range usesIn(pass, trace) {
		transfers := u.Transfers()
		if len(transfers) != 2 || !u.reached() || u.Is(mpi.OneSided) || u.dependsOn(flow.Address) {
			continue
		}
		send, receive := transfers[0], transfers[1]
		if !samePlace(send.Buffer.Address, receive.Buffer.Address) || !u.moves(send) || !u.moves(receive) || !u.overlap(send, receive) {
			continue
		}
		finding := u.finding(send.Buffer.Expr.Pos(),
			fmt.Sprintf("%s sends from %s and receives into the same memory", u.title(), nameOf(send.Buffer.Expr)),
			"Receive into a second buffer.", checks.Location{Span: receive.Buffer.Expr.Pos(), Label: "the receive buffer"})
		finding.Cause = checks.CauseOf(send.Buffer.Address.Object())
		if u.direct() || rootOf(send.Buffer.Expr) == rootOf(receive.Buffer.Expr) {
			finding.Cause = send.Buffer.Expr.Pos()
		}
		switch {
		case u.Is(mpi.Sends):
			finding.Help = "Use `MPI_Sendrecv_replace`, or receive into a second buffer."
		case u.Arg(mpi.Root) != nil:
			finding.Help = "On the root, and there alone, pass `MPI_IN_PLACE` for the buffer that every rank has."
		case u.Is(mpi.Collective) && !u.Is(mpi.Neighborhood):
			finding.Help = "Pass `MPI_IN_PLACE` as the send buffer."
			if u.direct() {
				finding.Fix = u.replaceWith(send.Buffer.Expr, "MPI_IN_PLACE")
			}
		}
		pass.Report(finding)
	}
}

// moves reports whether a transfer takes place, and covers its memory without gaps.
func (u use) moves(transfer flow.Transfer) bool {
	if u.ignores(transfer.Buffer) || transfer.Count != nil && transfer.Count.Value.IsNumber(0) || transfer.Type == nil || u.mayHaveNoPeer() {
		return false
	}
	// Two derived datatypes over one address need not meet, but one meets itself.
	return transfer.Type.Role == mpi.Datatype && !transfer.Type.Array || u.describe(transfer.Type.Value).isDense()
}

func (u use) overlap(send, receive flow.Transfer) bool {
	from, into := send.Buffer.Address, receive.Buffer.Address
	if u.Arg(mpi.SendCounts) != nil && u.Arg(mpi.RecvCounts) != nil {
		return false // the displacements may keep them apart
	}
	if sameAddress(from, into, u.inFortran()) || u.direct() && ir.Same(send.Buffer.Expr, receive.Buffer.Expr) {
		return true
	}
	if u.Is(mpi.Collective) && send.Type.Role != mpi.Datatype {
		// A rank's own block of the array that holds those of all ranks.
		whole, block := into, from
		if u.Arg(mpi.Root) != nil && send.Buffer.RootOnly {
			whole, block = from, into
		}
		if start, known := indexOf(whole, u.inFortran()); known && start == 0 && block.X != nil && block.X.Involves(isRank) && !isPastAllBlocks(block.X) {
			return true
		}
	}
	sent, known := u.stretchOf(send)
	received, alsoKnown := u.stretchOf(receive)
	return known && alsoKnown && sent.overlaps(received)
}

func isPastAllBlocks(offset *flow.Value) bool {
	return offset.Kind == flow.Operation && offset.Op == ir.Add && offset.Involves(func(value *flow.Value) bool { return value.Answers(flow.SizeQuery) }) &&
		!offset.Involves(func(value *flow.Value) bool { return value.Kind == flow.Operation && value.Op == ir.Divide })
}
