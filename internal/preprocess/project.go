package preprocess

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"offlint/internal/ir"
	"offlint/internal/parallel"
	"offlint/internal/source"
)

// project is the files, who includes whom, and the names that may be macros.
type project struct {
	options Options
	paths   []string
	search  *headerSearch
	entries map[entryKey]*entry
	ordered []*entry
	symbols *symbolTable
	texts   textPool // for one Read
	stamp   int
}

func (p *project) newStamp() int {
	p.stamp++
	return p.stamp
}

// inParallel calls work for 0 to count-1, and tells it which goroutine it is on.
// If that panics, it calls failed for the same index, and goes on with the others.
func inParallel(count int, work func(worker, index int), failed func(worker, index int, err error)) {
	parallel.Each(count, workerCount(), func(worker, index int) {
		defer func() {
			if cause := recover(); cause != nil {
				failed(worker, index, fmt.Errorf("%v\n%s", cause, debug.Stack()))
			}
		}()
		work(worker, index)
	})
}

func workerCount() int { return runtime.GOMAXPROCS(0) }

// changes says what an update has made out of date.
type changes struct {
	plan     bool
	readings bool // all of them
}

// update brings the entries in line with the files, and drops the readings of those that changed.
func (p *project) update(sources []Source, files Files) changes {
	relaid := p.updateSearch(sources, files)
	d := discovery{project: p, stamp: p.newStamp(), sources: make(map[string]*source.File, len(sources))}
	d.changes = changes{plan: relaid, readings: relaid}
	d.discover(sources)

	previous := p.ordered
	for _, e := range previous {
		if e.seen != d.stamp && !e.retired {
			e.retired, d.plan = true, true
			delete(p.entries, e.key())
		}
	}
	p.ordered = d.reached
	if d.readings || slices.ContainsFunc(d.created, p.bringsNewName) {
		d.readings = true
		p.numberSymbols()
	}
	for _, e := range d.created {
		e.symbol = p.symbols.numbers[e.symbolName()]
	}
	for _, e := range p.ordered {
		e.readings = dropWhere(e.readings, func(r *reading) bool { return d.readings || r.isStale(d.stamp) })
	}
	return d.changes
}

// updateSearch starts the search for headers afresh if files have come or gone.
func (p *project) updateSearch(sources []Source, files Files) (relaid bool) {
	others := files.Paths()
	paths := make([]string, 0, len(sources)+len(others))
	for _, s := range sources {
		paths = append(paths, s.File.Path)
	}
	paths = append(paths, others...)
	relaid = p.search == nil || !slices.Equal(paths, p.paths)
	if !relaid {
		for path, file := range p.search.opened {
			if file != nil {
				p.search.opened[path] = files.Open(path)
				relaid = relaid || p.search.opened[path] == nil
			}
		}
	}
	if relaid {
		p.paths, p.search = paths, newHeaderSearch(p.options.IncludeDirs, paths)
		for _, e := range p.ordered {
			e.found = nil
		}
	}
	p.search.files = files
	return relaid
}

func (e *entry) symbolName() string { return fmt.Sprint(" ", e.language, e.Path) }

func (p *project) bringsNewName(e *entry) bool {
	isNew := func(name string) bool {
		_, known := p.symbols.numbers[name]
		return !known
	}
	return isNew(e.symbolName()) || slices.ContainsFunc(e.names, isNew)
}

func (p *project) numberSymbols() {
	p.symbols = &symbolTable{numbers: map[string]symbol{}}
	for _, name := range predefinedNames(p.options) {
		p.symbols.add(name)
	}
	for _, e := range p.ordered {
		for _, name := range e.names {
			p.symbols.add(name)
		}
		e.symbol = symbol(len(p.symbols.numbers))
		p.symbols.numbers[e.symbolName()] = e.symbol
	}
}

// discovery follows includes, in every branch, from the sources.
type discovery struct {
	*project
	changes
	stamp    int
	sources  map[string]*source.File
	reached  []*entry
	created  []*entry
	outlines sync.Map // from where C++ content lies in memory to a func() outline
}

func (d *discovery) discover(sources []Source) {
	var compiled, headers []entryKey
	for _, s := range sources {
		d.sources[s.File.Path] = s.File
		if !IsHeaderPath(s.File.Path) {
			compiled = append(compiled, entryKey{s.File.Path, s.Language})
		}
	}
	d.reach(compiled)
	for _, s := range sources {
		if !IsHeaderPath(s.File.Path) {
			continue
		}
		cpp, fortran := d.entries[entryKey{s.File.Path, ir.Cpp}], d.entries[entryKey{s.File.Path, ir.Fortran}]
		switch {
		case cpp != nil && cpp.seen == d.stamp, fortran != nil && fortran.seen == d.stamp:
		case cpp != nil && fortran == nil && cpp.File == s.File && !cpp.isIncluded:
			headers = append(headers, cpp.key())
		default:
			headers = append(headers, entryKey{s.File.Path, languageOfHeader(s)})
		}
	}
	firstLoose := len(d.reached)
	d.reach(headers)
	for i, e := range d.reached {
		e.isLoose = i >= firstLoose
	}
	slices.SortFunc(d.reached, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.language, b.language))
	})
	for _, e := range d.reached {
		e.isSource, e.isIncluded, e.isUnderRoot = d.sources[e.Path] != nil, false, false
	}
	for _, e := range d.reached {
		d.eachIncluded(e, func(target *entry) { target.isIncluded = target.isIncluded || target != e })
	}
	for _, e := range d.reached {
		if !e.isIncluded {
			d.markUnderRoot(e)
		}
	}
}

func (p *project) eachIncluded(e *entry, visit func(*entry)) {
	for _, key := range e.included {
		if target := p.entries[key]; target != nil {
			visit(target)
		}
	}
}

func (d *discovery) markUnderRoot(e *entry) {
	if !e.isUnderRoot {
		e.isUnderRoot = true
		d.eachIncluded(e, d.markUnderRoot)
	}
}

// reach outlines the files and all that they include, one level at a time.
func (d *discovery) reach(keys []entryKey) {
	for len(keys) > 0 {
		var level, pending []*entry
		for _, key := range keys {
			e := d.entryFor(key)
			if e == nil || e.seen == d.stamp {
				continue
			}
			e.seen = d.stamp
			if level = append(level, e); e.found == nil {
				pending = append(pending, e)
			}
		}
		inParallel(len(pending), func(_, i int) { d.prepare(pending[i]) }, func(_, i int, err error) { pending[i].abandon(err) })
		for _, e := range pending {
			d.plan = d.plan || e.signature != e.plannedAs
			e.plannedAs = e.signature
		}
		keys = nil
		for _, e := range level {
			keys = append(keys, e.included...)
		}
		d.reached = append(d.reached, level...)
	}
}

func (d *discovery) entryFor(key entryKey) *entry {
	file := d.sources[key.path]
	if file == nil {
		file = d.search.open(key.path)
	}
	old := d.entries[key]
	switch {
	case file == nil:
		return nil
	case old != nil && old.File == file:
		return old
	}
	e := &entry{outline: outline{File: file, language: key.language}}
	if old != nil {
		old.retired, e.plannedAs = true, old.plannedAs
	}
	d.entries[key], d.created = e, append(d.created, e)
	return e
}

// outline does the work once for C++ files that share their bytes.
func (d *discovery) outline(e *entry) {
	if e.language != ir.Cpp || len(e.Content) == 0 {
		e.build()
		return
	}
	type place struct {
		first *byte
		size  int
	}
	first := e.outline
	build, _ := d.outlines.LoadOrStore(place{&e.Content[0], len(e.Content)}, sync.OnceValue(func() outline {
		first.build()
		return first
	}))
	shared := build.(func() outline)()
	shared.File, shared.gaps = e.File, slices.Clone(shared.gaps)
	for i := range shared.gaps {
		shared.gaps[i].Span.File = e.File
	}
	e.outline = shared
}

func (d *discovery) prepare(e *entry) {
	if e.hasMarks == nil {
		d.outline(e)
		e.hasMarks = sync.OnceValue(e.findMarks)
	}
	e.found, e.included = map[headerName]string{}, nil
	for i := range e.directives {
		header := e.directives[i].header
		if _, done := e.found[header]; done || header.path == "" {
			continue
		}
		path := d.search.find(e.Path, header)
		if e.found[header] = path; path != "" {
			e.included = append(e.included, entryKey{path, e.language})
		}
	}
}
