package cpp

import (
	"slices"
	"sync"

	"offlint/internal/ir"
	"offlint/internal/lookup"
	"offlint/internal/source"
)

// reader turns one stretch of a file into IR. It belongs to one goroutine.
type reader struct {
	tokens
	file    *file
	origins source.Cursor
	place

	locals   lookup.Table[string, local]
	shadowed []shadowed
	// outlined is the record that the declaration at hand defines, if the scan has made it already.
	outlined *ir.Record
	failure  string // why the statement or declaration at hand cannot be read
	depth    int
	// troubled says that it has met a directive or a gap.
	troubled bool

	folds []fold // among the tokens, in a scan

	idlePhrases  []*phrase
	uses         []nameUse
	recentShapes *[1024]parsedShape // spare most phrases the lock of the parser's cache
}

// place says where declarations go.
type place struct {
	scope *ir.Scope
	into  *ir.Declarations // nil in a block that has no scope of its own yet
	block *ir.Block        // nil outside bodies
}

// local is what a name means in a body: a variable, a type, or something for link to find.
type local struct {
	variable *ir.Variable
	isType   bool
}

type shadowed struct {
	name string
	was  local
}

// extent is a range of bytes in the preprocessed text, which unlike tokens is kept.
type extent struct{ start, end int32 }

// idleReaders keeps readers for their buffers. No IR refers to tokens, phrases or locals.
var idleReaders = sync.Pool{New: func() any { return &reader{recentShapes: new([1024]parsedShape)} }}

// read returns a reader of some text, which the caller must close.
func (f *file) read(text extent, at place) *reader {
	r := idleReaders.Get().(*reader)
	r.file, r.text, r.origins, r.place = f, f.text.Bytes, f.text.Cursor(), at
	r.relex(text)
	return r
}

func (r *reader) close() {
	r.locals.Clear()
	clear(r.shadowed)
	*r = reader{tokens: tokens{list: r.list}, locals: r.locals, shadowed: r.shadowed[:0], idlePhrases: r.idlePhrases, uses: r.uses, recentShapes: r.recentShapes}
	idleReaders.Put(r)
}

func (r *reader) relex(text extent) {
	r.lex(text, r.file.dialect, nil)
}

func (r *reader) extent(of run) extent {
	last := r.at(min(of.to, len(r.list)) - 1)
	if of.empty() || of.from >= len(r.list) {
		return extent{last.end, last.end}
	}
	return extent{r.at(of.from).start, last.end}
}

func (r *reader) span(of run) source.Span {
	text := r.extent(of)
	return r.origins.Span(int(text.start), int(text.end))
}

func (r *reader) node(of run) ir.Node { return ir.Node{Span: r.span(of)} }

func (r *reader) fail(reason string) {
	if r.failure == "" {
		r.failure = reason
	}
}

// attempt runs read on its own account and returns why it failed, if it did.
func (r *reader) attempt(read func()) string {
	outer := r.failure
	r.failure = ""
	read()
	outer, r.failure = r.failure, outer
	return outer
}

// descend enters one more level, which ascend leaves, unless that passes the limit.
func (r *reader) descend() bool {
	if r.depth >= maxNesting {
		r.fail(reasonNesting)
		return false
	}
	r.depth++
	return true
}

func (r *reader) ascend() { r.depth-- }

// within runs read with block as the innermost block, and then forgets the names declared in it.
func (r *reader) within(block *ir.Block, read func()) {
	outer, mark := r.place, len(r.shadowed)
	r.into, r.block = nil, block
	read()
	r.unbindFrom(mark)
	r.place = outer
}

func (r *reader) unbindFrom(mark int) {
	for _, old := range slices.Backward(r.shadowed[mark:]) {
		r.locals.Set(old.name, hashOf(old.name), old.was)
	}
	r.shadowed = slices.Delete(r.shadowed, mark, len(r.shadowed))
}

// declarations returns where types and imports go. A block gets its scope on first need.
func (r *reader) declarations() *ir.Declarations {
	if r.into == nil {
		r.scope = &ir.Scope{Kind: ir.BlockScope, Span: r.block.Span, Parent: r.scope, Unit: r.file.unit}
		r.block.Scope, r.into = r.scope, r.scope.Declarations()
	}
	return r.into
}

func (r *reader) declare(name string, symbol ir.Symbol) {
	r.declarations().Add(name, symbol)
	if r.block != nil {
		r.bindSymbol(name, symbol)
	}
}

func (r *reader) bindSymbol(name string, symbol ir.Symbol) {
	switch symbol := symbol.(type) {
	case *ir.Variable:
		if symbol.Attributes.Has(ir.Extern) {
			symbol = nil // link finds the definition
		}
		r.bind(name, local{variable: symbol})
	case *ir.TypeAlias, *ir.Record:
		r.bind(name, local{isType: true})
	case *ir.Routine, *ir.Synonym:
		r.bind(name, local{})
	}
}

func (r *reader) bind(name string, meaning local) {
	if name == "" {
		return
	}
	r.shadowed = append(r.shadowed, shadowed{name, r.local(name)})
	r.locals.Set(name, hashOf(name), meaning)
}

func (r *reader) local(name string) local {
	meaning, _ := r.locals.Find(name, hashOf(name))
	return meaning
}

func hashOf(name string) lookup.Hash { return lookup.OfNumber(ir.KeyOf(name)) }

// variableAt returns the local variable that an unqualified name stands for, or nil.
func (r *reader) variableAt(i int) *ir.Variable {
	if r.kind(i) != tName || r.kind(i+1) == tScope || r.isAny(i-1, tScope, tDot, tArrow) {
		return nil
	}
	return r.local(r.word(i)).variable
}
