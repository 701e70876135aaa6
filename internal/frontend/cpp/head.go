package cpp

import "offlint/internal/ir"

// head is a function's declarator.
type head struct {
	result   run // the pointer operators before its name
	name     run
	params   int // the "("
	trailing run // the type after "->"
	oldStyle run // the declarations of a K&R definition's parameters
	flags    flags
	end      int // past its qualifiers
}

// functionHead reads the declarator at i, if it is of the form "name(...)".
func (r *reader) functionHead(i int) (head, bool) {
	h := head{result: run{from: i}}
	outer := 0 // the parentheses of "(*f(int))(int)" or "(f)(int)"
	for ; ; i++ {
		kind := r.kind(i)
		if kind == tLParen && outer == 0 {
			outer = i
		} else if !kind.isPointerOp() && kind != tQualifier && kind != tSpecifier && (kind != tName || !r.continuesDeclaration(i+1)) {
			break
		}
		h.flags |= r.at(i).flags &^ isConst
	}
	if !r.startsName(i) && r.kind(i) != tTilde {
		return h, false
	}
	h.result.to, h.name = i, run{i, r.typeNameEnd(i)}
	h.params = h.name.to
	if outer != 0 {
		h.result.to = outer
		if outer == i-1 && r.kind(h.params) == tRParen {
			h.params++
		}
	}
	if r.kind(h.params) != tLParen {
		return h, false
	}
	if after := r.skip(h.params); r.kind(after) == tLParen && r.kind(h.params+1) == tName && outer == 0 {
		h.name, h.params = one(h.params+1), after // the name is a macro's argument: MANGLE(f)(int)
	}
	h.end = r.skip(h.params)
	if outer != 0 && h.params < r.closer(outer) {
		for h.end = r.skip(outer); r.isAny(h.end, tLParen, tLBracket); {
			h.end = r.skip(h.end)
		}
	}
	if h.oldStyle = r.oldStyleDeclarations(h); h.oldStyle.empty() {
		r.trailer(&h)
	} else {
		h.end = h.oldStyle.to
	}
	return h, true
}

// trailer reads what may follow the parameters of a function or lambda.
func (r *reader) trailer(h *head) {
	for {
		i := h.end
		switch kind := r.kind(i); {
		case r.isVirtSpecifier(i):
			h.flags |= isVirtual
			h.end++
		case kind == tQualifier || kind == tAmp || kind == tAndAnd || kind == tSpecifier && !r.startsLine(i):
			h.flags |= r.at(i).flags
			h.end++
		case kind == tNoexcept || kind == tThrow || kind == tAsm || r.looksLikeMacro(i) || kind == tName && r.bytes(i)[0] == '_':
			h.end = r.skipParens(i + 1)
		case kind == tArrow:
			h.end = r.seek(run{i, len(r.list)}, inType, tLBrace, tSemicolon, tAssign, tComma, tRequires, tTry, tRParen, tRBrace, tRBracket)
			h.trailing = run{i + 1, h.end}
			for r.isVirtSpecifier(h.trailing.to - 1) {
				h.trailing.to--
				h.flags |= isVirtual
			}
		case kind == tRequires:
			h.end = r.constraintEnd(i)
		default:
			return
		}
	}
}

// constraintEnd steps over a requires clause.
func (r *reader) constraintEnd(i int) int {
	for {
		for i++; r.kind(i) == tNot; {
			i++
		}
		switch {
		case r.kind(i) == tRequires:
			i = r.skip(r.skipParens(i + 1))
		case r.startsName(i):
			i = r.typeNameEnd(i)
		case r.isAny(i, tLParen, tConstant):
			i = r.skip(i)
		}
		if !r.isAny(i, tAndAnd, tOrOr) {
			return i
		}
	}
}

// oldStyleDeclarations finds the "int a; char *b;" of "f(a, b) int a; char *b; {".
func (r *reader) oldStyleDeclarations(h head) run {
	names := r.inside(h.params)
	if r.file.dialect != dialectC || names.empty() || r.kind(h.end) != tName && !r.kind(h.end).isTypeWord() {
		return run{}
	}
	for i := names.from; i < names.to; i += 2 {
		if r.kind(i) != tName || !r.isAny(i+1, tComma, tRParen) {
			return run{}
		}
	}
	end := h.end
	for i := names.from; i < names.to; i += 2 {
		end = r.find(run{end, len(r.list)}, tSemicolon, tLBrace, tRBrace)
		if r.kind(end) != tSemicolon {
			break
		}
		if end++; r.isAny(end, tLBrace, tEnd) {
			return run{h.end, end}
		}
	}
	return run{}
}

// definition is what follows the head of a function that is defined.
type definition struct {
	initialisers run
	body         int // the "{"
	end          int // past the body and any handlers
}

func (r *reader) definitionAt(i int) (definition, bool) {
	var d definition
	guarded := r.kind(i) == tTry
	if guarded {
		i++
	}
	if r.kind(i) == tColon {
		d.initialisers.from = i + 1
		for {
			i = r.seek(run{i, len(r.list)}, inType, tLBrace, tSemicolon, tRBrace)
			if r.kind(i) != tLBrace || !r.isAny(i-1, tName, tGreater) || !r.isAny(r.skip(i), tComma, tLBrace, tEllipsis) {
				break
			}
			i = r.skip(i)
		}
		d.initialisers.to = i
	}
	d.body, d.end = i, r.skip(i)
	for guarded && r.isHandler(d.end) {
		d.end = r.skip(r.skip(d.end + 1))
	}
	return d, r.kind(i) == tLBrace
}

func (t *tokens) isHandler(i int) bool {
	return t.kind(i) == tCatch && t.kind(i+1) == tLParen && t.kind(t.skip(i+1)) == tLBrace
}

// templateHeads steps over each "template <...>" at i and returns their "<".
func (r *reader) templateHeads(i int) (lists []int, end int) {
	for r.kind(i) == tTemplate && r.skipAngles(i+1) > i+1 {
		lists = append(lists, i+1)
		if i = r.skipAngles(i + 1); r.kind(i) == tRequires {
			i = r.constraintEnd(i)
		}
	}
	return lists, i
}

var traitsOfFlags = []struct {
	flags  flags
	traits ir.RoutineTraits
}{
	{isGlobal, ir.KernelEntry}, {isDevice | isSYCLExternal, ir.DeviceCallable}, {isHost, ir.HostCallable},
	{isVirtual, ir.Virtual}, {isNoReturn, ir.NoReturn}, {isInline | isConstexpr, ir.Inline},
}

// routine makes the routine that a declaration from start on declares. Its parameters are read on first use.
func (r *reader) routine(start int, s specifiers, h head, internal bool) *ir.Routine {
	name, parent := r.qualified(h.name), r.scope
	routine := &ir.Routine{
		Name: name.name, Qualifier: name.qualifier,
		Span: r.span(name.last), Extent: r.span(run{start, h.end}),
	}
	all, member := s.flags|h.flags, parent.Kind == ir.RecordScope
	for _, pair := range traitsOfFlags {
		setIf(&routine.Traits, pair.traits, all.has(pair.flags))
	}
	class := parent.Name
	if len(routine.Qualifier) > 0 {
		class = routine.Qualifier[len(routine.Qualifier)-1]
	}
	free := !member && len(routine.Qualifier) == 0
	params := r.inside(h.params)
	setIf(&routine.Traits, ir.Main, free && parent.Kind == ir.FileScope && routine.Name == "main")
	setIf(&routine.Traits, ir.FileLocal, internal || !member && all.has(isStatic))
	setIf(&routine.Traits, ir.StaticMember, member && all.has(isStatic|isFriend))
	setIf(&routine.Traits, ir.Constructor, !free && !s.builtin && routine.Name == class)
	setIf(&routine.Traits, ir.Destructor, r.kind(name.last.from) == tTilde)
	setIf(&routine.Traits, ir.Template, r.kind(start) == tTemplate || member && parent.Record.Template)
	setIf(&routine.Traits, ir.Variadic, r.seek(params, inType, tEllipsis) < params.to)
	setIf(&routine.Traits, ir.Pure, h.flags.has(isConst))
	if free && !routine.Traits.Has(ir.FileLocal) {
		routine.Label = routine.Name
	}
	file, text, declarator := r.file, r.extent(run{start, h.end}), r.at(h.result.from).start
	scope := &ir.Scope{Kind: ir.RoutineScope, Name: routine.Name, Span: routine.Span, Parent: parent, Unit: file.unit, Routine: routine}
	scope.Load = func(into *ir.Declarations) {
		r := file.read(text, place{scope: scope, into: into})
		defer r.close()
		r.signature(declarator)
	}
	routine.Scope = scope
	return routine
}

func setIf[Set ~uint16 | ~uint32](set *Set, members Set, condition bool) {
	if condition {
		*set |= members
	}
}
