package ranks

import (
	"offlint/internal/flow"
	"offlint/internal/runtimes/mpi"
)

// A Cartesian grid is tried as one row of ranks, along each of its directions in turn.
// Whether the row is periodic is unknown, so a fault must show both ways.

// smallestRing is the least even size at which a rank's two neighbours differ.
const smallestRing = 4

// askedComm returns the communicator of a value that MPI gives as a rank in it: one's own, or a neighbour's. It is nil for any other.
func askedComm(value *flow.Value) *flow.Value {
	switch {
	case value.Answers(flow.RankQuery):
		return value.X
	case value.IsNeighbour():
		return value.Call().Value(mpi.Comm)
	}
	return nil
}

// directionOf returns the direction in which a neighbour lies, where that is a plain number, and else the first.
func directionOf(query *flow.Value) int64 {
	if query.IsNeighbour() {
		if direction := query.Call().Named("direction").Value; direction.Kind == flow.Number {
			return direction.Int
		}
	}
	return 0
}

// neighbour returns the rank that a shift by one gives.
func (r *Rank) neighbour(value *flow.Value, in scope) known {
	shift, result := value.Call(), known{ranked: true}
	direction, step := r.know(shift.Named("direction").Value, in), r.know(shift.Named("disp").Value, in)
	if r.commOf(askedComm(value), in) != r.base.name || !direction.IsNumber || step.Number != 1 && step.Number != -1 {
		return result
	}
	if value.Output().Keyword == "rank_source" {
		step.Number = -step.Number
	}
	r.hasGrid = true
	peer, size := int64(r.ID)+step.Number, int64(r.size)
	if r.periodic {
		peer = (peer + size) % size
	}
	if result.Known = number(peer); direction.Number != r.base.direction || peer < 0 || peer >= size {
		result.Known = Known{Constant: "MPI_PROC_NULL"}
	}
	return result
}
