package cpp

import "bytes"

// shapeExpression appends the words of an expression.
func (p *phrase) shapeExpression(in run) {
	if !p.descend() {
		return
	}
	defer p.ascend()
	afterOperand := false
	for !in.empty() && p.failure == "" {
		switch {
		case p.isAny(in.from, tTypename, tInclude):
			in.from++
		case afterOperand:
			in.from, afterOperand = p.shapeSuffix(in)
		default:
			in.from, afterOperand = p.shapeOperand(in)
		}
	}
}

// shapeOperand reads an operand, or a prefix of one. complete tells which.
func (p *phrase) shapeOperand(in run) (next int, complete bool) {
	i := in.from
	switch kind := p.kind(i); kind {
	case tScope, tName, tDecltype:
		if p.isAny(i+1, tNew, tDelete) {
			return i + 1, false
		}
		if p.startsString(i) {
			return p.add(wOperand, run{i, p.stringEnd(i)}), true
		}
		if h, ok := p.macroLambdaHead(i); ok && h.end < in.to {
			return p.add(wOperand, run{i, p.skip(h.end)}), true
		}
		return p.addNameOrType(run{i, p.nameEnd(in, inExpression)}), true
	case tBuiltin:
		return p.addNameOrType(run{i, p.specifiers(i).to}), true
	case tString:
		return p.add(wOperand, run{i, p.stringEnd(i)}), true
	case tNumber, tChar, tConstant, tThis:
		return p.add(wOperand, one(i)), true
	case tCast:
		return p.add(wOperand, run{i, p.skipAngles(i + 1)}), true
	case tUnevaluated, tNoexcept:
		return p.add(wOperand, run{i, p.skipParens(i + 1)}), true
	case tRequires:
		return p.add(wOperand, run{i, p.skip(p.skipParens(i + 1))}), true
	case tSizeof:
		return p.shapeSizeof(i)
	case tNew:
		return p.shapeNew(i), true
	case tDelete:
		if p.kind(i+1) == tLBracket {
			return p.add(tDelete, run{i, p.skip(i + 1)}), false
		}
	case tAndAnd: // the address of a label
		return p.add(tAmp, one(i)), false
	case tLBracket:
		if h, ok := p.lambdaHead(i); ok {
			return p.add(wOperand, run{i, p.skip(h.end)}), true
		}
		return p.shapeGroup(i), true // a designator
	case tDot: // a designator
		p.add(tDot, one(i))
		if p.add(wName, one(i+1)); p.kind(i+2) == tLBrace {
			p.insert(i+2, tAssign)
			return i + 2, false
		}
		return i + 2, true
	case tLBrace:
		return p.shapeBraces(i), true
	case tLParen:
		return p.shapeParentheses(in)
	case tEllipsis:
		return p.add(kind, one(i)), true
	}
	return p.add(p.kind(i), one(i)), false
}

func (p *phrase) shapeParentheses(in run) (next int, complete bool) {
	open, inner := in.from, p.inside(in.from)
	if p.isCast(open, in.to) {
		p.add(tLParen, one(open))
		p.add(wType, inner)
		return p.add(tRParen, one(inner.to)), false
	}
	// The grammar rejects "(a = b, c)", so that is parsed on its own, without its parentheses.
	if p.kind(inner.from) == tLBrace || p.contains(inner, tComma) && p.contains(inner, tAssign, tCompoundAssign) && !p.contains(inner, tEllipsis) {
		return p.add(wOperand, run{open, inner.to + 1}), true
	}
	if p.standsAlone(inner) {
		return p.add(wOperand, run{open, inner.to + 1}), true
	}
	return p.shapeGroup(open), true
}

// shapeSuffix reads what follows an operand: a postfix, which leaves it complete, or an infix.
func (p *phrase) shapeSuffix(in run) (next int, complete bool) {
	i := in.from
	switch kind := p.kind(i); kind {
	case tLParen, tLaunchOpen:
		return p.shapeArguments(i), true
	case tLBracket:
		if inner := p.inside(i); p.standsAlone(inner) && !p.contains(inner, tComma) {
			p.add(tLBracket, one(i))
			return p.add(tRBracket, one(p.add(wPart, inner))), true
		}
		return p.shapeGroup(i), true
	case tLBrace:
		return p.shapeBraces(i), true
	case tDot, tArrow:
		in.from = p.add(kind, one(i))
		if !p.isAny(in.from, tName, tTemplate, tTilde, tScope) {
			return p.add(tStray, in), false
		}
		return p.add(wName, run{in.from, p.nameEnd(in, inExpression)}), true
	case tIncrement: // as a member, since the grammar would read "-i++" as "(-i)++"
		p.add(tDot, one(i))
		return p.add(wName, one(i)), true
	case tEllipsis:
		return p.add(kind, one(i)), !p.kind(i + 1).isLiteral()
	case tGreater:
		if p.kind(i+1) == tGreater && i+1 < in.to {
			return p.add(tShift, run{i, i + 2}), false
		}
	case tName:
		if p.looksLikeMacro(i) && p.variableAt(i) == nil && (i+1 == in.to && p.isAny(in.to, tRParen, tComma) || p.kind(i+1) == tLParen) {
			return i + 1, true // it stands for nothing, or for more arguments
		}
		return p.add(tStray, in), false
	case tNumber, tBuiltin, tQualifier, tReturn:
		return p.add(tStray, in), false
	}
	return p.add(p.kind(i), one(i)), false
}

func (p *phrase) addNameOrType(name run) int {
	if p.kind(name.to) == tLBrace {
		return p.add(wName, name)
	}
	return p.add(wOperand, name)
}

// startsString reports whether the name at i is a macro that a string is joined to.
func (r *reader) startsString(i int) bool {
	return r.kind(i+1) == tString || r.kind(i+1) == tName && r.kind(i+2) == tString
}

// stringEnd passes over adjacent strings, with their suffixes and the format macros between them.
func (r *reader) stringEnd(i int) int {
	for i++; r.kind(i) == tString || r.kind(i) == tName; i++ {
		if r.looksLikeMacro(i) && r.kind(i+1) == tLParen {
			i = r.closer(i + 1)
		}
	}
	return i
}

func (p *phrase) shapeGroup(open int) int {
	p.add(p.kind(open), one(open))
	p.shapeExpression(p.inside(open))
	return p.add(p.kind(open)+1, one(p.closer(open)))
}

func (p *phrase) shapeBraces(open int) int {
	whole := run{open, p.skip(open)}
	switch {
	case p.holdsStatements(open):
		return p.add(wOperand, whole)
	case p.isTable(open):
		p.add(tLBrace, one(open))
		p.add(wOperand, whole)
		return p.add(tRBrace, one(whole.to-1))
	}
	return p.shapeGroup(open)
}

// isTable reports whether a braced list is too long to be worth parsing, and holds no code.
func (r *reader) isTable(open int) bool {
	if r.closer(open)-open <= maxListTokens {
		return false
	}
	for i := open; i < r.closer(open); i++ {
		if r.kind(i) == tSemicolon {
			return false
		}
	}
	return true
}

// shapeArguments also takes what only a macro does: a type, a declaration, an operator, or nothing.
func (p *phrase) shapeArguments(open int) int {
	list := p.inside(open)
	p.add(tLParen, one(open))
	for part := range p.split(list, inExpression) {
		switch {
		case p.isMacroArgument(part):
			p.add(wOperand, run{part.from - 1, part.to})
		case p.standsAlone(part):
			p.add(wPart, part)
		default:
			p.shapeExpression(part)
		}
		if part.to+1 < list.to {
			p.add(tComma, one(part.to))
		}
	}
	return p.add(tRParen, one(list.to))
}

// standsAlone reports whether a run is more than one token, and means the same without the brackets around it.
func (r *reader) standsAlone(in run) bool {
	return in.to > in.from+1 && !r.isAny(in.from, tLBrace, tInclude) && !r.contains(in, tEllipsis)
}

func (r *reader) isMacroArgument(part run) bool {
	if part.to == part.from+1 {
		return !r.isAny(part.from, tName, tThis) && !r.kind(part.from).isLiteral()
	}
	if part.empty() || r.isStatements(part) || r.isClause(part) {
		return true
	}
	if r.kind(part.from) == tName && !r.isAny(part.from+1, tName, tLess, tScope, tBuiltin, tQualifier) && !r.kind(part.to-1).isPointerOp() {
		return false
	}
	if r.isType(part) {
		return true
	}
	name := r.pastPointerOps(r.specifiers(part.from).to)
	declares := name+1 == part.to && !r.looksLikeMacro(name) || r.isAny(name+1, tAssign, tLBracket) && r.kind(part.from).isTypeWord()
	return declares && r.startsParameter(part) && !r.contains(part, tAndAnd, tOrOr, tQuestion, tComma)
}

// isClause recognises "+ : sum", in a macro that stands for a pragma.
func (r *reader) isClause(part run) bool {
	return part.to > part.from+2 && r.kind(part.from+1) == tColon
}

func (r *reader) isStatements(part run) bool {
	return part.to > part.from+1 && (r.kind(part.from).isLeading() || r.contains(part, tSemicolon))
}

// isCast tells "(T)*p" from "(n)*p".
func (r *reader) isCast(open, limit int) bool {
	inner, after := r.inside(open), r.skip(open)
	end, certain := r.typeEnd(inner.from)
	if inner.empty() || end != inner.to || after >= limit {
		return false
	}
	switch next := r.kind(after); {
	case certain || next.isWord() || next.isLiteral() || next == tNot || next == tTilde || next == tLBrace || next == tScope:
		return true
	case next == tIncrement:
		return after+1 < limit && r.isAny(after+1, tName, tLParen)
	case next == tAmp && !r.spaced(after+1) && r.kind(after+1) == tName && !r.looksLikeMacro(after+1):
		return true
	case next == tLParen && (r.kind(r.skip(after)).isWord() || r.isType(r.inside(after))) && r.skip(after) < limit:
		return true // before another cast
	case next == tLParen && (r.kind(after+1) == tRParen || r.contains(r.inside(after), tComma)):
		return false
	case next == tLParen && bytes.HasSuffix(r.bytes(inner.to-1), []byte("_t")):
		return true
	default:
		return r.isAny(after, tLParen, tSign, tStar, tAmp) && r.isTypeName(inner)
	}
}

func (p *phrase) shapeSizeof(i int) (next int, complete bool) {
	if p.kind(i+1) == tEllipsis {
		return p.add(wOperand, run{i, p.skipParens(i + 2)}), true
	}
	if end := p.skipParens(i + 1); end > i+1 && !p.isAny(end, tLBracket, tArrow, tDot) {
		return p.add(wOperand, run{i, end}), true
	}
	return p.add(tSizeof, one(i)), false
}

// shapeNew reads up to the end of the allocated type. Lengths and arguments follow as suffixes.
func (p *phrase) shapeNew(i int) int {
	i = p.add(tNew, one(i))
	if after := p.skipParens(i); after > i && (p.startsName(after) || p.kind(after).isTypeWord()) {
		i = p.shapeArguments(i)
	}
	if p.kind(i) == tLParen {
		return p.add(wType, p.inside(i)) + 1
	}
	end := i
	for p.isAny(end, tTypename, tQualifier, tTag) {
		end++
	}
	if p.kind(end) != tBuiltin {
		end = p.typeNameEnd(end)
	}
	for p.isAny(end, tBuiltin, tQualifier, tStar) {
		end++
	}
	return p.add(wType, run{i, end})
}
