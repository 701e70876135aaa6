package cpp

import (
	"slices"

	"offlint/internal/ir"
)

// body is the text of a definition from the end of its head on.
type body struct {
	file    *file
	routine *ir.Routine
	text    extent
	names   []nameUse // in the whole definition, outside its folds
	folds   []fold
}

// Lower implements ir.Body.
func (b *body) Lower() *ir.Block {
	if b.text.end-b.text.start > maxRoutineBytes {
		return ir.Unread(b.routine, reasonRoutine)
	}
	r := b.file.read(b.text, place{scope: b.routine.Scope})
	defer r.close()
	if len(r.list) > maxRoutineTokens {
		return ir.Unread(b.routine, reasonRoutineTokens)
	}
	for name, symbols := range b.routine.Scope.Declarations().Symbols {
		r.bindSymbol(name, symbols[len(symbols)-1])
	}
	d, _ := r.definitionAt(1)
	block := &ir.Block{Node: r.node(run{d.body, d.end}), Scoped: true}
	r.within(block, func() {
		for part := range r.split(d.initialisers, inType) {
			r.emit(r.guarded(part, func() ir.Stmt { return r.memberInitialiser(part) }))
		}
		if r.kind(1) == tTry {
			try, _ := r.try(d.body, d.body)
			r.emit(try)
		} else {
			r.statements(r.inside(d.body))
		}
	})
	block.Plain = !r.troubled
	return block
}

// memberInitialiser names its target through this, since a parameter often has the member's name.
func (r *reader) memberInitialiser(in run) ir.Stmt {
	at, open := r.node(in), r.find(in, tLParen, tLBrace)
	if open == in.to {
		r.fail(reasonSyntax)
		return nil
	}
	name := r.qualified(run{in.from, open})
	named := r.node(name.last)
	object := &ir.Unary{Node: named, Op: ir.Deref, X: &ir.This{Node: named}}
	target := &ir.Member{Node: named, Base: object, Name: name.name, NameSpan: named.Span}
	return &ir.Eval{Node: at, X: &ir.Assign{Node: at, Target: target, Value: r.construct(open, nil)}}
}

// Uses implements ir.Body.
func (b *body) Uses(name ir.NameKey) bool { return b.Mentions(name) }

// UsesAny implements ir.Body.
func (b *body) UsesAny(names []ir.NameKey) bool {
	return mentionsAny(b.names, names) || slices.ContainsFunc(b.folds, func(f fold) bool { return mentionsAny(f.names, names) })
}

// Mentions implements ir.Body.
func (b *body) Mentions(name ir.NameKey) bool {
	return mentions(b.names, name) || slices.ContainsFunc(b.folds, func(f fold) bool { return mentions(f.names, name) })
}
