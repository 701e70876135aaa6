package sharing

import (
	"slices"
	"strings"

	"offlint/internal/directive"
	"offlint/internal/ir"
)

// counterLevel is the home of a loop's counter, which is private however deep the code is.
const counterLevel = 1 << 20

func (w *walker) directive(d *ir.Directive) {
	if d.Body == nil {
		w.phase++
		return
	}
	if w.orphaned && (d.Traits.Has(ir.Compute) || (d.Family == ir.OpenACC) != (w.model == OpenACC)) {
		w.apart(d)
		return
	}
	outer, level, lane := w.context, w.level, w.lane
	if d.Traits.Has(ir.Compute) && w.region == nil {
		w.region = d
	}
	switch {
	case d.Traits.Has(ir.Atomic) || d.Name == "ordered":
		w.atomic = true
		w.block(d.Body)
		w.atomic = outer.atomic
		return
	case d.Traits.Has(ir.Critical):
		w.lock = d.Span
		w.block(d.Body)
		w.lock = outer.lock
		return
	case w.hidesClauses(d) || d.Traits.Has(ir.Task) || slices.Contains(leaves(d), "taskloop") || d.Traits.Has(ir.SharedLoop|ir.Distribute) && loopOf(d.Body) == nil:
		w.apart(d)
	case d.Family == ir.OpenMP:
		w.openMP(d)
	case d.Family == ir.OpenACC:
		w.openACC(d)
	default:
		w.level++
		w.withClauses(d, d.Clauses, func() { w.nest(d.Body, depthOf(d.Argument), &Axis{Directive: d, Groups: true, decided: true}) })
	}
	w.axis, w.level, w.lane = outer.axis, level, lane
	w.phase++
}

// hidesClauses reports whether a directive may have clauses that are out of sight or misspelt.
func (w *walker) hidesClauses(d *ir.Directive) bool {
	isMisspelt := func(fault directive.Fault) bool { return fault.Kind == directive.UnknownClause }
	return d.Unread != nil || slices.Contains(leaves(d), "metadirective") || slices.ContainsFunc(directive.Check(d, w.frame.routine.Unit().Language), isMisspelt)
}

// apart walks a construct whose sharing is not known, for its calls alone.
func (w *walker) apart(d *ir.Directive) {
	atomic := w.atomic
	w.atomic = true
	w.block(d.Body)
	w.atomic = atomic
}

func (w *walker) openACC(d *ir.Directive) {
	if d.Traits.Has(ir.Compute) {
		w.level = 1
		if !d.Traits.Has(ir.SharedLoop|ir.CompilerDecides|ir.Serial) && hasGangs(d) {
			w.axis = w.newAxis(Axis{Directive: d, Groups: true})
		}
	}
	if !d.Traits.Has(ir.SharedLoop) || !w.isParallel(d) {
		w.withClauses(d, d.Clauses, func() { w.block(d.Body) })
		return
	}
	inner := d.Clause(ir.Worker) != nil || d.Clause(ir.Vector) != nil
	outermost := w.axis == nil || w.axis.Loop == nil
	gang := d.Clause(ir.Gang) != nil || outermost && !inner && !w.orphaned
	axis := &Axis{Directive: d, Groups: gang && (w.region == nil || !isOne(w.region.Clause(ir.NumTeams)))}
	axis.decided = w.region != nil && w.region.Traits.Has(ir.CompilerDecides)
	if gang && outermost {
		if w.axis != nil {
			w.lane = w.newAxis(*axis)
			w.combine(d.Clauses)
		}
		w.axis = nil // the gangs now share out the work
	}
	if inner || !outermost || w.orphaned {
		w.level++
	}
	w.withClauses(d, d.Clauses, func() { w.nest(d.Body, depthOf(d.Clause(ir.Collapse), named(d, "tile")), axis) })
}

// isParallel reports whether an acc loop promises that its iterations are independent.
func (w *walker) isParallel(d *ir.Directive) bool {
	switch region := w.region; {
	case d.Clause(ir.Seq) != nil || d.Clause(ir.Auto) != nil:
		return false
	case region == nil:
		return d.Clause(ir.Gang) != nil || d.Clause(ir.Worker) != nil || d.Clause(ir.Vector) != nil
	case region.Traits.Has(ir.Serial):
		return false
	case region.Traits.Has(ir.CompilerDecides):
		return d.Clause(ir.Independent) != nil
	case isOne(region.Clause(ir.NumTeams)):
		return d.Clause(ir.Worker) != nil && !isOne(named(region, "num_workers")) ||
			(d.Clause(ir.Vector) != nil || d.Clause(ir.Gang) == nil) && !isOne(named(region, "vector_length"))
	}
	// Inside a vector loop, no level is left for a bare loop to take.
	for a := w.axis; a != nil; a = a.outer {
		if a.Loop != nil && a.Directive != nil && a.Directive.Clause(ir.Vector) != nil {
			return false
		}
	}
	return true
}

// hasGangs reports whether an acc parallel region asks for several gangs, or has a loop for them.
func hasGangs(region *ir.Directive) (found bool) {
	if count := region.Clause(ir.NumTeams); count != nil {
		return !isOne(count)
	}
	ir.Inspect(region.Body, func(node ir.Syntax) bool {
		d, isDirective := node.(*ir.Directive)
		if isDirective && d.Traits.Has(ir.SharedLoop) && d.Clause(ir.Seq) == nil && d.Clause(ir.Auto) == nil {
			found = found || d.Clause(ir.Gang) != nil || d.Clause(ir.Worker) == nil && d.Clause(ir.Vector) == nil
			return false
		}
		_, isExpr := node.(ir.Expr)
		return !isExpr
	})
	return found
}

func (w *walker) openMP(d *ir.Directive) {
	teams := d.Traits.Has(ir.Teams) && !isOne(d.Clause(ir.NumTeams))
	threads := d.Traits.Has(ir.Threads) && !isOne(d.Clause(ir.NumThreads)) && !isOne(named(d, "thread_limit"))
	generic := slices.Contains(leaves(d), "loop")
	if bind := named(d, "bind"); bind != nil && slices.Contains(bind.Modifiers, "thread") {
		w.withClauses(d, d.Clauses, func() { w.block(d.Body) })
		return
	}
	// A loop or a single construct takes over the teams or threads that would all run it.
	axis := &Axis{Directive: d, Groups: teams}
	idle := w.axis != nil && w.axis.Loop == nil && !d.Traits.Has(ir.Teams)
	shares := idle && (w.axis.Groups && (d.Traits.Has(ir.Distribute) || generic && !d.Traits.Has(ir.Threads)) ||
		!w.axis.Groups && !d.Traits.Has(ir.Threads) && d.Traits.Has(ir.SharedLoop|ir.OneThread|ir.Sections))
	around := w.axis
	if shares {
		if axis.Groups, w.axis = around.Groups, around.outer; around.Groups {
			axis.Teams = around.Directive
		}
	}
	starts := teams || threads || d.Traits.Has(ir.Simd) || generic && !shares
	if d.Traits.Has(ir.Teams|ir.Threads) || starts && (!shares || d.Traits.Has(ir.Simd)) {
		w.level++
	}
	if shares && around.Groups {
		// Each team combines its own result, so a reduction here needs one on teams too.
		w.axis, around = around, w.axis
		w.combine(d.Clauses)
		w.axis = around
	} else if !shares {
		w.combine(d.Clauses)
	}
	w.privatise(d, d.Clauses, func() {
		switch {
		case d.Traits.Has(ir.OneThread|ir.Sections) || !starts && !shares:
			w.block(d.Body)
		case d.Traits.Has(ir.SharedLoop | ir.Distribute | ir.Simd):
			axis.lanes = !shares && !teams && !threads && !generic
			axis.ordered = named(d, "ordered") != nil || axis.lanes && named(d, "safelen") != nil
			w.nest(d.Body, depthOf(d.Clause(ir.Collapse)), axis)
		default:
			w.axis = w.newAxis(*axis)
			w.block(d.Body)
		}
	})
}

func (w *walker) concurrent(loop *ir.Loop) {
	outer, level, lane, depth := w.axis, w.level, w.lane, 0
	for inner := loop; inner != nil && isConcurrent(inner); inner = loopOf(inner.Body) {
		depth++
	}
	w.level++
	w.withClauses(nil, loop.Locality, func() {
		w.nest(&ir.Block{Stmts: []ir.Stmt{loop}}, depth, &Axis{Groups: outer == nil, decided: w.region != nil})
	})
	w.axis, w.level, w.lane = outer, level, lane
}

func (w *walker) newAxis(axis Axis) *Axis {
	axis.Model, axis.Routine, axis.outer, axis.level, axis.bit = w.model, w.frame.routine, w.axis, w.level, 1
	if axis.Directive != nil {
		axis.Span = axis.Directive.Span
	} else if axis.Loop != nil {
		axis.Model, axis.Span = Concurrent, axis.Loop.Var.Span.Through(axis.Loop.To.Pos())
	}
	if w.axis != nil {
		axis.bit = w.axis.bit << 1 &^ inSequence
	}
	return &axis
}

// nest walks so many nested loops as parallel ones.
func (w *walker) nest(body *ir.Block, depth int, pattern *Axis) {
	loop := loopOf(body)
	if loop == nil || loop.Var == nil || loop.To == nil {
		w.block(body)
		return
	}
	for _, s := range body.Stmts {
		if s != ir.Stmt(loop) {
			w.aroundLoop(s, depth, pattern)
			continue
		}
		pattern.Loop = loop
		axis := w.newAxis(*pattern)
		if axis.Groups && axis.Directive != nil {
			w.lane = axis
		}
		clauses := loop.Locality
		if pattern.Directive == nil {
			clauses = nil
		}
		w.privatise(nil, clauses, func() {
			w.iterate(loop, axis, func() {
				if inner := loopOf(loop.Body); depth > 1 || inner != nil && isConcurrent(loop) && isConcurrent(inner) {
					w.nest(loop.Body, depth-1, pattern)
				} else {
					w.block(loop.Body)
				}
			})
		})
	}
}

// aroundLoop walks what stands beside or around a loop of a nest.
func (w *walker) aroundLoop(s ir.Stmt, depth int, pattern *Axis) {
	if block, isBlock := s.(*ir.Block); isBlock {
		w.nest(block, depth, pattern)
	} else {
		w.stmt(s)
	}
}

// loopOf returns the one loop of a body, or nil.
func loopOf(body *ir.Block) (only *ir.Loop) {
	for _, s := range body.Stmts {
		loop, _ := s.(*ir.Loop)
		if block, isBlock := s.(*ir.Block); isBlock {
			loop = loopOf(block)
		}
		if loop != nil && only != nil {
			return nil
		}
		if loop != nil {
			only = loop
		}
	}
	return only
}

// depthOf returns how many loops a directive takes: a count, or the length of a list of tile sizes.
func depthOf(clauses ...*ir.Clause) int {
	for _, clause := range clauses {
		if clause == nil {
			continue
		}
		if clause.Name == "tile" {
			return len(clause.Args)
		}
		if count, known := countOf(clause); known {
			return int(count)
		}
	}
	return 1
}

func countOf(clause *ir.Clause) (count int64, known bool) {
	if clause != nil && len(clause.Args) == 1 {
		if literal, isLiteral := clause.Args[0].(*ir.Literal); isLiteral {
			return literal.Int, true
		}
	}
	return 0, false
}

func isOne(clause *ir.Clause) bool {
	count, _ := countOf(clause)
	return count == 1
}

func named(d *ir.Directive, name string) *ir.Clause {
	if at := slices.IndexFunc(d.Clauses, func(c *ir.Clause) bool { return c.Name == name }); at >= 0 {
		return d.Clauses[at]
	}
	return nil
}

func leaves(d *ir.Directive) []string { return strings.Fields(d.Name) }
