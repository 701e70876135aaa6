package flow

import (
	"math/bits"
	"sync"
)

// room keeps spare arrays by size, each a power of two. Most routines need small tables and a few
// need huge ones, so a table that was simply handed on would soon be huge in every hand.
type room[T decision | Cond] [bits.UintSize]sync.Pool

var (
	decisionRoom room[decision]
	condRoom     room[Cond]
)

// What waits to be reused counts as alive in each collection, so the largest arrays are not kept.
const leastRoomBits, mostRoomBits = 6, 20

// take returns an empty list with room for some items. The room is not cleared.
func (r *room[T]) take(count int) []T {
	class := max(leastRoomBits, bits.Len(uint(count-1)))
	if spare, found := r[class].Get().(*[]T); found {
		return *spare
	}
	return make([]T, 0, 1<<class)
}

// giveBack ends the use of a list.
func (r *room[T]) giveBack(list []T) {
	if cap(list) >= 1<<leastRoomBits && cap(list) <= 1<<mostRoomBits {
		r[bits.Len(uint(cap(list)))-1].Put(new(list[:0]))
	}
}

// add is append for a list whose old array nothing else refers to.
func (r *room[T]) add(list []T, item T) []T {
	if len(list) == cap(list) {
		list = r.grown(list)
	}
	return append(list, item)
}

func (r *room[T]) grown(list []T) []T {
	defer r.giveBack(list)
	return append(r.take(len(list)+1), list...)
}
