package cpp

import (
	"bytes"

	"offlint/internal/directive"
	"offlint/internal/ir"
	"offlint/internal/source"
)

// statements appends those of a run to the innermost block.
func (r *reader) statements(in run) {
	for !in.empty() {
		in.from = r.statement(in)
	}
}

func (r *reader) emit(stmt ir.Stmt) { r.block.Stmts = append(r.block.Stmts, stmt) }

// statement appends the first statement of a run to the innermost block, and returns its end.
func (r *reader) statement(in run) int {
	if r.depth >= maxNesting {
		r.emit(r.unparsed(in, reasonNesting))
		return in.to
	}
	r.depth++
	defer r.ascend()
	i := in.from
	switch kind := r.kind(i); {
	case kind == tLBrace:
		r.emit(r.braces(i))
		return r.skip(i)
	case kind == tPragma:
		r.pragma(i)
		return i + 1
	case kind == tInclude:
		if !bytes.HasSuffix(r.bytes(i), []byte(">")) { // a system header holds none of the user's code
			r.emit(r.unparsed(one(i), reasonInclude))
		}
		return i + 1
	case kind == tStray && (r.is(i, "{") || r.is(i, "}")):
		r.emit(r.unparsed(one(i), reasonBrace))
		return i + 1
	case kind == tName && r.kind(i+1) == tColon:
		r.emit(&ir.Label{Node: r.node(run{i, i + 2}), Name: r.word(i)})
		return i + 2
	case kind == tCase || kind == tDefault:
		label := run{i, min(r.caseColon(in)+1, in.to)}
		r.emit(r.unparsed(label, reasonCaseLabel))
		return label.to
	}
	if stmt, end := r.control(in); stmt != nil {
		r.emit(stmt)
		return end
	}
	text := run{i, r.simpleEnd(in)}
	whole := text
	if r.kind(text.to) == tSemicolon && text.to < in.to {
		whole.to++
	}
	r.emit(r.guarded(whole, func() ir.Stmt { return r.simple(text, r.node(whole)) }))
	return whole.to
}

// guarded returns what lower makes of a run, or an Unparsed if it fails.
func (r *reader) guarded(whole run, lower func() ir.Stmt) (stmt ir.Stmt) {
	if reason := r.attempt(func() { stmt = lower() }); reason != "" {
		return r.unparsed(whole, reason)
	}
	return stmt
}

func (r *reader) unparsed(in run, reason string) *ir.Unparsed {
	r.troubled = true
	return &ir.Unparsed{Node: r.node(in), Reason: reason, Names: r.namesIn(in)}
}

func (r *reader) braces(open int) *ir.Block {
	block := &ir.Block{Node: r.node(run{open, r.skip(open)}), Scoped: true}
	r.within(block, func() { r.statements(r.inside(open)) })
	return block
}

// simpleEnd finds the semicolon of a statement that holds no other, or where one is missing.
func (r *reader) simpleEnd(in run) int {
	if end := r.macroEnd(in.from); end > in.from {
		return end
	}
	for i := in.from; i < in.to; i = r.skip(i) {
		kind := r.kind(i)
		if kind == tSemicolon || i > in.from && (kind.isLeading() && kind != tNamespace && kind != tAccess || kind == tPragma) {
			return i
		}
		if kind == tLBrace && r.kind(i-1) == tRParen && r.startsLine(r.skip(i)) && r.kind(r.skip(i)).isWord() {
			return r.skip(i) // a function's definition
		}
	}
	return in.to
}

// macroEnd returns the end of an unknown macro that stands for a whole statement and has no semicolon, or i.
func (r *reader) macroEnd(i int) int {
	end := r.skipParens(i + 1)
	called := end > i+1
	follows := r.kind(end).isWord() || called && r.isAny(end, tStar, tIncrement) && r.variableAt(end+1) != nil
	if r.kind(i) != tName || r.variableAt(i) != nil || !follows {
		return i
	}
	switch {
	case r.startsLine(end) && (called || r.looksLikeMacro(i) && !r.isTypeName(one(i))):
		return end
	case called && r.kind(end) == tName && (r.variableAt(end) != nil || !r.isAny(end+1, tAssign, tSemicolon, tComma, tName)):
		return end
	}
	return i
}

func (r *reader) simple(in run, at ir.Node) ir.Stmt {
	rest := run{in.from + 1, in.to}
	if in.empty() {
		return &ir.Block{Node: at}
	}
	switch r.kind(in.from) {
	case tReturn:
		return &ir.Return{Node: at, X: r.optional(rest)}
	case tThrow:
		return &ir.Stop{Node: at, X: r.optional(rest)}
	case tBreak, tContinue, tGoto:
		return r.jump(in, at)
	case tAsm:
		return &ir.Eval{Node: at, X: r.assembly(in)}
	case tUsing, tNamespace, tAssertion:
	default:
		if !r.startsDeclaration(in) {
			return &ir.Eval{Node: at, X: r.expression(in)}
		}
	}
	return &ir.Declare{Node: at, Items: r.declaration(in, 0)}
}

func (r *reader) optional(in run) ir.Expr {
	if in.empty() {
		return nil
	}
	return r.expression(in)
}

func (r *reader) jump(in run, at ir.Node) ir.Stmt {
	jump, length := &ir.Jump{Node: at}, 1
	switch r.kind(in.from) {
	case tContinue:
		jump.Kind = ir.Continue
	case tGoto:
		jump.Kind, jump.Label, length = ir.Goto, r.word(in.from+1), 2
	}
	if in.to != in.from+length {
		r.fail(reasonSyntax)
	}
	return jump
}

// assembly keeps the operands of an asm statement: it reads its inputs and sets its outputs.
func (r *reader) assembly(in run) ir.Expr {
	effects := &ir.Opaque{Node: r.node(in)}
	open := r.find(in, tLParen)
	if open == in.to {
		return r.opaque(in)
	}
	for i := open + 1; i < r.closer(open); i = r.skip(i) {
		if r.kind(i) != tLParen || r.kind(i-1) != tString {
			continue
		}
		operand := r.expression(r.inside(i))
		if bytes.ContainsAny(r.bytes(i-1), "=+") {
			at := ir.Node{Span: operand.Pos()}
			operand = &ir.Assign{Node: at, Target: operand, Value: &ir.Opaque{Node: at}}
		}
		effects.Operands = append(effects.Operands, operand)
	}
	return effects
}

// startsDeclaration tells "T *p;" from "n * m;" and "T (*f)(int);" from "g(*p)(1);".
func (r *reader) startsDeclaration(in run) bool {
	if first := r.kind(in.from); !first.isTypeWord() && (!r.startsName(in.from) || r.variableAt(in.from) != nil) {
		return false
	}
	s := r.specifiers(in.from)
	next := r.pastPointerOps(s.to)
	switch {
	case !s.hasType():
		return s.to > in.from
	case s.tag != 0 || s.flags != 0:
		return true
	case s.to >= in.to || r.kind(s.to) == tLBrace:
		return false
	case r.kind(s.to) == tLParen:
		name := r.closer(s.to) - 1
		return r.isPointerGroup(s.to) && (s.builtin || r.variableAt(name) == nil && r.kind(name-1) != tDot || r.isTypeName(s.name)) ||
			s.builtin && r.isAny(name+2, tAssign, tLBracket)
	case s.builtin || r.kind(s.to) == tName || r.kind(next) == tQualifier:
		return true
	case next == s.to:
		return false
	case r.kind(s.to) == tAndAnd && r.kind(next+1) == tLParen:
		return r.isTypeName(s.name)
	}
	return r.isPointerGroup(next) ||
		r.kind(next) == tName && (next+1 == in.to || r.isAny(next+1, tAssign, tComma, tLBracket, tLParen, tLBrace, tName, tColon))
}

// pragma lowers a directive, and binds the locals that it names.
func (r *reader) pragma(i int) {
	r.troubled = true
	var text source.Text
	line := r.at(i)
	text.Copy(r.file.text, int(line.end)-len(r.directiveText(i)), int(line.end))
	d := directive.Parse(&text, r.span(one(i)), ir.Cpp)
	if d == nil {
		return
	}
	ir.Inspect(d, func(node ir.Syntax) bool {
		if name, ok := node.(*ir.Name); ok && len(name.Qualifier()) == 0 {
			name.Var = r.local(name.Name).variable
		}
		return true
	})
	if r.block == nil || directive.IsDeclarative(d) {
		into := r.declarations()
		into.Directives = append(into.Directives, d)
	} else {
		r.emit(d)
	}
}

// directiveText returns a pragma from its family's word on.
func (t *tokens) directiveText(i int) []byte {
	_, rest := cutWord(t.bytes(i)[1:])
	return bytes.TrimLeft(rest, " \t")
}
