// Package cpp turns C, C++, SYCL, CUDA and HIP into IR.
//
// The work is lazy and errors stay local. Scan outlines a file from its tokens
// and brackets alone. Declarations and bodies are split into statements in the
// same way when they are first needed, and only then does the tree-sitter
// grammar parse each expression and declarator, in a normal form (see word).
package cpp

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"offlint/internal/ir"
	"offlint/internal/preprocess"
	"offlint/internal/source"
)

// Parser holds what is shared between files. It is safe for concurrent use, and its memory is bounded.
type Parser struct {
	shapes  shapeCache
	bodies  surveyCache
	repeats repeats
}

// NewParser returns a parser with an empty cache.
func NewParser() *Parser { return &Parser{} }

// file is what a unit's lazy parts need. Apart from its caches it does not change after the scan.
type file struct {
	unit    *ir.Unit
	text    *source.Text
	dialect dialect
	isHIP   bool
	types   map[string]bool // the names of the types that it declares, in any scope
	parser  *Parser

	includedTypes sync.Map // from a name to whether a header declares it as a type
}

// Scan lists a file's routines. includes are the units of out.Includes.
func (p *Parser) Scan(out *preprocess.Output, includes []*ir.Unit) *ir.Unit {
	if unit := p.scan(out, includes, p.repeats.take(out.Text), true); unit != nil {
		return unit
	}
	return p.scan(out, includes, nil, false)
}

// scan returns nil if it has folded what is no function's body, or if brackets are out of order around folds. earlier may be nil.
func (p *Parser) scan(out *preprocess.Output, includes []*ir.Unit, earlier *lexing, folding bool) *ir.Unit {
	unit := &ir.Unit{File: out.File, Language: ir.Cpp, Includes: includes, Text: out.Text, MissingHeader: out.MissingHeader}
	unit.Scope = &ir.Scope{Kind: ir.FileScope, Span: out.File.Span(0, len(out.File.Content)), Unit: unit}
	f := &file{unit: unit, text: out.Text, parser: p, types: map[string]bool{}}
	r := f.read(extent{}, place{scope: unit.Scope})
	defer r.close()
	lexed := earlier
	if lexed != nil {
		r.list, r.folds, f.dialect = append(r.list[:0], lexed.list...), lexed.folds, lexed.dialect
	} else if lexed = r.lexInItsDialect(folding); len(r.list) == 0 {
		return refused(out, includes, reasonTokens)
	} else if len(r.folds) > 0 && r.hasStrays() {
		return nil
	}
	f.isHIP = lexed.signs.includesHIP || strings.EqualFold(filepath.Ext(out.File.Path), ".hip")
	unit.Marks, unit.UnifiedMemory = f.marksOf(lexed.signs), lexed.signs.unifiedMemory

	o := outliner{reader: r, types: f.types, earlier: lexed.bodies, bodies: make([]bodyScan, 0, len(r.folds))}
	o.members(r.all(), section{region: f.newRegion(unit.Scope, nil)})
	if o.isPastLimit() {
		return refused(out, includes, reasonDeclarations)
	}
	if o.foldedBodies < len(r.folds) {
		return nil
	}
	unit.Routines, unit.Aliases, unit.Gaps = o.routines, o.aliases, slices.Concat(out.Gaps, o.gaps)
	unit.Holdings, unit.Directed, unit.Slips = o.holdings, o.directed, f.slips()
	unit.Externs, unit.Statics, unit.Prototypes = lexed.externs, sortedSet(o.statics), sortedSet(o.prototypes)
	if earlier == nil {
		lexed.bodies = o.bodies
		p.repeats.offer(out.Text, lexed)
	}
	return unit
}

func (r *reader) lexInItsDialect(folding bool) *lexing {
	signs := r.lexFile(folding)
	if r.file.isReallyC(signs) {
		if r.file.dialect = dialectC; signs.hasWordsOfCpp {
			signs = r.lexFile(folding)
		}
	}
	return &lexing{list: r.list, folds: r.folds, dialect: r.file.dialect, signs: signs, externs: r.externs()}
}

// refused returns the unit of a file that is past a limit.
func refused(out *preprocess.Output, includes []*ir.Unit, reason string) *ir.Unit {
	unit := ir.UnreadUnit(out.File, ir.Cpp, source.Gap{Span: out.File.Span(0, 0), Reason: reason})
	unit.Includes = includes
	return unit
}

func (r *reader) lexFile(folding bool) signs {
	text := r.file.text.Bytes
	bodies := folder{file: r.file}
	if !folding {
		bodies.resume = len(text)
	}
	r.lex(extent{end: int32(len(text))}, r.file.dialect, &bodies)
	if r.folds = bodies.folds; len(r.list) == 0 {
		return signs{onlyCpp: true}
	}
	return r.signsIn(r.all())
}

// declaresType reports whether the file, or a header at its file scope, declares a type of this name.
func (f *file) declaresType(name string) bool {
	if f.types[name] {
		return true
	}
	if known, ok := f.includedTypes.Load(name); ok {
		return known.(bool)
	}
	found := includesType(f.unit, name, map[*ir.Unit]bool{})
	f.includedTypes.Store(name, found)
	return found
}

func includesType(unit *ir.Unit, name string, seen map[*ir.Unit]bool) bool {
	for _, header := range unit.Includes {
		if seen[header] {
			continue
		}
		seen[header] = true
		if slices.ContainsFunc(header.Scope.Declarations().Symbols[name], isTypeSymbol) || includesType(header, name, seen) {
			return true
		}
	}
	return false
}

func isTypeSymbol(symbol ir.Symbol) bool {
	switch symbol.(type) {
	case *ir.TypeAlias, *ir.Record:
		return true
	}
	return false
}
