package cpp

import (
	"offlint/internal/ir"
	"offlint/internal/source"
)

// outliner finds namespaces, classes and definitions, and notes where the other declarations are.
type outliner struct {
	*reader
	types    map[string]bool
	routines []*ir.Routine
	// bodies are those so far, and earlier those of another reading of the text.
	bodies, earlier []bodyScan
	aliases         []ir.Alias
	holdings        []ir.Alias
	statics         []ir.NameKey
	prototypes      []ir.NameKey
	directed        []*ir.Scope
	gaps            []source.Gap
	// foldedBodies counts the folds that have proved to be bodies.
	foldedBodies     int
	declarationCount int
}

func (o *outliner) members(in run, at section) {
	if o.depth >= maxNesting {
		o.unread(in, at, reasonNesting)
		return
	}
	o.depth++
	outer := o.scope
	o.scope = at.scope
	for !in.empty() && !o.isPastLimit() {
		in.from = max(o.member(in, at), in.from+1)
	}
	o.scope = outer
	o.ascend()
}

func (o *outliner) isPastLimit() bool {
	return o.declarationCount > maxDeclarations || len(o.routines) > maxDefinitions
}

func (o *outliner) unread(in run, at section, reason string) int {
	gap := source.Gap{Span: o.span(in), Reason: reason}
	if count := len(o.gaps); count > 0 && o.kind(in.from-1) == tStray {
		o.gaps[count-1].Span = o.gaps[count-1].Span.Through(gap.Span)
	} else {
		o.gaps = append(o.gaps, gap)
	}
	at.incomplete = true
	return in.to
}

// member outlines the first declaration of a run, and returns its end.
func (o *outliner) member(in run, at section) int {
	i := in.from
	switch kind := o.kind(i); {
	case kind == tSemicolon:
		return i + 1
	case kind == tInclude:
		at.incomplete = at.incomplete || at.scope.Kind == ir.RecordScope
		return i + 1
	case kind == tPragma:
		at.entries = append(at.entries, entry{text: o.extent(one(i))})
		if count := len(o.directed); count == 0 || o.directed[count-1] != at.scope {
			o.directed = append(o.directed, at.scope)
		}
		return i + 1
	case kind == tStray && (o.is(i, "{") || o.is(i, "}")):
		return o.unread(one(i), at, reasonBrace)
	case (kind == tAccess || kind == tName) && o.kind(i+1) == tColon && o.kind(i+2) != tNumber:
		return i + 2
	case kind == tAccess:
		return i + 1
	case kind == tLinkage && o.kind(i+1) == tLBrace:
		o.members(o.inside(i+1), at)
		return o.skip(i + 1)
	case kind == tNamespace || o.at(i).flags == isInline && o.kind(i+1) == tNamespace:
		if open := o.find(in, tLBrace, tSemicolon); o.kind(open) == tLBrace {
			o.namespace(run{i, open}, at)
			return o.skip(open)
		}
	case kind == tName:
		if end := o.loneMacroEnd(i); end > i {
			return end
		}
	}
	return o.declarationOrDefinition(in, at)
}

// loneMacroEnd returns the end of an unknown macro that stands for whole declarations, or i.
func (o *outliner) loneMacroEnd(i int) int {
	end := o.skipParens(i + 1)
	next := o.kind(end)
	switch {
	case next.isLeading() && next != tTry || o.isAny(end, tTemplate, tLinkage, tPragma, tInclude, tRBrace, tEnd):
		return end
	case end == i+1:
		if next == tSemicolon || (next.isTypeWord() || o.looksLikeMacro(i) && o.looksLikeMacro(end) && o.startsLine(end+1)) && o.startsLine(end) {
			return end
		}
	case o.is(i, o.scope.Name) || o.isVirtSpecifier(end):
	case next == tName || next == tTilde || next.isTypeWord():
		if o.startsLine(end) && o.oldStyleDeclarations(head{params: i + 1, end: end}).empty() {
			return end
		}
	}
	return i
}

func (o *outliner) namespace(header run, at section) {
	open := header.to
	if o.kind(header.from) != tNamespace { // an inline namespace adds to the one around it
		o.members(o.inside(open), at)
		return
	}
	if o.kind(header.from+1) != tName {
		at.inherited |= ir.Internal
	}
	for i := header.from + 1; o.kind(i) == tName && i < header.from+maxNesting; i += 2 {
		scope := &ir.Scope{Kind: ir.NamespaceScope, Name: o.word(i), Span: o.span(one(i)), Parent: at.scope, Unit: o.file.unit}
		at.add(scope.Name, scope)
		at.region = o.file.newRegion(scope, at.region)
		if o.kind(i+1) != tScope {
			break
		}
	}
	o.members(o.inside(open), at)
}

func (o *outliner) declarationOrDefinition(in run, at section) int {
	o.declarationCount++
	lists, start := o.templateHeads(in.from)
	for _, open := range lists {
		for part := range o.split(o.inside(open), inType) {
			if name, isType := o.typeParameter(part); isType {
				o.types[o.word(name)] = true
			}
		}
	}
	s := o.specifiers(start)
	pending := entry{inherited: at.inherited}
	if s.tag != 0 && !s.name.empty() {
		o.types[o.qualified(s.name).name] = true
	}
	if s.body != 0 && o.kind(s.tag) == tTag {
		alone := o.kind(s.to) == tSemicolon
		if alone && s.name.empty() && !s.flags.has(isTypedef) {
			setIf(&at.inherited, ir.Overlaid, o.is(s.tag, "union"))
			o.members(o.inside(s.body), at)
			return s.to
		}
		if pending.record = o.record(in.from, s, at); !s.name.empty() {
			at.add(pending.record.Name, pending.record)
		}
		if alone {
			return s.to
		}
	}
	if end := o.defineLambda(in.from, s, at); end > 0 {
		return end
	}
	h, isFunction := o.functionHead(s.to)
	if isFunction {
		o.noteResult(s, h, at)
		if d, ok := o.definitionAt(h.end); ok {
			if !s.hasType() && o.isMacroInterface(d) {
				return d.end
			}
			o.define(run{in.from, d.end}, s, h, at)
			return d.end
		}
	}
	end, strange := o.declarationEnd(run{s.to, in.to})
	whole := run{in.from, max(end, in.from+1)}
	if strange {
		return o.unread(whole, at, reasonSyntax)
	}
	o.noteUnreadLambdas(run{s.to, end})
	o.noteAliases(run{start, end}, s)
	if !isFunction || at.scope.Kind != ir.RecordScope && o.isObjectWithArguments(h) {
		o.noteVariables(run{start, end}, s, at)
	}
	o.noteStatics(run{s.to, end}, s, h, at)
	o.notePrototypes(run{start, end})
	pending.text = o.extent(whole)
	at.entries = append(at.entries, pending)
	return whole.to
}

// isMacroInterface recognises "INTERFACE(I) { METHOD(f)(int) PURE; };", a class
// that unknown macros spell out. It looks like a function, but holds no code.
func (o *outliner) isMacroInterface(d definition) bool {
	for i := d.body + 1; i < d.end-1; i++ {
		params := o.skipParens(i + 1)
		if !o.looksLikeMacro(i) || o.kind(params) != tLParen {
			return false
		}
		i = o.find(run{params, d.end}, tSemicolon)
	}
	return o.kind(d.end) == tSemicolon && d.end > d.body+2
}

// declarationEnd finds the semicolon. strange says that it found code, or unmatched brackets, first.
func (o *outliner) declarationEnd(in run) (end int, strange bool) {
	initialised := false
	for i := in.from; i < in.to; i = o.skip(i) {
		switch o.kind(i) {
		case tSemicolon:
			return i, strange
		case tAssign:
			initialised = true
		case tStray:
			strange = true
		case tLBrace:
			if !initialised && (o.kind(i-1) == tRParen || o.holdsStatements(i)) {
				return o.skip(i), true
			}
		case tNamespace, tAccess, tPragma:
			if i > in.from && o.kind(i-1) != tUsing {
				return i, strange
			}
		}
	}
	return in.to, strange
}

// noteAliases records the names of typedefs, and that they, like variables that hold lambdas, lead to other names.
func (o *outliner) noteAliases(in run, s specifiers) {
	if o.kind(in.from) == tUsing && o.kind(in.from+2) == tAssign {
		o.types[o.word(in.from+1)] = true
		o.alias(o.word(in.from+1), run{in.from + 3, in.to})
		return
	}
	for part := range o.split(run{s.to, in.to}, inExpression) {
		if open := o.pastPointerOps(part.from); o.kind(open) == tLParen {
			part = o.inside(open)
		}
		name := o.find(part, tName)
		switch {
		case name == part.to:
		case s.flags.has(isTypedef):
			o.types[o.word(name)] = true
			o.alias(o.word(name), s.name)
		case o.kind(name+1) == tAssign && o.kind(name+2) == tLBracket:
			o.alias(o.word(name), run{name + 2, part.to})
		}
	}
}

func (o *outliner) alias(name string, target run) {
	called := ir.KeyOf(name)
	for i := target.from; i < target.to; i++ {
		if o.kind(i) == tName && ir.KeyOf(o.bytes(i)) != called {
			o.aliases = append(o.aliases, ir.Alias{Called: called, Reaches: ir.KeyOf(o.bytes(i))})
		}
	}
}

// record outlines the class that a declaration from start on defines.
func (o *outliner) record(start int, s specifiers, at section) *ir.Record {
	name := s.name
	if name.empty() {
		if name = one(s.tag); s.flags.has(isTypedef) && o.kind(s.to) == tName {
			name = one(s.to)
		}
	}
	q, parent := o.qualified(name), o.scope
	record := &ir.Record{
		Name: q.name, Span: o.span(q.last), Union: o.is(s.tag, "union"),
		Template: start < s.from || parent.Kind == ir.RecordScope && parent.Record.Template,
	}
	if lists, _ := o.templateHeads(start); len(lists) > 0 {
		record.Parameters = o.templateParameterNames(lists[len(lists)-1])
	}
	record.Scope = &ir.Scope{Kind: ir.RecordScope, Name: record.Name, Span: record.Span, Parent: parent, Unit: o.file.unit, Record: record}
	inner := section{region: o.file.newRegion(record.Scope, at.region), inherited: at.inherited & ir.Internal}
	inner.templates = o.extent(run{start, s.from})
	o.hold(ir.KeyOf(record.Name), s.bases)
	record.Bases = o.bases(s.bases, record.Scope, inner.templates)
	o.members(o.inside(s.body), inner)
	return record
}

// bases reads a base clause in a scope that has the class's template parameters but not its members.
func (o *outliner) bases(clause run, class *ir.Scope, templates extent) []*ir.Type {
	if clause.empty() {
		return nil
	}
	outer := o.place
	o.place = place{scope: class.Parent, into: &ir.Declarations{}}
	if templates.start < templates.end {
		o.scope = &ir.Scope{Kind: ir.BlockScope, Span: class.Span, Parent: class.Parent, Unit: class.Unit}
		o.file.newRegion(o.scope, nil).templates = templates
	}
	var bases []*ir.Type
	for part := range o.split(clause, inType) {
		part.from = o.find(part, tName, tScope, tDecltype)
		bases = append(bases, o.baseType(specifiers{run: part, name: part}))
	}
	o.place = outer
	return bases
}

func (o *outliner) define(whole run, s specifiers, h head, at section) {
	routine := o.routine(whole.from, s, h, at.inherited.Has(ir.Internal))
	rest := run{h.end, whole.to}
	scanned := o.scanBody(whole, h)
	o.bodies = append(o.bodies, scanned)
	b := &body{file: o.file, routine: routine, text: o.extent(rest), names: scanned.names, folds: scanned.folds}
	routine.Body, routine.Extent, routine.Marks, routine.Calls, routine.Fingerprint = b, o.span(whole), scanned.marks, scanned.calls, scanned.fingerprint
	o.foldedBodies += len(b.folds)
	o.routines = append(o.routines, routine)
	if routine.Traits.Has(ir.Virtual) {
		o.notePrototypes(run{h.name.from, h.params + 1})
	}
	switch {
	case s.flags.has(isFriend):
		at.namespace().add(routine.Name, routine)
	case len(routine.Qualifier) == 0:
		at.add(routine.Name, routine)
	}
}
