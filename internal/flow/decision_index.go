package flow

// decisionIndex finds a decision by its content. Most are the first to lead to their newer arm,
// and are listed under that: a long chain of branches makes millions, too many to hash quickly.
type decisionIndex struct {
	firstAbove []Cond // by Cond
	others     []Cond // a hash table, with Never in its free slots
	otherCount int
}

func (x *decisionIndex) discard() {
	condRoom.giveBack(x.firstAbove)
	condRoom.giveBack(x.others)
}

// enter returns the number of a decision among all. That of a new one is the next free number.
func (x *decisionIndex) enter(all []decision, wanted decision) Cond {
	slot := &x.firstAbove[max(wanted.no, wanted.yes)]
	if *slot != Never && !all[*slot].isLike(wanted) {
		if 2*x.otherCount >= len(x.others) {
			x.grow(all)
		}
		if slot = x.otherSlot(all, wanted); *slot == Never {
			x.otherCount++
		}
	}
	if *slot != Never {
		return *slot
	}
	next := Cond(len(x.firstAbove))
	*slot = next
	x.firstAbove = condRoom.add(x.firstAbove, Never)
	return next
}

// catchUp lists the decisions of a Logic that has no index yet.
func (x *decisionIndex) catchUp(all []decision) {
	x.firstAbove = append(condRoom.take(len(all)), Never, Never)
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
	size := max(64, 4*len(x.others))
	condRoom.giveBack(x.others)
	x.others = condRoom.take(size)[:size]
	clear(x.others)
	for cond := Always + 1; int(cond) < len(x.firstAbove); cond++ {
		if d := all[cond]; x.firstAbove[max(d.no, d.yes)] != cond {
			*x.otherSlot(all, d) = cond
		}
	}
}
