package sync

import (
	"slices"

	"offlint/checks"
	"offlint/checks/repair"
	"offlint/fixes"
	"offlint/internal/ir"
	"offlint/internal/source"
)

// fixDefaultQueue puts each kernel on its thread's queue. One that was synchronous gets a wait
// straight after it, so that it is still finished for whatever follows, and for any other caller.
func fixDefaultQueue(survey checks.Survey, routine *ir.Routine, region threaded) *fixes.Fix {
	team, place, found := repair.Find[*ir.Directive](survey, routine, region.team.Span)
	if !found {
		return nil
	}
	q, near := newThreadQueues("Give each thread its own queue"), surveyAround(place)
	kernels := directivesOf(survey, region)
	if kernels == nil {
		return nil
	}
	for _, at := range kernels {
		kernel := at.Node().(*ir.Directive)
		switch async := kernel.Clause(ir.Async); {
		case async == nil && kernel.Body != nil && kernel.Unread == nil:
			queue := q.at(at, 1)
			if queue == "" {
				return nil
			}
			q.AddClause(at.Unit(), kernel, "async("+queue+")")
			q.Surround(at.Unit(), fixes.Extent(kernel), endOf(fixes.Extent(kernel)), nil, []string{sentinelOf(at) + " wait(" + queue + ")"})
		case async == nil || len(async.Args) > 0 || !near.moveDefaultWork(q, team):
			return nil
		}
	}
	if near.hasOtherWork {
		return q.Unsafe()
	}
	return q.Safe()
}

func endOf(span source.Span) source.Span {
	span.Start = span.End
	return span
}

func sentinelOf(place repair.Place) string {
	if place.IsFortran() {
		return "!$acc"
	}
	return "#pragma acc"
}

// directivesOf finds the directive of each event once. It returns nil if one is missing.
func directivesOf(survey checks.Survey, region threaded) []repair.Place {
	wanted := map[source.Span]bool{}
	var routines []*ir.Routine
	for _, event := range region.events {
		if wanted[event.Span] = true; !slices.Contains(routines, event.Routine) {
			routines = append(routines, event.Routine)
		}
	}
	var places []repair.Place
	for _, routine := range routines {
		repair.Walk(survey, routine, func(at repair.Place) bool {
			if directive, isDirective := at.Node().(*ir.Directive); isDirective && wanted[directive.Span] {
				delete(wanted, directive.Span)
				places = append(places, at.Kept())
			}
			return true
		})
	}
	if len(wanted) > 0 {
		return nil
	}
	return places
}

// neighbours is the device work in a region's routine and in all that it calls.
type neighbours struct {
	// hasOtherWork says that some work is asynchronous or a library's. It may rely on
	// the default queue for an order that OpenACC does not promise, but a compiler gives.
	hasOtherWork bool
	onDefault    []repair.Place // the directives with a bare async
	// namesDefault says that the code may reach the default queue in some other way.
	namesDefault bool
}

func surveyAround(team repair.Place) *neighbours {
	near := new(neighbours)
	routines, seen := []*ir.Routine{team.Routine}, map[*ir.Routine]bool{team.Routine: true}
	for index := 0; index < len(routines); index++ {
		routine := routines[index]
		near.namesDefault = near.namesDefault || mentions(routine, "acc_async_noval", "acc_async_default", "acc_get_default_async")
		near.hasOtherWork = near.hasOtherWork || mentions(routine, "deviceptr", "acc_deviceptr", "use_device", "acc_get_cuda_stream")
		repair.Walk(team.Survey, routine, func(at repair.Place) bool {
			for _, callee := range repair.Targets(at.Node()) {
				if !seen[callee] && team.Survey.Offloads(callee) {
					routines, seen[callee] = append(routines, callee), true
				}
			}
			if queue, starts := asyncQueueOf(at.Node()); starts && !isWaitedAtOnce(at, queue) {
				if near.hasOtherWork = true; queue == nil {
					near.onDefault = append(near.onDefault, at.Kept())
				}
			}
			return true
		})
	}
	return near
}

func mentions(routine *ir.Routine, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return routine.Body.Mentions(ir.KeyOf(name)) })
}

// isWaitedAtOnce reports whether the next statement waits for just that queue.
func isWaitedAtOnce(work repair.Place, queue ir.Expr) bool {
	block, inBlock := work.Parent().Node().(*ir.Block)
	if !inBlock || queue == nil {
		return false
	}
	rest := block.Stmts[slices.Index(block.Stmts, work.Node().(ir.Stmt))+1:]
	if len(rest) == 0 {
		return false
	}
	queues, waits := awaitedBy(rest[0])
	return waits && len(queues) == 1 && ir.Same(queues[0], queue)
}

// moveDefaultWork names the thread's queue in every bare async. They order each other, so it takes
// all or none, and only where they all stand in the region itself. The bare waits still cover them.
func (n *neighbours) moveDefaultWork(q *threadQueues, team *ir.Directive) bool {
	for _, at := range n.onDefault {
		directive, isDirective := at.Node().(*ir.Directive)
		if inner, _, _ := repair.Enclosing(at, repair.StartsThreads); !isDirective || inner != team || n.namesDefault {
			return false
		}
		queue := q.at(at, 1)
		if queue == "" {
			return false
		}
		q.Replace(at.Unit(), directive.Clause(ir.Async).Span, "async("+queue+")")
	}
	return true
}
