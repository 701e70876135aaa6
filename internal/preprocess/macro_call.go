package preprocess

import (
	"bytes"
	"slices"
)

type macroCall struct {
	*expander
	definition *definition
	start, end int32 // the whole use
	arguments  [][]token
	expanded   [][]token // filled in as needed
}

// collectArguments reads the call. If that does not fit the macro, it is put back to be read as plain code.
func (c *macroCall) collectArguments(name *token) bool {
	d := c.definition
	taken := append(c.grow(nil, 4*d.parameters+2), c.take())
	from, depth := 1, 1
	c.arguments = c.newLists(d.parameters)[:0]
	for depth > 0 {
		t := c.take()
		if t.kind == tokenEnd {
			break
		}
		if t.kind == tokenName && !t.painted {
			c.macroFor(&t)
		}
		depth += nestingChange(t)
		inVariadic := d.isVariadic && len(c.arguments) == d.parameters-1
		if depth == 0 || depth == 1 && t.is(",") && !inVariadic {
			c.arguments = append(c.arguments, slices.Clip(taken[from:]))
			from = len(taken) + 1
		}
		taken = append(c.grow(taken, 1), t)
	}
	switch {
	case d.parameters == 0 && len(taken) == 2:
		c.arguments = nil
	case d.isVariadic && len(c.arguments) == d.parameters-1:
		c.arguments = append(c.arguments, nil)
	}
	if depth > 0 || len(c.arguments) != d.parameters {
		name.painted = true
		c.push(taken, nil)
		return false
	}
	last := taken[len(taken)-1]
	c.start, c.end = min(c.start, last.start), max(c.end, last.end)
	c.expanded = c.newLists(d.parameters)
	return true
}

func (c *macroCall) madeUp(kind tokenKind, text []byte) token {
	return token{kind: kind, text: text, start: c.start, end: c.end, fromBody: true}
}

func (c *macroCall) expandedArgument(index int) []token {
	if c.expanded[index] == nil {
		readsOn := c.readsOn
		c.readsOn = false
		c.expanded[index] = c.expand(c.arguments[index])
		c.readsOn = readsOn
	}
	return c.expanded[index]
}

func (c *macroCall) substitute(body []bodyToken) []token {
	out := c.grow(nil, len(body))
	pasting, leftIsEmpty, spaceOwed := false, true, false
	for len(body) > 0 && !c.overflowed {
		first := &body[0]
		if first.isPlain && !pasting {
			c.charge(first.text)
			out = append(out, first.token)
			t := &out[len(out)-1]
			t.start, t.end, t.fromBody, t.spaced = c.start, c.end, true, spaceOwed || first.spaced
			body, leftIsEmpty, spaceOwed = body[1:], false, false
			continue
		}
		if first.is("##") {
			pasting, body = true, body[1:]
			continue
		}
		var operand []token
		operand, body = c.operand(body, pasting)
		for _, t := range operand {
			c.charge(t.text)
		}
		// GNU C drops the comma of ", ## __VA_ARGS__" when there are no such arguments.
		afterComma := pasting && !leftIsEmpty && out[len(out)-1].is(",") &&
			c.definition.isVariadic && first.parameter == c.definition.parameters-1
		switch {
		case afterComma && len(operand) == 0:
			out, leftIsEmpty = out[:len(out)-1], true
		case len(operand) == 0:
			leftIsEmpty = leftIsEmpty || !pasting
			spaceOwed = spaceOwed || first.spaced && !pasting
		case pasting && !leftIsEmpty && !afterComma:
			out[len(out)-1] = c.paste(out[len(out)-1], operand[0])
			out = append(out, operand[1:]...)
		default:
			out = append(c.grow(out, len(operand)+len(body)), operand...)
			out[len(out)-len(operand)].spaced = spaceOwed || first.spaced && !pasting
			leftIsEmpty, spaceOwed = false, false
		}
		pasting = false
	}
	return out
}

// operand returns what the start of a body stands for, and the rest of the body.
func (c *macroCall) operand(body []bodyToken, pasted bool) (tokens []token, rest []bodyToken) {
	first, rest := body[0], body[1:]
	switch {
	case first.parameter >= 0 && (pasted || len(rest) > 0 && rest[0].is("##")):
		return c.arguments[first.parameter], rest
	case first.parameter >= 0:
		return c.expandedArgument(first.parameter), rest
	case first.is("#") && len(rest) > 0 && (rest[0].parameter >= 0 || rest[0].is("__VA_OPT__")):
		tokens, rest = c.operand(rest, true)
		return []token{c.stringise(tokens)}, rest
	case first.is("__VA_OPT__") && c.definition.isVariadic && len(rest) > 0 && rest[0].is("("):
		end := 1
		for depth := 1; end < len(rest) && !rest[end].is("__VA_OPT__"); end++ {
			if depth += nestingChange(rest[end].token); depth == 0 {
				break
			}
		}
		if len(c.expandedArgument(c.definition.parameters-1)) > 0 {
			tokens = c.substitute(rest[1:end])
		}
		return tokens, rest[min(end+1, len(rest)):]
	}
	return append(c.grow(nil, 1), c.madeUp(first.kind, first.text)), rest
}

func (c *macroCall) paste(left, right token) token {
	joined := c.madeUp(left.kind, slices.Concat(left.text, right.text))
	joined.spaced = left.spaced
	if right.kind == tokenQuoted || len(left.text) == 0 {
		joined.kind = right.kind
	}
	c.charge(joined.text)
	return joined
}

func (c *macroCall) stringise(tokens []token) token {
	spelt := spell(tokens)
	text := append(make([]byte, 0, len(spelt)+2), '"')
	for _, b := range spelt {
		if b == '"' || b == '\\' {
			text = append(text, '\\')
		}
		text = append(text, b)
	}
	quoted := c.madeUp(tokenQuoted, append(text, '"'))
	c.spellings = append(c.spellings, tokens)
	quoted.spelling = int32(len(c.spellings))
	return quoted
}

// pragma is the expansion of _Pragma.
func (c *macroCall) pragma() []token {
	var words []token
	for _, literal := range c.expandedArgument(0) {
		switch {
		case literal.spelling > 0:
			words = append(words, c.spellings[literal.spelling-1]...)
		case literal.kind == tokenQuoted && len(literal.text) > 1:
			words = append(words, c.unquote(literal)...)
		}
	}
	return pragmaLine(c.madeUp(tokenPragmaOpen, nil), words)
}

func (c *macroCall) unquote(literal token) []token {
	text := literal.text[1 : len(literal.text)-1]
	isExact := !literal.fromBody && len(literal.text) == int(literal.end-literal.start) && bytes.IndexByte(text, '\\') < 0
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte(`\"`), []byte(`"`)), []byte(`\\`), []byte(`\`))
	lex := lexer{src: text}
	words := lex.rest(nil)
	for i := range words {
		if word := &words[i]; isExact {
			word.start, word.end = literal.start+1+word.start, literal.start+1+word.end
		} else {
			word.start, word.end, word.fromBody = c.start, c.end, true
		}
	}
	return words
}

// pragmaLine brackets a pragma's words. Only OpenACC and OpenMP have their macros expanded.
func pragmaLine(open token, words []token) []token {
	line := append(append(make([]token, 0, len(words)+2), open), words...)
	expands := len(words) > 0 && (words[0].is("acc") || words[0].is("omp"))
	for i := 1; i < len(line); i++ {
		line[i].painted = line[i].painted || !expands || i == 1
		line[i].spaced = line[i].spaced || i == 1
	}
	return append(line, token{kind: tokenPragmaClose, start: open.start, end: open.end, fromBody: open.fromBody})
}
