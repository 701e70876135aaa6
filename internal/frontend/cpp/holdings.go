package cpp

import (
	"bytes"

	"offlint/internal/ir"
)

// hold notes that a class, a function or the globals give access to objects of the types named in a run.
func (o *outliner) hold(holder ir.NameKey, types run) {
	for i := types.from; i < types.to; i++ {
		if o.kind(i) == tName && o.kind(i+1) != tScope {
			o.holdings = append(o.holdings, ir.Alias{Called: holder, Reaches: ir.KeyOf(o.bytes(i))})
		}
	}
}

func (o *outliner) noteResult(s specifiers, h head, at section) {
	function := ir.KeyOf(o.qualified(h.name).name)
	if bytes.HasPrefix(o.bytes(h.name.from), []byte("operator")) { // it is called without being named
		function = ir.KeyOf(at.scope.Name)
	}
	o.hold(function, s.name)
	o.hold(function, h.trailing)
}

// noteVariables notes the type of the fields or globals that a declaration may declare.
func (o *outliner) noteVariables(in run, s specifiers, at section) {
	if s.flags.has(isTypedef) || o.kind(in.from) == tUsing || o.kind(s.to) == tSemicolon {
		return
	}
	holder := ir.Globals
	if at.scope.Kind == ir.RecordScope {
		holder = ir.KeyOf(at.scope.Name)
	}
	o.hold(holder, s.name)
	if o.is(s.to-1, "auto") {
		o.hold(holder, run{s.to, in.to})
	}
}

// noteStatics notes the names of the globals that some declarators may define.
func (o *outliner) noteStatics(in run, s specifiers, h head, at section) {
	if at.scope.Kind == ir.RecordScope || s.flags.has(isTypedef|isStatic) {
		return
	}
	for i := in.from; i < in.to; i++ {
		if o.kind(i) == tName {
			o.statics = append(o.statics, ir.KeyOf(o.bytes(i)))
		} else if i == h.params && o.kind(i-1) == tName || o.kind(i) == tLBrace {
			i = o.skip(i) - 1
		}
	}
}

// notePrototypes notes the names of the functions that a declaration may declare.
func (o *outliner) notePrototypes(in run) {
	for i := in.from; i < in.to; i++ {
		if o.kind(i) == tLBrace {
			i = o.skip(i) - 1
		} else if o.kind(i) == tName && o.isAny(o.skipAngles(i+1), tLParen, tRParen) {
			o.prototypes = append(o.prototypes, ir.KeyOf(o.word(i)))
		}
	}
}

// isObjectWithArguments reports whether what looks like a prototype may be "T x(args)".
func (o *outliner) isObjectWithArguments(h head) bool {
	first := o.inside(h.params)
	return !first.empty() && h.result.empty() && o.specifiers(first.from).to <= first.from+1 &&
		!o.kind(first.from).isTypeWord() && !o.kind(first.from+1).isWord() && !o.kind(first.from+1).isPointerOp()
}
