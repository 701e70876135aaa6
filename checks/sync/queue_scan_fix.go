package sync

import (
	"slices"
	"strings"

	"offlint/checks"
	"offlint/checks/repair"
	"offlint/internal/ir"
	"offlint/internal/source"
)

// maxCallDepth bounds how far up and down the calls a scan goes. Beyond it, any queue may hold work.
const maxCallDepth = 24

// usualDepth is room for a path through a body, so that each step down need not copy it.
const usualDepth = 64

// queued is OpenACC work that may not have finished.
type queued struct {
	// queue is a term of the routine at hand; nil if the queue is not known.
	queue ir.Expr
	// byThread says that the queue is the thread's number plus offset, and byThreadOnly that its term is of no use here.
	byThread, byThreadOnly bool
	offset                 int64
	// pastBarrier says that other threads may count on a wait for it.
	pastBarrier bool
	// fromCaller stands for all the work that was pending when the routine was called.
	fromCaller bool
}

func (w queued) sharesQueue(other queued) bool {
	return w.byThread && other.byThread && w.offset == other.offset || !w.byThreadOnly && !other.byThreadOnly && ir.Same(w.queue, other.queue)
}

// restated returns the work with its queue in other names, of which the term may be nil.
func (w queued) restated(term ir.Expr) queued {
	if term == nil && w.byThread {
		w.byThreadOnly = true
	} else if !w.byThreadOnly {
		w.queue = term
	}
	return w
}

// queueScan works out which queues may hold work where. Unlike a trace it errs on the side of more work, and looks at callers too.
type queueScan struct {
	survey   checks.Survey
	threads  *threadQueues
	routines map[*ir.Routine]*routineScan
	entries  map[*ir.Routine][]queued
	depth    int
}

// routineScan is what may be pending at each call and wait of a routine, and when it returns.
type routineScan struct {
	*queueScan
	work, atReturn, atJump []queued
	at                     map[ir.Syntax][]queued
	places                 map[source.Span]repair.Place // of the waits
	// hidden says that code in another #if branch may start work at any point.
	hidden bool
	done   bool // it is not while a recursion leads back to it
}

func newQueueScan(survey checks.Survey, threads *threadQueues) *queueScan {
	return &queueScan{survey: survey, threads: threads, routines: map[*ir.Routine]*routineScan{}, entries: map[*ir.Routine][]queued{}}
}

// before finds a wait and the work that it covers.
func (s *queueScan) before(routine *ir.Routine, wait source.Span) (repair.Place, []queued, bool) {
	place, found := s.of(routine).places[wait]
	if !found {
		return place, nil, false
	}
	return place, s.withCallers(place), true
}

// withCallers returns the work that is pending at a call or a wait, whoever started it.
func (s *queueScan) withCallers(place repair.Place) []queued {
	var work []queued
	for _, w := range s.of(place.Routine).at[place.Node()] {
		if !w.fromCaller {
			work = union(work, w)
			continue
		}
		for _, outer := range s.onEntry(place.Routine) {
			if w.queue == nil {
				outer = queued{}
			} else if isChangedIn(place.Path[0], outer.queue) {
				outer = outer.restated(nil)
			}
			outer.pastBarrier = outer.pastBarrier || w.pastBarrier
			work = union(work, outer)
		}
	}
	return work
}

func isChangedIn(body ir.Syntax, term ir.Expr) (changed bool) {
	variables := repair.Variables(term)
	ir.Inspect(body, func(node ir.Syntax) bool {
		changed = changed || slices.ContainsFunc(variables, func(variable *ir.Variable) bool { return repair.Changes(node, variable) })
		return !changed
	})
	return changed
}

func (s *queueScan) onEntry(routine *ir.Routine) []queued {
	work, known := s.entries[routine]
	if known {
		return work
	}
	s.entries[routine] = []queued{{}} // for a recursion
	if s.depth++; s.depth <= maxCallDepth {
		for _, call := range repair.CallsOf(s.survey, routine) {
			if len(repair.Targets(call.Node())) == 0 {
				work = union(work, queued{}) // called through a pointer, from anywhere
			}
			for _, w := range s.withCallers(call) {
				work = union(work, w.restated(repair.ToCallee(w.queue, call, routine)))
			}
		}
		s.entries[routine] = work
	}
	s.depth--
	return s.entries[routine]
}

// callerMark is the term of fromCaller, which is lost like any other where threads start.
var callerMark ir.Expr = &ir.This{}

func (s *queueScan) of(routine *ir.Routine) *routineScan {
	scan := s.routines[routine]
	if scan != nil {
		return scan
	}
	body := repair.Place{Survey: s.survey, Routine: routine, Path: append(make([]ir.Syntax, 0, usualDepth), s.survey.Body(routine))}
	scan = &routineScan{queueScan: s, at: map[ir.Syntax][]queued{}, places: map[source.Span]repair.Place{}, hidden: body.Hides(routine.Extent, "async")}
	s.routines[routine] = scan
	// A second pass gives labels the work of the jumps that come after them.
	for pass := 0; pass == 0 || pass == 1 && len(scan.atJump) > 0; pass++ {
		if scan.work = []queued{{queue: callerMark, fromCaller: true}}; scan.hidden {
			scan.work = append(scan.work, queued{})
		}
		scan.visit(body)
	}
	scan.atReturn, scan.done = union(scan.atReturn, scan.work...), true
	return scan
}

func union(work []queued, more ...queued) []queued {
	for _, w := range more {
		if !slices.ContainsFunc(work, func(known queued) bool {
			a, b := known, w
			a.queue, b.queue = nil, nil
			return a == b && (known.queue == w.queue || ir.Same(known.queue, w.queue))
		}) {
			work = append(slices.Clip(work), w)
		}
	}
	return work
}

func (r *routineScan) change(edit func(queued) queued) {
	before := r.work
	if !slices.ContainsFunc(before, func(w queued) bool { return edit(w) != w }) {
		return
	}
	r.work = nil
	for _, w := range before {
		r.work = union(r.work, edit(w))
	}
}

// visit follows the pending work through a node.
func (r *routineScan) visit(place repair.Place) {
	node := place.Node()
	switch x := node.(type) {
	case *ir.If, *ir.Switch, *ir.Try, *ir.Conditional, *ir.Lambda:
		r.branches(place)
	case *ir.Loop:
		for range 2 {
			r.forget(node)
			before, jumps := r.work, len(r.atJump)
			r.branches(place)
			if r.work = union(r.work, r.atJump...); slices.Equal(before, r.work) && jumps == len(r.atJump) {
				break
			}
		}
	case *ir.Directive:
		r.directive(place, x)
	case *ir.Return:
		place.Children(r.visit)
		r.atReturn = union(r.atReturn, r.work...)
	case *ir.Jump:
		r.atJump = union(r.atJump, r.work...)
	case *ir.Label:
		r.work = union(r.work, r.atJump...)
	case *ir.Unparsed:
		r.work = union(r.work, queued{})
	case *ir.Call, *ir.Construct:
		place.Children(r.visit)
		r.waitOrStart(place)
		r.call(place)
	default:
		place.Children(r.visit)
	}
	r.forget(node)
}

// branches visits parts of which any may be left out, or follow another.
func (r *routineScan) branches(place repair.Place) {
	place.Children(func(at repair.Place) {
		before := r.work
		if r.visit(at); !slices.Equal(before, r.work) {
			r.work = union(before, r.work...)
		}
	})
}

// forget drops the terms whose value a node changes.
func (r *routineScan) forget(node ir.Syntax) {
	if _, isName := node.(*ir.Name); isName {
		return
	}
	r.change(func(w queued) queued {
		if w.queue != nil && w.queue != callerMark && slices.ContainsFunc(repair.Variables(w.queue), func(variable *ir.Variable) bool { return repair.Changes(node, variable) }) {
			return w.restated(nil)
		}
		return w
	})
}

func (r *routineScan) directive(place repair.Place, directive *ir.Directive) {
	// A queue that depends on the thread means another one on the far side of a fork or a join.
	cross := func(w queued) queued {
		if _, constant := w.queue.(*ir.Literal); constant || directive.Family != ir.OpenMP {
			return w
		}
		if repair.StartsThreads(directive) {
			return queued{fromCaller: w.fromCaller}
		}
		w.pastBarrier = w.pastBarrier || directive.Traits.Has(ir.Barrier|ir.SharedLoop|ir.Sections|ir.OneThread|ir.TaskWait)
		return w
	}
	if repair.StartsThreads(directive) {
		r.change(cross)
	}
	r.waitOrStart(place)
	if !directive.Traits.Has(ir.Compute) {
		r.branches(place)
	}
	if directive.Body != nil {
		r.waitOrStart(place) // a data region moves data at its end too
	}
	if nowait := directive.Clause(ir.NoWait) != nil || directive.End != nil && directive.End.Clause(ir.NoWait) != nil; !nowait || repair.StartsThreads(directive) {
		r.change(cross)
	}
}

func (r *routineScan) waitOrStart(place repair.Place) {
	node := place.Node()
	r.at[node] = union(r.at[node], r.work...)
	if queue, starts := asyncQueueOf(node); starts {
		r.work = union(r.work, r.workOn(queue, place))
		return
	}
	queues, waits := awaitedBy(node)
	if !waits {
		return
	}
	r.places[node.Pos()] = place.Kept()
	if directive, isDirective := node.(*ir.Directive); r.hidden || isDirective && directive.Clause(ir.IfClause) != nil {
		return
	}
	r.work = slices.DeleteFunc(slices.Clone(r.work), func(w queued) bool {
		return len(queues) == 0 || slices.ContainsFunc(queues, func(queue ir.Expr) bool { return w.sharesQueue(r.workOn(queue, place)) })
	})
}

func (r *routineScan) workOn(queue ir.Expr, place repair.Place) queued {
	w := queued{queue: queue}
	if queue != nil {
		w.offset, w.byThread = r.threads.offsetOf(queue, place)
	}
	return w
}

// call adds the work that a callee leaves. What it waits for is not counted on.
func (r *routineScan) call(place repair.Place) {
	for _, callee := range repair.Targets(place.Node()) {
		r.change(func(w queued) queued {
			if term := repair.ToCallee(w.queue, place, callee); len(repair.Variables(term)) > 0 && isChangedIn(r.survey.Body(callee), term) {
				return w.restated(nil)
			}
			return w
		})
		if !r.survey.Offloads(callee) {
			continue
		}
		left := []queued{{}}
		if r.depth++; r.depth <= maxCallDepth && r.of(callee).done {
			left = r.of(callee).atReturn
		}
		r.depth--
		for _, w := range left {
			if w.fromCaller {
				continue
			}
			if w = w.restated(repair.ToCaller(w.queue, place.Node(), callee)); !w.byThread {
				barrier := w.pastBarrier
				w = r.workOn(w.queue, place)
				w.pastBarrier = barrier
			}
			r.work = union(r.work, w)
		}
	}
}

// asyncQueueOf reports whether a node starts asynchronous OpenACC work, and on which queue: nil for the default one.
func asyncQueueOf(node ir.Syntax) (queue ir.Expr, starts bool) {
	switch x := node.(type) {
	case *ir.Directive:
		clause := x.Clause(ir.Async)
		if x.Family != ir.OpenACC || clause == nil {
			return nil, x.Family == ir.OpenACC && x.Unread != nil
		}
		if len(clause.Args) > 0 {
			queue = clause.Args[0]
		}
		return queue, true
	case *ir.Call:
		// A library that is given a queue's stream works on that queue.
		name := x.External
		if len(x.Args) > 0 && (strings.HasPrefix(name, "acc_") && strings.HasSuffix(name, "_async") && name != "acc_set_default_async" || name == "acc_get_cuda_stream") {
			return x.Args[len(x.Args)-1].Value, true
		}
	}
	return nil, false
}

// awaitedBy reports whether the host waits at a node, and for which queues: none for all.
func awaitedBy(node ir.Syntax) (queues []ir.Expr, waits bool) {
	switch x := node.(type) {
	case *ir.Directive:
		if x.Argument != nil {
			queues = x.Argument.Args
		}
		return queues, x.Family == ir.OpenACC && x.Traits.Has(ir.WaitQueues) && x.Clause(ir.Async) == nil
	case *ir.Call:
		if (x.External == "acc_wait" || x.External == "acc_async_wait") && len(x.Args) == 1 {
			return []ir.Expr{x.Args[0].Value}, true
		}
		return nil, x.External == "acc_wait_all" || x.External == "acc_async_wait_all"
	}
	return nil, false
}
