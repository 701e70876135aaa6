package analysis

import (
	"slices"

	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/lists"
	"offlint/internal/runtimes"
)

func namesInOrder(routine *ir.Routine) bool {
	return routine.Body != nil && slices.ContainsFunc(runtimes.InOrderNames, func(name string) bool { return routine.Body.Uses(ir.KeyOf(name)) })
}

// analyseQueueMakers analyses the routines that may make the SYCL queues on whose order a report depends.
func (r *run) analyseQueueMakers() {
	var doubted []flow.OpenQueue
	for _, n := range r.graph.nodes {
		if result := r.resultOf(n); result != nil {
			for _, report := range result.reports {
				if queue := report.Unless.InOrder; queue.Routine != nil {
					doubted = lists.AppendNew(doubted, queue)
				}
			}
		}
	}
	// Each round goes one call further out, along the calls that hand such a queue on.
	for asked := 0; asked < len(doubted) && r.ctx.Err() == nil; {
		round := doubted[asked:]
		asked = len(doubted)
		var witnesses []*node
		var holders []*ir.Variable
		for _, queue := range round {
			witnesses = append(witnesses, r.graph.byName[queue.Routine].callers...)
			if holder := r.holderOf(queue); holder != nil {
				holders = lists.AppendNew(holders, holder)
			}
		}
		if len(holders) > 0 {
			witnesses = append(witnesses, r.graph.naming(holders)...)
		}
		r.analyseAll(distinct(witnesses), nil)
		for _, queue := range round {
			for _, source := range r.sourcesOf(queue) {
				if source.Routine != nil {
					doubted = lists.AppendNew(doubted, source)
				}
			}
		}
	}
}

func (r *run) holderOf(queue flow.OpenQueue) *ir.Variable {
	if result := r.resultOf(r.graph.byName[queue.Routine]); result != nil && queue.Number < len(result.queues.Holders) {
		return result.queues.Holders[queue.Number]
	}
	return nil
}

// sourcesOf returns what the callers give for an open queue. The zero value stands for an out-of-order one.
func (r *run) sourcesOf(queue flow.OpenQueue) (sources []flow.OpenQueue) {
	for _, caller := range r.graph.byName[queue.Routine].callers {
		if result := r.resultOf(caller); result != nil {
			for _, source := range result.queues.Sources {
				if source.For == queue {
					sources = append(sources, source.From)
				}
			}
		}
	}
	return sources
}

// isOutOfOrder reports whether some caller, at any depth, gives an out-of-order queue for an open one, or takes it from a variable that holds no other.
func (r *run) isOutOfOrder(queue flow.OpenQueue) bool {
	all := lists.Closure([]flow.OpenQueue{queue}, func(queue flow.OpenQueue) []flow.OpenQueue {
		if queue.Routine == nil {
			return nil
		}
		return r.sourcesOf(queue)
	})
	return slices.ContainsFunc(all, func(queue flow.OpenQueue) bool { return queue.Routine == nil || r.holdsOutOfOrder(queue) })
}

// holdsOutOfOrder reports whether all that is ever assigned to an open queue's variable keeps no order.
func (r *run) holdsOutOfOrder(queue flow.OpenQueue) bool {
	holder, user := r.holderOf(queue), r.graph.byName[queue.Routine]
	if holder == nil {
		return false
	}
	context := r.contextOf(user, func(*ir.Routine, bool) *flow.Summary { return nil })
	defer context.Binder.Release()
	origins, namers := flow.InitialOrigins(holder, user.routine, context), r.graph.naming([]*ir.Variable{holder})
	for _, n := range namers {
		result := r.resultOf(n)
		if result == nil {
			return false
		}
		for _, origin := range result.origins {
			if origin.Pointer == holder {
				origins = append(origins, origin)
			}
		}
	}
	if slices.ContainsFunc(origins, func(origin flow.Origin) bool { return !origin.OutOfOrder }) ||
		slices.ContainsFunc(closure(namers, calleesOf), func(n *node) bool { return namesInOrder(n.routine) }) {
		return false
	}
	// A library's users may fill in a field themselves.
	return len(origins) > 0 || flow.IsDefaultQueue(holder, context) && (holder.Storage == ir.Static || len(mainsAbove([]*node{user})) > 0)
}
