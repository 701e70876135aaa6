package mapping

import (
	"slices"

	"offlint/checks/repair"
	"offlint/internal/flow"
	"offlint/internal/ir"
)

// reach returns, for each dimension, the indices of an event's data that some of the trace's kernels use. It is nil if any use is of another form.
func (s scribe) reach(event *flow.Event, counts func(use *flow.Event) bool) []bounds {
	var all []bounds
	seen := map[*flow.Event]bool{}
	for _, use := range s.trace.Events {
		if use.Object() != event.Object() || use.Kind > flow.Pass || use.Clause != nil || !use.InKernel() || seen[use.Work] || !counts(use) {
			continue
		}
		seen[use.Work] = true
		kernel, stop, found := repair.DirectiveOf(s.Survey, use.Work)
		if !found || kernel.Body == nil || use.Routine != use.Work.Routine {
			return nil
		}
		for _, mention := range mentions(stop.Child(kernel.Body), dataOf(use)) {
			dims := s.indicesAt(mention, stop)
			if all = union(all, dims); dims == nil || all == nil {
				return nil
			}
		}
	}
	return all
}

func union(all, more []bounds) []bounds {
	if all == nil {
		return more
	}
	if len(all) != len(more) {
		return nil
	}
	for dim := range all {
		all[dim] = all[dim].with(more[dim])
	}
	return all
}

// mentions lists the places in some code that name a piece of data, outside clauses.
func mentions(code repair.Stop, data ir.Expr) []repair.Stop {
	var found []repair.Stop
	code.Walk(func(at repair.Place) bool {
		expr, isExpr := at.Node().(ir.Expr)
		if _, inClause := at.Parent().Node().(*ir.Directive); isExpr && inClause {
			return false
		}
		if isExpr && data != nil && ir.Same(expr, data) {
			found = append(found, repair.Stop{Place: at.Kept(), Via: code.Via})
		}
		return true
	})
	return found
}

// indicesAt returns the range of each subscript after a mention of an array, over the loops of a statement around it.
func (s scribe) indicesAt(mention, statement repair.Stop) []bounds {
	element, isElement := mention.Parent().Node().(*ir.Index)
	if !isElement || element.Base != mention.Node() {
		return nil
	}
	sweep := sweep{scribe: s, via: mention.Via}
	var guards []ir.Expr
	for _, node := range mention.Path[len(statement.Path)-1:] {
		switch x := node.(type) {
		case *ir.Loop:
			sweep.loops = append(sweep.loops, x)
		case *ir.If:
			guards = append(guards, x.Cond)
		case *ir.Conditional:
			guards = append(guards, x.Cond)
		}
	}
	if slices.ContainsFunc(guards, sweep.testsIndex) {
		return nil
	}
	var dims []bounds
	for _, subscript := range element.Subscripts {
		lower, upper := subscript, subscript
		if span, isRange := subscript.(*ir.Range); isRange {
			lower, upper = span.Lower, span.Upper
		}
		from := origin{element.Span, mention.Via}
		dim := bounds{sweep.extreme(lower, false, from), sweep.extreme(upper, true, from)}
		if lower != nil && dim.first == nil || upper != nil && dim.last == nil {
			return nil
		}
		dims = append(dims, dim)
	}
	return dims
}

// sweep is the loops around a subscript, outermost first.
type sweep struct {
	scribe
	via   *flow.Trail
	loops []*ir.Loop
}

func (s sweep) loopOf(node ir.Syntax) int {
	name, isName := node.(*ir.Name)
	return slices.IndexFunc(s.loops, func(loop *ir.Loop) bool { return isName && loop.Var != nil && ir.Same(loop.Var, name) })
}

// testsIndex reports whether a condition may leave out some passes by their index.
func (s sweep) testsIndex(condition ir.Expr) (tests bool) {
	ir.Inspect(condition, func(node ir.Syntax) bool {
		_, isElement := node.(*ir.Index)
		tests = tests || s.loopOf(node) >= 0
		return !isElement
	})
	return tests
}

// extreme returns the greatest or least value of a subscript. Factors are taken not to be negative.
func (s sweep) extreme(term ir.Expr, greatest bool, from origin) flow.Polynomial {
	if binary, isBinary := term.(*ir.Binary); isBinary && operations[binary.Op] != nil && len(repair.Variables(term)) > 0 {
		return operations[binary.Op](s.extreme(binary.X, greatest, from), s.extreme(binary.Y, greatest != (binary.Op == ir.Subtract), from))
	}
	position := s.loopOf(term)
	if position < 0 {
		return s.value(term, from)
	}
	loop := s.loops[position]
	step := number(1)
	if loop.Step != nil {
		step = s.value(loop.Step, from)
	}
	stride, constant := step.Number()
	if loop.Kind != ir.Counted && loop.Kind != ir.Concurrent || !constant || max(stride, -stride) != 1 {
		return nil
	}
	s.loops, from.span = s.loops[:position], loop.Var.Span
	if greatest != (stride > 0) {
		return s.extreme(loop.From, greatest, from)
	}
	if loop.Exclusive {
		return s.extreme(loop.To, greatest, from).Minus(step)
	}
	return s.extreme(loop.To, greatest, from)
}
