package flow

// decisionIndex finds a decision by its content. Each is listed under the newest decision that it builds on: an arm, or the
// one that brought its test in. Most are the first there, and a long chain of branches makes millions, too many to hash quickly.
type decisionIndex struct {
	firstAbove []Cond // two for each Cond: where the newer arm is yes, and where it is no
	births     []Cond // by test: its first decision
	others     []Cond // a hash table, with Never in its free slots
	otherCount int
}

func (x *decisionIndex) discard() {
	condRoom.giveBack(x.firstAbove)
	condRoom.giveBack(x.births)
	condRoom.giveBack(x.others)
}

// enter returns the number of a decision among all. That of a new one is the next free number.
func (x *decisionIndex) enter(all []decision, wanted decision) Cond {
	next := Cond(len(x.firstAbove) / 2)
	if int(wanted.test) < len(x.births) {
		slot := x.slotOf(all, wanted)
		if *slot != Never {
			return *slot
		}
		*slot = next
	}
	for int(wanted.test) >= len(x.births) {
		x.births = condRoom.add(x.births, next)
	}
	x.firstAbove = condRoom.add(condRoom.add(x.firstAbove, Never), Never)
	return next
}

// slotOf returns where a decision is listed, or the free slot for it.
func (x *decisionIndex) slotOf(all []decision, wanted decision) *Cond {
	if birth := &x.births[wanted.test]; max(wanted.no, wanted.yes) <= Always && all[*birth].isLike(wanted) {
		return birth
	}
	slot := x.firstSlot(wanted)
	if *slot == Never || all[*slot].isLike(wanted) {
		return slot
	}
	if 2*x.otherCount >= len(x.others) {
		x.grow(all)
	}
	if slot = x.otherSlot(all, wanted); *slot == Never {
		x.otherCount++
	}
	return slot
}

func (x *decisionIndex) firstSlot(d decision) *Cond {
	index := 2 * max(d.no, d.yes, x.births[d.test])
	if d.no > d.yes {
		index++
	}
	return &x.firstAbove[index]
}

// catchUp lists the decisions of a Logic that has no index yet.
func (x *decisionIndex) catchUp(all []decision) {
	x.firstAbove = append(condRoom.take(2*len(all)), Never, Never, Never, Never)
	for _, d := range all[len(constants):] {
		x.enter(all, d)
	}
}

func (d decision) isLike(other decision) bool {
	return d.test == other.test && d.no == other.no && d.yes == other.yes
}

func (x *decisionIndex) otherSlot(all []decision, wanted decision) *Cond {
	for index := mix(Cond(wanted.test), wanted.no, wanted.yes); ; index++ {
		if slot := &x.others[int(index)&(len(x.others)-1)]; *slot == Never || all[*slot].isLike(wanted) {
			return slot
		}
	}
}

func (x *decisionIndex) grow(all []decision) {
	old, size := x.others, max(64, 4*len(x.others))
	x.others = condRoom.take(size)[:size]
	clear(x.others)
	for _, cond := range old {
		if cond != Never {
			*x.otherSlot(all, all[cond]) = cond
		}
	}
	condRoom.giveBack(old)
}
