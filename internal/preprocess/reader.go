package preprocess

import (
	"cmp"
	"slices"

	"offlint/internal/source"
)

type binding struct {
	symbol symbol
	value  *macro
}

// reading is the result of one pass, with all that it depends on. Wherever
// the consulted macros have the same values, it stands in for a new pass.
type reading struct {
	file       *entry
	pasted     bool
	output     *internedOutput
	consulted  []binding // as they were on entry, also by included files
	effects    []binding
	taken      []int32 // the file's branches, ascending
	children   []*reading
	needs      []*entry // the files that it includes, even if their guards kept them out
	precedents precedents
	cost       int
	height     int  // of its tree of includes
	cut        bool // a limit struck that depends on the includers too

	visit, checked int // stamps of walks
	stale          bool
}

type slot struct {
	value   *macro
	level   int32 // of the pass that wrote it; 0 if the configuration's value holds
	notedBy int32 // the last pass that listed it as consulted
}

type overwritten struct {
	symbol symbol
	slot   slot
}

// reader is one goroutine's table of macros, laid over a configuration's.
type reader struct {
	project       *project
	base          []*macro
	slots         []slot
	undo          []overwritten
	level         int32
	passes        int32
	spent         int
	room          *room          // for each use of a macro
	conditionRoom *room          // for each #if, which may stand among a macro's arguments
	texts         []*source.Text // by level, for the passes to write in
}

func (r *reader) lendText() *source.Text {
	for int(r.level) >= len(r.texts) {
		r.texts = append(r.texts, new(source.Text))
	}
	r.texts[r.level].Reset()
	return r.texts[r.level]
}

// readRoot reads a file as a compiler's input. presets override base.
func (r *reader) readRoot(file *entry, base []*macro, presets ...[]binding) *reading {
	r.base, r.level, r.spent = base, 1, 0
	for _, bindings := range presets {
		for _, b := range bindings {
			r.set(b.symbol, b.value)
		}
	}
	result := r.read(file, false, nil)
	r.rollBack(0)
	return result
}

func (r *reader) peek(name symbol) *macro {
	if s := &r.slots[name]; s.level > 0 {
		return s.value
	}
	return r.base[name]
}

func (r *reader) set(name symbol, value *macro) {
	s := &r.slots[name]
	if s.level != r.level {
		r.undo = append(r.undo, overwritten{name, *s})
	}
	s.value, s.level = value, r.level
}

func (r *reader) rollBack(size int) {
	for _, old := range slices.Backward(r.undo[size:]) {
		r.slots[old.symbol] = old.slot
	}
	r.undo = r.undo[:size]
}

func (r *reader) fits(cached *reading, pasted, isRoot bool) bool {
	withinLimits := !cached.cut && r.spent+cached.cost <= maxIncludedBytes && int(r.level)+cached.height < maxIncludeDepth
	if cached.pasted != pasted || !withinLimits && (!isRoot || !cached.cut) {
		return false
	}
	for _, b := range cached.consulted {
		if !sameMacro(r.peek(b.symbol), b.value) {
			return false
		}
	}
	return true
}

// read returns a file's reading under the present macros, and leaves those as they were.
func (r *reader) read(file *entry, pasted bool, includer *pass) *reading {
	earlier := file.cachedReadings()
	for _, cached := range earlier {
		if r.fits(cached, pasted, includer == nil) {
			return cached
		}
	}
	result := &reading{file: file, pasted: pasted}
	undone, spent := len(r.undo), r.spent
	r.level++
	r.passes++
	p := pass{reader: r, file: file, reading: result, serial: r.passes}
	if len(earlier) > 0 {
		p.first, p.ahead = earlier[0], earlier[0].precedents.uses
	}

	state, open := p.value(file.symbol), &macro{kind: openHeader, nesting: 1}
	isNested := state != nil && state.kind == openHeader
	if isNested {
		open.nesting += state.nesting
	}
	r.set(file.symbol, open)
	result.output = p.run()
	if !isNested {
		state = &macro{kind: doneHeader}
		if !pasted {
			state.header = result.output.Output
		}
	}
	r.set(file.symbol, state)

	result.effects = make([]binding, 0, len(r.undo)-undone)
	for _, written := range r.undo[undone:] {
		result.effects = append(result.effects, binding{written.symbol, r.slots[written.symbol].value})
	}
	r.rollBack(undone)
	r.level, r.spent = r.level-1, spent
	slices.SortFunc(result.consulted, func(a, b binding) int { return cmp.Compare(a.symbol, b.symbol) })
	result.consulted = slices.CompactFunc(result.consulted, func(a, b binding) bool { return a.symbol == b.symbol })
	if !result.cut || includer == nil {
		file.cache(result)
	}
	return result
}

// value returns a macro, and notes that the reading depends on it if it came from outside.
func (p *pass) value(name symbol) *macro {
	found := p.peek(name)
	if s := &p.slots[name]; s.level < p.level && s.notedBy != p.serial {
		s.notedBy = p.serial
		p.reading.consulted = append(p.reading.consulted, binding{name, found})
	}
	return found
}

func (p *pass) lookUp(name []byte) *macro {
	number, known := p.project.symbols.find(name)
	if !known {
		return nil
	}
	found := p.value(number)
	if p.noting {
		p.noteAsked(binding{number, found})
	}
	return found
}

func (p *pass) spend(cost int) {
	p.spent += cost
	p.reading.cost += cost
}

// replay makes an included file's dependencies and definitions those of the includer.
func (p *pass) replay(included *reading) {
	for _, b := range included.consulted {
		p.value(b.symbol)
	}
	for _, b := range included.effects {
		p.set(b.symbol, b.value)
	}
	p.spend(included.cost)
	own := p.reading
	own.children = append(own.children, included)
	own.height = max(own.height, included.height+1)
	own.cut = own.cut || included.cut
}
