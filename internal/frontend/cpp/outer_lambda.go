package cpp

import (
	"offlint/internal/ir"
	"offlint/internal/source"
)

// namedLambdaHead reads "name = [...](...)" as the head of a function.
func (r *reader) namedLambdaHead(name int) (head, bool) {
	if r.kind(name) != tName || r.kind(name+1) != tAssign || r.kind(name+2) != tLBracket {
		return head{}, false
	}
	h, _ := r.lambdaHead(name + 2)
	h.result, h.name = run{name, name}, one(name)
	return h, h.params != 0
}

// defineLambda takes "auto name = [](...) {...};" outside a function for a function, and returns its end; 0 if it is none.
func (o *outliner) defineLambda(start int, s specifiers, at section) int {
	h, isLambda := o.namedLambdaHead(s.to)
	if !isLambda || !o.isAuto(s) || o.kind(h.end) != tLBrace || o.kind(o.skip(h.end)) != tSemicolon {
		return 0
	}
	o.define(run{start, o.skip(h.end)}, s, h, at)
	return o.skip(h.end)
}

// noteUnreadLambdas makes a gap of each other lambda with offload code in a declaration outside a function.
func (o *outliner) noteUnreadLambdas(in run) {
	for open := in.from; open < in.to; open++ {
		if o.kind(open) != tLBracket || !o.isAny(open-1, tAssign, tComma, tLParen, tLBrace) {
			continue
		}
		if h, isLambda := o.lambdaHead(open); isLambda {
			if o.signsIn(o.inside(h.end)).marks.Has(ir.MarkOffload &^ ir.MarkSYCL) {
				o.gaps = append(o.gaps, source.Gap{Span: o.span(run{open, o.skip(h.end)}), Reason: reasonOuterLambda})
			}
			open = o.skip(h.end) - 1
		}
	}
}

func (o *outliner) isAuto(s specifiers) bool {
	for i := s.from; i < s.to; i++ {
		if o.is(i, "auto") {
			return true
		}
	}
	return false
}
