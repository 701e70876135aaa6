package directive

import "offlint/internal/ir"

func (p *parser) cUnary() ir.Expr {
	t := p.peek()
	switch t.text {
	case "-":
		return p.prefixOperation(ir.Negate, powerLevel)
	case "!", "not":
		return p.prefixOperation(ir.Not, powerLevel)
	case "~":
		return p.prefixOperation(ir.BitNot, powerLevel)
	case "*":
		return p.prefixOperation(ir.Deref, powerLevel)
	case "&":
		return p.prefixOperation(ir.AddressOf, powerLevel)
	case "++", "--":
		p.next++
		return p.increment(t.start, t, p.binary(powerLevel), false)
	case "sizeof":
		return p.sizeOf()
	case "(":
		if p.isCast() {
			target := p.typeInParentheses()
			x := p.binary(powerLevel)
			return &ir.Cast{Node: p.nodeFrom(t.start), Type: target, X: x}
		}
	}
	return p.postfix()
}

func (p *parser) postfix() ir.Expr {
	start := p.peek().start
	x := p.cPrimary()
	for p.deeper() {
		switch t := p.peek(); t.text {
		case "(":
			x = p.call(start, x)
		case "[":
			// Some compilers take a[0:n, 0:m] for a[0:n][0:m].
			for _, subscript := range p.bracketed() {
				p.deeper()
				x = &ir.Index{Node: p.nodeFrom(start), Base: x, Subscripts: []ir.Expr{subscript}}
			}
		case "{":
			operands := p.bracketed()
			x = &ir.Opaque{Node: p.nodeFrom(start), Operands: operands}
		case ".", "->":
			if t.text == "->" {
				x = &ir.Unary{Node: p.nodeFrom(start), Op: ir.Deref, X: x}
			}
			p.next++
			p.accept("template")
			x = p.member(start, x)
			p.skipTemplateArguments()
		case "++", "--":
			p.next++
			x = p.increment(start, t, x, true)
		case "...":
			p.next++
			x = &ir.Opaque{Node: p.nodeFrom(start), Operands: []ir.Expr{x}}
		default:
			return x
		}
	}
	return x
}

func (p *parser) increment(start int, operator token, target ir.Expr, postfix bool) ir.Expr {
	one := &ir.Literal{Node: ir.Node{Span: p.text.Span(operator.start, operator.end())}, Int: 1}
	return &ir.Assign{Node: p.nodeFrom(start), Target: target, Value: one, Op: cInfix[operator.text[:1]].op, Postfix: postfix}
}

func (p *parser) cPrimary() ir.Expr {
	t := p.peek()
	switch t.text {
	case "this":
		p.next++
		return &ir.This{Node: p.nodeFrom(t.start)}
	case "true", "false":
		p.next++
		return p.logical(t.start, t.text == "true")
	case "nullptr", "NULL":
		p.next++
		return &ir.Literal{Node: p.nodeFrom(t.start), Kind: ir.NullLiteral}
	case "static_cast", "reinterpret_cast", "const_cast", "dynamic_cast":
		p.next++
		first := p.next + 1
		if !p.skipTemplateArguments() {
			p.unexpected()
			return p.primary()
		}
		return p.castOperand(t.start, p.typeOf(p.tokens[first:p.next-1]))
	}
	if _, builtin := builtinTypes[t.text]; builtin && p.ahead(1).text == "(" {
		return p.castOperand(t.start, p.typeOf([]token{p.take()}))
	}
	if t.kind == wordToken || t.text == "::" {
		return p.qualifiedName()
	}
	return p.primary()
}

func (p *parser) castOperand(start int, target *ir.Type) ir.Expr {
	x := p.primary()
	return &ir.Cast{Node: p.nodeFrom(start), Type: target, X: x}
}

func (p *parser) qualifiedName() ir.Expr {
	start := p.peek().start
	name := &ir.Name{}
	if p.peek().kind == wordToken {
		name.Name = p.take().text
		p.skipTemplateArguments()
	}
	for p.accept("::") {
		p.accept("template")
		name.Decorate(append(name.Qualifier(), name.Name), nil)
		name.Name = p.take().text
		p.skipTemplateArguments()
	}
	name.Node = p.nodeFrom(start)
	return name
}

// maxTemplateTokens bounds the search for the end of template arguments.
const maxTemplateTokens = 64

// skipTemplateArguments skips <...> where what follows shows that it is no comparison.
func (p *parser) skipTemplateArguments() bool {
	if p.peek().text != "<" {
		return false
	}
	angles, brackets := 0, 0
	for distance := range maxTemplateTokens {
		t := p.ahead(distance)
		switch brackets += t.nesting(); {
		case brackets < 0, t.kind == endToken, words("&& || ? :").has(t.text):
			return false
		case brackets > 0:
		case t.text == "<":
			angles++
		case t.text == ">" || t.text == ">>":
			angles -= len(t.text)
		}
		if angles <= 0 {
			after := p.ahead(distance + 1)
			if angles < 0 || after.kind != endToken && (after.kind != symbolToken || words("- + ! ~").has(after.text)) {
				return false
			}
			p.next += distance + 1
			return true
		}
	}
	return false
}

func (p *parser) sizeOf() ir.Expr {
	start := p.take().start
	size := &ir.SizeOf{}
	p.accept("...")
	switch {
	case p.peek().text != "(":
		size.X = p.binary(powerLevel)
	case p.holdsType():
		size.Type = p.typeInParentheses()
	default:
		size.X = p.primary()
	}
	size.Node = p.nodeFrom(start)
	return size
}

// holdsType reports whether the parentheses at hand can only hold a type, or OpenMP's array shape.
func (p *parser) holdsType() bool {
	first, closer := p.ahead(1).text, p.closer()
	if closer < 0 {
		return false
	}
	if _, builtin := builtinTypes[first]; builtin {
		return p.ahead(2).text != "("
	}
	return words("[ const volatile struct union enum typename").has(first) || words("* & >").has(p.tokens[closer-1].text) && closer > p.next+2
}

// isCast takes "(name)" for a cast only where an operand follows that no operator could begin.
func (p *parser) isCast() bool {
	if p.holdsType() {
		return true
	}
	distance := 1
	for p.ahead(distance).kind == wordToken && p.ahead(distance+1).text == "::" {
		distance += 2
	}
	after := p.ahead(distance + 2)
	return p.ahead(distance).kind == wordToken && p.ahead(distance+1).text == ")" &&
		(after.kind == numberToken || after.text == "(" || after.kind == wordToken && cInfix[after.text].level == notInfix)
}

func (p *parser) typeInParentheses() *ir.Type {
	first := p.next + 1
	p.skipGroup()
	return p.typeOf(p.tokens[first : p.next-1])
}

var builtinTypes = map[string]struct {
	kind  ir.TypeKind
	bytes int
}{
	"void": {ir.Void, 0}, "bool": {ir.Logical, 1}, "char": {ir.Character, 1},
	"short": {ir.Integer, 2}, "int": {ir.Integer, 4}, "signed": {ir.Integer, 4}, "unsigned": {ir.Integer, 4},
	"long": {ir.Integer, 8}, "float": {ir.Real, 4}, "double": {ir.Real, 8},
}

// typeOf knows built-in types and pointers. Any other type is unknown, since a directive has no scope to look it up in.
func (p *parser) typeOf(tokens []token) *ir.Type {
	if len(tokens) == 0 {
		return ir.Unknown
	}
	span := p.text.Span(tokens[0].start, tokens[len(tokens)-1].end())
	result := &ir.Type{Span: span}
	named := false
	for _, t := range tokens[:min(len(tokens), maxExpressionDepth)] {
		builtin, isBuiltin := builtinTypes[t.text]
		switch {
		case t.text == "*":
			result = &ir.Type{Kind: ir.Pointer, Elem: result, Span: span}
		case t.text == "const" || t.text == "volatile" || t.text == "&":
		case named || !isBuiltin:
			named, result = true, &ir.Type{Span: span}
		case t.text == "double" && result.Kind == ir.Integer:
			result.Kind, result.Bytes = ir.Real, 16
		case result.Kind == ir.UnknownType || !words("int signed unsigned").has(t.text):
			result.Kind, result.Bytes = builtin.kind, builtin.bytes
		}
		result.Unsigned = result.Unsigned || t.text == "unsigned"
	}
	return result
}
