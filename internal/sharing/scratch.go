package sharing

import (
	"sync"

	"offlint/internal/ir"
	"offlint/internal/lists"
	"offlint/internal/lookup"
)

// scratch is the room of one walker. It goes to the next unless a fact may refer to it.
type scratch struct {
	variables lookup.ByPointer[ir.Variable, variable]
	values    lookup.ByPointer[ir.Variable, assigned]
	initials  lookup.ByPointer[ir.Variable, value]
	interned  lookup.ByNumber[signature, *atom]
	changes   []change

	atomPile  lists.Pile[atom]
	testPile  lists.Pile[[2]test]
	guardPile lists.Pile[guard]
	placePile lists.Pile[place]
}

// assigned is what the walk has left in a variable, if it is known.
type assigned struct {
	value
	known bool
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// finish ends a walker's work.
func (w *walker) finish() {
	if w.count()+len(w.Losses) == w.factsBefore {
		lookup.Clear(&w.variables, &w.values, &w.initials, &w.interned, &w.atomPile, &w.testPile, &w.guardPile, &w.placePile)
		clear(w.changes)
		w.changes = w.changes[:0]
		scratches.Put(w.scratch)
	}
	w.scratch = nil
}

func (w *walker) newPlace(p place) *place {
	kept := w.placePile.New()
	*kept = p
	return kept
}
