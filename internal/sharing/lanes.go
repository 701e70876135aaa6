package sharing

import (
	"slices"

	"offlint/internal/ir"
)

// findLaneRace finds an element that two gang loops of one region both reach, from different gangs.
// Nothing makes a gang wait for the others at the end of such a loop.
func (w *walker) findLaneRace(accesses []*Access) {
	if w.region == nil || w.region.Traits.Has(ir.CompilerDecides) {
		return
	}
	for at, second := range accesses {
		if at > 0 && w.readsUnfinished(accesses[at-1], second) {
			w.GroupRaces = append(w.GroupRaces, GroupRace{Model: w.model, First: accesses[at-1], Second: second, Axis: accesses[at-1].lane})
			return
		}
		for _, first := range accesses[:at] {
			if w.collide(first, second) {
				w.GroupRaces = append(w.GroupRaces, GroupRace{Model: w.model, First: first, Second: second, Axis: first.lane, Other: second.lane})
				return
			}
		}
	}
}

// readsUnfinished reports whether a region reads the result of a gang reduction, which is complete only at its end.
func (w *walker) readsUnfinished(total, next *Access) bool {
	return w.model == OpenACC && total.Clause != nil && total.lane != nil && total.axis.Loop == nil && !next.Write && !next.excludes(&total.context)
}

func (w *walker) collide(first, second *Access) bool {
	sharedOut := func(x *Access) bool { return x.Write && x.lane != nil }
	switch {
	case !sharedOut(first) && !sharedOut(second) || first.home > 0 || second.home > 0 || first.atomic && second.atomic:
		return false
	case first.lane != nil && second.lane != nil && first.lane.Directive == second.lane.Directive:
		return false
	case first.isWhole() && w.compilerPrivatises(first, first.axis) || first.excludes(&second.context):
		return false
	case len(first.subscripts) != len(second.subscripts):
		return false
	}
	for _, x := range [...]*Access{first, second} {
		of := x.conditional()
		if x.blind || x.reshaped || x.Clause != nil || x.passed().picks != 0 || of.may()&^of.data&^inSequence != 0 || !axesOf(x)[0].Groups {
			return false
		}
	}
	return overlap(first, second) && !sameGang(first, second)
}

// sameGang reports whether both loops deal the elements out alike, so that compilers give each to one gang.
func sameGang(x, y *Access) bool {
	ours, theirs := gangAxes(x), gangAxes(y)
	if len(ours) != len(theirs) || len(ours) == 0 {
		return false
	}
	for i, subscript := range y.subscripts {
		for j, axis := range theirs {
			if axis.index == nil || ours[j].index == nil || !ir.Same(axis.Loop.Step, ours[j].Loop.Step) {
				return false
			}
			subscript, _ = subscript.with(axis.index, ours[j].index.alone().plus(1, axis.index.index.low).minus(ours[j].index.index.low))
		}
		for _, axis := range ours {
			if !slices.Equal(subscript.slope(axis.index), x.subscripts[i].slope(axis.index)) {
				return false
			}
			if rest := subscript.minus(x.subscripts[i]); len(subscript.slope(axis.index)) > 0 && len(rest) > 0 && rest.variation().may() == 0 && len(countersOf(subscript)) == 1 {
				return false
			}
		}
	}
	return true
}

func gangAxes(x *Access) []*Axis {
	return slices.DeleteFunc(axesOf(x), func(axis *Axis) bool { return !axis.Groups || axis.Loop == nil })
}

// overlap reports whether two accesses have elements in common, for all but the smallest sizes.
func overlap(x, y *Access) bool {
	for i := range x.subscripts {
		low, high, known := extent(x, i)
		otherLow, otherHigh, otherKnown := extent(y, i)
		if !known || !otherKnown {
			return false
		}
		wide, otherWide := !slices.Equal(low, high), !slices.Equal(otherLow, otherHigh)
		// In a range of unknown length, whatever is a few steps from one end is inside it.
		reaches := func(from, to, fromEnd, toStart polynomial, fromWide, toWide bool) bool {
			if gap, isConstant := to.minus(from).asConstant(); isConstant {
				return gap >= 0
			}
			_, sameStart := toStart.minus(from).asConstant()
			_, sameEnd := to.minus(fromEnd).asConstant()
			return toWide && sameStart || fromWide && sameEnd
		}
		if !reaches(low, otherHigh, high, otherLow, wide, otherWide) || !reaches(otherLow, high, otherHigh, low, otherWide, wide) {
			return false
		}
	}
	return true
}

// extent returns the least and the greatest value of a subscript, if it takes those between them too.
func extent(x *Access, dimension int) (low, high polynomial, known bool) {
	subscript := x.subscripts[dimension]
	low, high = subscript, subscript
	dense, moves := false, false
	for a := range subscript.atoms {
		if a.index == nil && a.may() != 0 {
			return nil, nil, false
		}
	}
	for _, counter := range countersOf(subscript) {
		if x.lane == nil || counter.index.depth < gangAxes(x)[0].index.index.depth {
			continue // a loop around both, or one that every gang runs
		}
		slope, from, to := subscript.slope(counter), counter.index.low, counter.index.high
		if !counter.index.bounded || from.variation().or(to.variation()).may() != 0 {
			return nil, nil, false
		}
		if slope[0].times < 0 {
			from, to = to, from
		}
		stride, isConstant := slope.asConstant()
		dense, moves = dense || isConstant && magnitude(stride) == 1, true
		var fits, alsoFits bool
		low, fits = low.with(counter, from)
		if high, alsoFits = high.with(counter, to); !fits || !alsoFits {
			return nil, nil, false
		}
	}
	return low, high, dense || !moves
}
