package cpp

import "offlint/internal/ir"

// region is the outline of a file, namespace or class, from which its declarations are loaded.
type region struct {
	scope      *ir.Scope
	outer      *region
	templates  extent // the template heads of a class
	entries    []entry
	incomplete bool
}

// entry is a symbol that the scan made, or the text of a declaration or pragma.
type entry struct {
	name      string
	symbol    ir.Symbol
	text      extent
	record    *ir.Record // the one that the text defines
	inherited ir.Attributes
}

// section is a stretch of a region. Unnamed namespaces and unnamed unions are
// sections of the region around them, and pass attributes on to their variables.
type section struct {
	*region
	inherited ir.Attributes
}

func (f *file) newRegion(scope *ir.Scope, outer *region) *region {
	g := &region{scope: scope, outer: outer}
	scope.Load = func(into *ir.Declarations) { g.load(f, into) }
	return g
}

func (g *region) add(name string, symbol ir.Symbol) {
	g.entries = append(g.entries, entry{name: name, symbol: symbol})
}

// namespace returns the innermost region that is not a class, or the outermost one of a local class.
func (g *region) namespace() *region {
	for g.scope.Kind == ir.RecordScope && g.outer != nil {
		g = g.outer
	}
	return g
}

func (g *region) load(f *file, into *ir.Declarations) {
	into.Incomplete = g.incomplete
	r := f.read(g.templates, place{scope: g.scope, into: into})
	defer r.close()
	lists, _ := r.templateHeads(1)
	for _, open := range lists {
		r.templateParameters(open)
	}
	for _, e := range g.entries {
		if e.symbol != nil {
			into.Add(e.name, e.symbol)
			continue
		}
		r.relex(e.text)
		r.outlined = e.record
		if r.kind(1) == tPragma {
			r.pragma(1)
		} else if reason := r.attempt(func() { r.declaration(r.all(), e.inherited) }); reason != "" {
			r.gap(r.all(), reason)
		}
	}
	g.entries = nil
}

// definedRecord returns the record that specifiers define. One in a body is outlined now.
func (r *reader) definedRecord(s specifiers) *ir.Record {
	if record := r.outlined; record != nil {
		r.outlined = nil
		return record
	}
	r.declarations()
	o := outliner{reader: r, types: map[string]bool{}}
	record := o.record(s.from, s, section{})
	if !s.name.empty() {
		r.declare(record.Name, record)
	}
	if o.isPastLimit() {
		r.fail(reasonDeclarations)
	}
	if len(o.gaps) > 0 {
		r.fail(o.gaps[0].Reason)
	}
	return record
}
