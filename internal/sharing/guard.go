package sharing

import (
	"cmp"
	"slices"

	"offlint/internal/ir"
)

// test is what one outcome of a condition says about who gets there.
type test struct {
	picks   axes // only one iteration or thread along these may pass
	selects axes // some pass by an equality, as in a colouring
	// alone holds the picks that owe nothing to another axis, unlike those of i == j.
	alone axes
	// A thread's quotient and its remainder, such as its warp and its lane, pick it together.
	byQuotient, byRemainder axes
	// few is set where only so many of the first threads pass.
	few int64
	// mayFitGroup says that the test compares a thread's number in its group with a size
	// that is known only at run time. A group that is made to that size passes it as one.
	mayFitGroup bool
	// over and under hold a value that is compared with others which vary.
	over, under bracket
}

// bracket is one side of a test that a value lies between two others, as in the search for its interval of a table.
type bracket struct {
	value signature
	along axes // where the other side varies, and the value does not
}

func bracketOf(steady, other value) bracket {
	if along := other.variation().surely &^ steady.variation().may(); along != 0 {
		return bracket{signature(0).of(steady.polynomial), along}
	}
	return bracket{}
}

func (b bracket) closedBy(o bracket) axes {
	if b.value != o.value {
		return 0
	}
	return b.along & o.along
}

func (t test) and(o test) test {
	if t.few == 0 || o.few != 0 && o.few < t.few {
		t.few = o.few
	}
	t.alone, t.byQuotient, t.byRemainder = t.alone|o.alone, t.byQuotient|o.byQuotient, t.byRemainder|o.byRemainder
	t.picks |= o.picks | t.byQuotient&t.byRemainder | t.over.closedBy(o.under) | t.under.closedBy(o.over)
	t.selects, t.mayFitGroup = t.selects|o.selects, t.mayFitGroup || o.mayFitGroup
	t.over, t.under = cmp.Or(t.over, o.over), cmp.Or(t.under, o.under)
	return t
}

func (t test) or(o test) test {
	return test{picks: t.picks & o.picks, alone: t.alone & o.alone, selects: t.selects | o.selects}
}

// guard is a condition that code depends on.
type guard struct {
	test
	opposite  test
	outer     *guard
	condition ir.Expr
	outcome   bool
	of        variation
	frame     *frame
	// exit is the return, break or continue that the condition leads to, for code after it.
	exit ir.Stmt
}

func outcomeOf(v value, outcome bool) test {
	if a := v.asAtom(); a != nil && a.test != nil {
		return a.test[bit(outcome)]
	}
	of := v.variation()
	if outcome {
		// A flag of unknown origin may be true in one thread only.
		return test{picks: of.exact &^ of.surely, selects: of.remainder}
	}
	return equality(of)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func equality(of variation) test {
	return test{picks: of.exact, alone: of.exact, selects: of.may(), byQuotient: of.quotient, byRemainder: of.remainder}
}

func (w *walker) condition(of variation, ifFalse, ifTrue test) value {
	of, chosen := of.folded()
	of.binned = chosen
	a := w.newAtom(of)
	a.test = w.testPile.New()
	a.test[0], a.test[1] = ifFalse, ifTrue
	return value{polynomial: a.alone()}
}

func (w *walker) compare(op ir.Op, x, y value) value {
	difference := x.minus(y.polynomial)
	of := difference.variation()
	if (op == ir.Less || op == ir.LessEqual) && w.isSettledByGroup(op, difference) {
		return w.condition(variation{}, test{}, test{})
	}
	equal := equality(of)
	if x.variation().exact&^inSequence != 0 && y.variation().exact&^inSequence != 0 {
		equal.alone = 0
	}
	switch op {
	case ir.Equal:
		return w.condition(of, test{selects: of.remainder}, equal)
	case ir.NotEqual:
		return w.condition(of, equal, test{selects: of.remainder})
	case ir.Less:
		return w.condition(of, w.below(y, x, 1), w.below(x, y, 0))
	case ir.LessEqual:
		return w.condition(of, w.below(y, x, 0), w.below(x, y, 1))
	case ir.Greater:
		return w.compare(ir.Less, y, x)
	}
	return w.compare(ir.LessEqual, y, x)
}

// isSettledByGroup reports whether a comparison only asks if a thread's number is within its group.
func (w *walker) isSettledByGroup(op ir.Op, difference polynomial) bool {
	if w.grid == nil {
		return false
	}
	// Fortran counts from one, and so writes <= where C writes <.
	first := constant(int64(bit(w.frame.fortran)))
	past := w.grid.thread[0].alone().plus(1, first).minus(w.grid.size[0].alone())
	if (op == ir.Less) == w.frame.fortran {
		past = polynomial(nil).minus(past) // the opposite test, with its sides swapped
	}
	return slices.Equal(difference, past)
}

// below returns what follows from x < y + slack.
func (w *walker) below(x, y value, slack int64) test {
	limit, isConstant := y.asConstant()
	of := x.variation()
	if edge := edgeOf(x.minus(y.polynomial), slack); edge != 0 {
		return test{picks: edge, alone: edge}
	}
	if !isConstant || of.exact == 0 {
		local := of.surely&threadAxes != 0 && of.surely&groupAxes == 0
		return test{selects: of.remainder, mayFitGroup: w.grid != nil && local && !isConstant && y.variation().surely == 0,
			over: bracketOf(y, x), under: bracketOf(x, y)}
	}
	// Fortran counts from one.
	if few := limit + slack - int64(bit(w.frame.fortran)); few > 1 {
		return test{few: few}
	}
	return test{picks: of.exact & of.surely}
}

// edgeOf returns the axis of a loop of which only the first or the last iteration has difference < slack.
func edgeOf(difference polynomial, slack int64) axes {
	counters := countersOf(difference)
	if len(counters) != 1 || !counters[0].index.bounded || counters[0].index.axis == nil {
		return 0
	}
	counter, end := counters[0], counters[0].index.low
	if slope, _ := difference.slope(counter).asConstant(); slope < 0 {
		end = counter.index.high
	}
	atEnd, fits := difference.with(counter, end)
	if least, known := atEnd.asConstant(); fits && known && slack-least <= 1 {
		return counter.index.axis.bit
	}
	return 0
}

func (w *walker) logical(op ir.Op, x, y value) value {
	of := x.variation().or(y.variation())
	if op == ir.And {
		return w.condition(of, outcomeOf(x, false).or(outcomeOf(y, false)), outcomeOf(x, true).and(outcomeOf(y, true)))
	}
	return w.condition(of, outcomeOf(x, false).and(outcomeOf(y, false)), outcomeOf(x, true).or(outcomeOf(y, true)))
}

// under walks code that runs where a condition has an outcome.
func (w *walker) under(condition ir.Expr, v value, outcome bool, code func()) {
	outer := w.guard
	w.guard = w.guardPile.New()
	*w.guard = guard{
		test: outcomeOf(v, outcome), opposite: outcomeOf(v, !outcome),
		outer: outer, condition: condition, outcome: outcome, of: v.variation(), frame: w.frame,
	}
	if w.grid == nil {
		// It cannot pick among the iterations of a loop that has yet to start.
		var started axes
		for axis := w.axis; axis != nil; axis = axis.outer {
			started |= axis.bit
		}
		w.guard.picks &= started
		w.guard.opposite.picks &= started
	}
	code()
	w.guard = outer
}

// leave notes a way out of the code that began under a guard.
func (w *walker) leave(exit ir.Stmt, from *guard) {
	passed := guard{outer: w.exits, exit: exit, frame: w.frame}
	for g := w.guard; g != from && g != nil; g = g.outer {
		if passed.condition == nil || g.of.surely != 0 {
			passed.condition = g.condition
		}
		passed.test, passed.of = passed.and(g.opposite), passed.of.or(g.of)
	}
	if passed.condition != nil {
		w.exits = w.guardPile.New()
		*w.exits = passed
	}
}

// guards yields all the conditions that code depends on, the innermost first.
func (c *context) guards(yield func(*guard) bool) {
	for _, g := range [...]*guard{c.guard, c.exits} {
		for ; g != nil; g = g.outer {
			if !yield(g) {
				return
			}
		}
	}
}

func (c *context) passed() (all test) {
	for g := range c.guards {
		all = all.and(g.test)
	}
	return all
}

// conditional returns how the conditions vary.
func (c *context) conditional() (of variation) {
	for g := range c.guards {
		of = of.or(g.of)
	}
	return of
}

// excludes reports whether two pieces of code are on different sides of one branch.
func (c *context) excludes(other *context) bool {
	for g := c.guard; g != nil; g = g.outer {
		for h := other.guard; h != nil; h = h.outer {
			if g.outcome != h.outcome && ir.Same(g.condition, h.condition) {
				return true
			}
		}
	}
	return false
}

// isUnder reports whether code runs only where a guard's condition has its outcome.
func (c *context) isUnder(outer *guard) bool {
	for g := c.guard; g != nil; g = g.outer {
		if g.outcome == outer.outcome && ir.Same(g.condition, outer.condition) {
			return true
		}
	}
	return false
}

// extreme recognises "if (x > s) s = x".
func (g *guard) extreme(x *ir.Assign) Operator {
	if g == nil {
		return NoOperator
	}
	if _, isLiteral := x.Value.(*ir.Literal); isLiteral {
		return NoOperator
	}
	return extreme(g.condition, g.outcome, x.Target)
}
