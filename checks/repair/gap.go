package repair

import (
	"regexp"
	"slices"
	"strings"

	"offlint/fixes"
	"offlint/internal/ir"
	"offlint/internal/source"
)

// Gap is room for host code, just before or just after the statement of its stop.
type Gap struct {
	Stop
	After bool
}

// GapsBefore lists the gaps between two events that come just before the later one, outside the
// loops that hold only it: first in the last routine that they share, then in callees that have no other caller.
func GapsBefore(later, earlier []Stop) []Gap {
	if later == nil || earlier == nil {
		return nil
	}
	var gaps []Gap
	fork := Fork(later, earlier)
	for depth := fork; depth < len(later); depth++ {
		stop, other := later[depth], Place{}
		if depth == fork {
			other = earlier[fork].Place
		} else if CountCalls(stop.Survey, stop.Routine) != 1 {
			break
		}
		if block, isEnd := stop.Node().(*ir.Block); isEnd && len(block.Stmts) > 0 {
			if exits := Exits(stop, other); len(exits) == 1 {
				gaps = append(gaps, exits[0])
			}
		} else if statement, found := hoisted(stop, other); found && !statement.Holds(other) {
			gaps = append(gaps, Gap{Stop: statement})
		}
	}
	return gaps
}

// GapsAfter is GapsBefore for those that come just after the earlier event, in any callee.
func GapsAfter(earlier, later []Stop) []Gap {
	if later == nil || earlier == nil {
		return nil
	}
	var gaps []Gap
	fork := Fork(later, earlier)
	for depth := fork; depth < len(earlier); depth++ {
		var other Place
		if depth == fork {
			other = later[fork].Place
		}
		if statement, found := hoisted(earlier[depth], other); found && isPassed(statement.Node()) {
			gaps = append(gaps, Gap{statement, true})
		}
	}
	return gaps
}

// isPassed reports whether the statement after one runs whenever that one has.
func isPassed(statement ir.Syntax) bool {
	passed := true
	ir.Inspect(statement, func(node ir.Syntax) bool {
		_, returns := node.(*ir.Return)
		_, isLambda := node.(*ir.Lambda)
		passed = passed && !returns
		return !isLambda
	})
	return passed
}

// Exits lists the gaps at which control leaves a block once it has passed a place: before each later return, and at its end.
func Exits(block Stop, passed Place) []Gap {
	var gaps []Gap
	started := !block.Holds(passed)
	block.Walk(func(at Place) bool {
		started = started || at.Node() == passed.Node()
		if _, returns := at.Node().(*ir.Return); returns && started {
			gaps = append(gaps, Gap{Stop: Stop{at.Kept(), block.Via}})
		}
		_, isLambda := at.Node().(*ir.Lambda)
		return !isLambda
	})
	statements := block.Node().(*ir.Block).Stmts
	if len(statements) == 0 {
		return gaps
	}
	switch last := statements[len(statements)-1].(type) {
	case *ir.Return:
	case *ir.Jump:
		gaps = append(gaps, Gap{Stop: block.Child(last)})
	default:
		gaps = append(gaps, Gap{block.Child(last), true})
	}
	return gaps
}

// OwnStatement returns the innermost statement around a stop that has room before it.
func (s Stop) OwnStatement() (Stop, bool) {
	for ; len(s.Path) > 1; s = s.Outer() {
		if _, position := s.Siblings(); position >= 0 && !isElseIf(s.Place) {
			return s, true
		}
	}
	return s, false
}

func isElseIf(p Place) bool {
	inner, isIf := p.Node().(*ir.If)
	outer, inIf := p.Parent().Parent().Node().(*ir.If)
	return isIf && inIf && outer.Else == p.Parent().Node() && len(outer.Else.Stmts) == 1 && outer.Else.Span.Start >= inner.Span.Start-int32(len("else "))
}

// hoisted returns the statement of a stop, or the outermost loop, lambda or construct around it that does not hold another place.
func hoisted(stop Stop, other Place) (Stop, bool) {
	outermost := stop
	for at := stop; len(at.Path) > 1 && !at.Holds(other); at = at.Outer() {
		switch x := at.Node().(type) {
		case *ir.Lambda:
			if !isCall(at.Parent().Node()) {
				return stop, false // it runs somewhere else
			}
			outermost = at
		case *ir.Directive:
			if !x.Traits.Has(ir.DataRegion) {
				outermost = at
			}
		case *ir.If:
			if x.Masked {
				outermost = at
			}
		case *ir.Loop:
			outermost = at
		}
	}
	statement, found := outermost.OwnStatement()
	_, _, closed := Enclosing(statement.Place, func(node ir.Stmt) bool {
		directive, isDirective := node.(*ir.Directive)
		loop, isLoop := node.(*ir.Loop)
		return isDirective && directive.Traits.Has(ir.Compute|ir.Atomic|ir.Simd) || isLoop && loop.Kind == ir.Concurrent
	})
	return statement, found && !closed
}

// Point returns the empty span where the gap is.
func (g Gap) Point() source.Span {
	span := g.Extent()
	if g.After {
		span.Start = span.End
	}
	span.End = span.Start
	return span
}

// Word words a term of some other place for the gap. It returns "" if the term is out of scope or may have changed on the way.
func (g Gap) Word(term ir.Expr, written source.Span) string {
	if term == nil || g.Routine.Extent.Contains(written) && !g.Steady(term, g.Point().Through(written)) {
		return ""
	}
	return g.Write(term)
}

// Put adds lines in the gap.
func (g Gap) Put(b *fixes.Builder, lines ...string) {
	if g.After {
		b.InsertAfter(g.Unit(), g.Extent(), lines...)
	} else {
		b.InsertBefore(g.Unit(), g.Extent(), lines...)
	}
}

// Insert is Put for new lines. It reports false if the last one stands there already, and so is known not to help.
func (g Gap) Insert(b *fixes.Builder, lines ...string) bool {
	g.Put(b, lines...)
	statements, position := g.Siblings()
	if g.After {
		position++
	}
	wanted := squeezed(lines[len(lines)-1])
	for _, step := range [...]int{-1, 1} {
		for index := position + min(step, 0); index >= 0 && index < len(statements) && isOneLiner(statements[index]); index += step {
			if squeezed(statements[index].Pos().Text()) == wanted {
				return false
			}
			if _, isDirective := statements[index].(*ir.Directive); !isDirective {
				break
			}
		}
		if !g.After {
			break
		}
	}
	return true
}

func isOneLiner(statement ir.Stmt) bool {
	directive, isDirective := statement.(*ir.Directive)
	_, isEval := statement.(*ir.Eval)
	return isEval || isDirective && directive.Body == nil
}

var layout = regexp.MustCompile(`(?i)\s+|[\\&]|[!c*]\$(?:acc|omp)|#\s*pragma\s+(?:acc|omp)|;`)

// squeezed leaves out blanks, sentinels and continuation marks.
func squeezed(code string) string { return strings.ToLower(layout.ReplaceAllString(code, "")) }

// Directive words a directive of a family in the place's language.
func (p Place) Directive(family ir.Family, words ...string) string {
	sentinel := map[bool]string{true: "!$", false: "#pragma "}[p.IsFortran()] + map[ir.Family]string{ir.OpenACC: "acc", ir.OpenMP: "omp"}[family]
	return sentinel + " " + strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}
