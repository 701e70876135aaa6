package flow

import (
	"sync"

	"offlint/internal/ir"
	"offlint/internal/lists"
)

// maxReusedEntries keeps one long routine from making each later one clear a large table.
const maxReusedEntries = 1 << 10

// emptied returns an empty map, which is the given one if that is worth clearing.
func emptied[K comparable, V comparable](table map[K]V) map[K]V {
	if table == nil || len(table) > maxReusedEntries {
		return map[K]V{}
	}
	clear(table)
	return table
}

// scratch holds the tables that an evaluator needs only while it runs. Growing them anew for each routine costs more than filling them.
type scratch struct {
	numbers    map[int64]*Value
	words      map[wordKey]*Value
	operations map[operationKey]*Value
	outcomes   map[*Value]Cond
	// equalities holds, for each value, the condition that it equals some constant that it was compared with.
	equalities map[*Value]Cond
	variables  map[*ir.Variable]*Object
	// These are of the replays that have ended.
	shortTranslations, longTranslations []translation
}

// translation is what one replay has said in the caller's terms so far.
type translation struct {
	translated map[*Value]*Value
	objects    map[*Object]*Value
	conds      map[Cond]Cond
	works      map[*Event]*Event
}

var scratches = sync.Pool{New: func() any { return new(scratch).empty() }}

func (s *scratch) empty() *scratch {
	s.numbers, s.words, s.operations = emptied(s.numbers), emptied(s.words), emptied(s.operations)
	s.outcomes, s.equalities, s.variables = emptied(s.outcomes), emptied(s.equalities), emptied(s.variables)
	s.numbers[0], s.numbers[1] = zero, one
	return s
}

// release ends an evaluator's work.
func (v *values) release() {
	scratches.Put(v.empty())
	v.scratch = nil
}

func (s *scratch) newTranslation(summary *Summary) translation {
	spare := s.spareFor(summary)
	if len(*spare) == 0 {
		return translation{}.emptied()
	}
	reused := lists.Last(*spare)
	*spare = (*spare)[:len(*spare)-1]
	return reused
}

func (r *replayer) end() {
	spare := r.spareFor(r.summary)
	*spare = append(*spare, r.emptied())
}

// spareFor keeps the translations of short summaries apart, since they are many and a large table is slow to clear.
func (s *scratch) spareFor(summary *Summary) *[]translation {
	const short = 24
	if len(summary.events)+len(summary.stores) <= short {
		return &s.shortTranslations
	}
	return &s.longTranslations
}

func (t translation) emptied() translation {
	return translation{emptied(t.translated), emptied(t.objects), emptied(t.conds), emptied(t.works)}
}

// logicTables are the caches of a Logic that is being added to.
type logicTables struct {
	results  [256]result
	meetings [256]meeting
}

// What waits to be reused counts as alive in each collection, so the room of a very long routine is not kept.
const maxSpareEventBlocks = 128

var spareLogicTables = sync.Pool{New: func() any { return new(logicTables) }}

// borrowLogic returns a Logic whose storage goes to another once it is shrunk or discarded.
func borrowLogic() *Logic {
	tables := spareLogicTables.Get().(*logicTables)
	clear(tables.results[:])
	clear(tables.meetings[:])
	return &Logic{decisions: append(decisionRoom.take(len(constants)), constants[:]...), results: &tables.results, borrowed: tables}
}

// Shrink lets go of the tables that only speed up new conditions, in a Logic that is kept for reading.
func (l *Logic) Shrink() {
	kept := Logic{decisions: append([]decision(nil), l.decisions...), tests: l.tests}
	l.discard()
	*l = kept
}

func (l *Logic) discard() {
	if l.borrowed != nil {
		decisionRoom.giveBack(l.decisions)
		l.index.discard()
		spareLogicTables.Put(l.borrowed)
	}
	*l = Logic{}
}

// An eventBlock holds events of one trace. Whatever outlasts the trace, as a summary does, must have copies of its own.
type eventBlock [32]Event

var spareEvents = sync.Pool{New: func() any { return new(eventBlock) }}

func (e *evaluator) newEvent() *Event {
	if len(e.freeEvents) == 0 {
		block := spareEvents.Get().(*eventBlock)
		e.eventBlocks, e.freeEvents = append(e.eventBlocks, block), block[:]
	}
	event := &e.freeEvents[0]
	e.freeEvents = e.freeEvents[1:]
	return event
}

// Discard ends the use of a trace, of its conditions and of its events.
func (t *Trace) Discard() {
	t.discard()
	for _, block := range t.eventBlocks[:min(len(t.eventBlocks), maxSpareEventBlocks)] {
		clear(block[:])
		spareEvents.Put(block)
	}
	t.Events, t.eventBlocks = nil, nil
}
