package preprocess

import (
	"path/filepath"
	"slices"
	"strconv"
)

// expander expands one use of a macro, or one directive. A macro is hidden
// while its expansion is on the stack, and a name that is met then stays hidden.
type expander struct {
	pass        *pass
	inCondition bool
	readsOn     bool // arguments may follow in the file, past the end of the stack
	floor       int  // the stack below it belongs to an enclosing call
	work        int
	overflowed  bool
	spellings   [][]token // what each # turned into a string, so that _Pragma can keep exact positions
	room
}

// room is the memory that a reader lends to each use of a macro, for lists that end with the expansion.
type room struct {
	stack  []expansion
	tokens []token
	lists  [][]token
}

func newRoom(tokens int) *room {
	return &room{make([]expansion, 0, 32), make([]token, tokens), make([][]token, tokens/32)}
}

type expansion struct {
	tokens []token
	macro  *macro
}

// grow is slices.Grow, out of the expander's room while that lasts.
func (e *expander) grow(list []token, more int) []token {
	size := 2*len(list) + more
	if len(list)+more <= cap(list) || size > len(e.tokens) {
		return slices.Grow(list, more)
	}
	list, e.tokens = append(e.tokens[:0:size], list...), e.tokens[size:]
	return list
}

func (e *expander) newLists(count int) (lists [][]token) {
	if count > len(e.lists) {
		return make([][]token, count)
	}
	lists, e.lists = e.lists[:count:count], e.lists[count:]
	clear(lists)
	return lists
}

func (e *expander) expand(tokens []token) []token {
	outer := e.floor
	e.floor = len(e.stack)
	e.push(tokens, nil)
	out := e.grow([]token{}, len(tokens))
	for e.hasPending() {
		top := &e.stack[len(e.stack)-1]
		out = e.grow(out, len(top.tokens))
		if count := e.chargeInert(top.tokens); count > 0 {
			out, top.tokens = append(out, top.tokens[:count]...), top.tokens[count:]
			continue
		}
		t := e.take()
		if t.kind == tokenName && !t.painted {
			if e.inCondition && e.answerQuery(&t) {
				out = append(out, t)
				continue
			}
			if e.replace(&t) {
				continue
			}
		}
		out = append(out, t)
	}
	e.floor = outer
	return out
}

// chargeInert counts the first tokens, as far as none can be replaced.
func (e *expander) chargeInert(tokens []token) int {
	for i := range tokens {
		t := &tokens[i]
		if t.kind == tokenName && !t.painted && (e.inCondition || e.pass.lookUp(t.text) != nil) {
			return i
		}
		e.charge(t.text)
	}
	return len(tokens)
}

func (e *expander) push(tokens []token, m *macro) {
	e.stack = append(e.stack, expansion{tokens, m})
	e.overflowed = e.overflowed || len(e.stack) > maxExpansionDepth
}

func (e *expander) charge(text []byte) {
	e.work += 1 + len(text)/8
	e.overflowed = e.overflowed || e.work > maxUseTokens
}

func (e *expander) hasPending() bool {
	for len(e.stack) > e.floor && len(e.stack[len(e.stack)-1].tokens) == 0 {
		e.stack = e.stack[:len(e.stack)-1]
	}
	return len(e.stack) > e.floor && !e.overflowed
}

func (e *expander) mayReadOn() bool { return e.readsOn && e.floor == 0 && !e.overflowed }

func (e *expander) take() (t token) {
	switch {
	case e.hasPending():
		top := &e.stack[len(e.stack)-1]
		t, top.tokens = top.tokens[0], top.tokens[1:]
	case e.mayReadOn():
		t = e.pass.nextArgumentToken()
	}
	e.charge(t.text)
	return t
}

func (e *expander) atParenthesis() bool {
	if e.hasPending() {
		return e.stack[len(e.stack)-1].tokens[0].is("(")
	}
	return e.mayReadOn() && e.pass.atParenthesis()
}

// macroFor returns the macro that a name stands for, and paints the name if that is hidden.
func (e *expander) macroFor(name *token) *macro {
	m := e.pass.lookUp(name.text)
	if m == nil || m.kind == conditionMacro && !e.inCondition {
		return nil
	}
	if slices.ContainsFunc(e.stack, func(open expansion) bool { return open.macro == m }) {
		name.painted = true
		return nil
	}
	return m
}

// replace pushes the expansion of a name, if it has one.
func (e *expander) replace(name *token) bool {
	m := e.macroFor(name)
	if m == nil {
		return false
	}
	d := m.parsed()
	call := macroCall{expander: e, definition: d, start: name.start, end: name.end}
	if d.isFunction && (!e.atParenthesis() || !call.collectArguments(name)) {
		return false
	}
	var tokens []token
	switch file := e.pass.file.File; m.kind {
	case lineMacro:
		tokens = []token{call.madeUp(tokenNumber, strconv.AppendInt(nil, int64(file.LineOf(int(name.start))), 10))}
	case fileMacro:
		tokens = []token{call.madeUp(tokenQuoted, strconv.AppendQuote(nil, filepath.Base(file.Path)))}
	case pragmaMacro:
		e.push(call.pragma(), nil)
		return true
	default:
		tokens = call.substitute(d.body)
	}
	if len(tokens) > 0 {
		tokens[0].spaced = name.spaced
	} else if name.spaced && e.hasPending() {
		e.stack[len(e.stack)-1].tokens[0].spaced = true
	}
	e.push(tokens, m)
	return true
}

// answerQuery turns "defined" or "__has_include", with its operand, into a number.
func (e *expander) answerQuery(t *token) bool {
	var answer bool
	switch string(t.text) {
	case "defined":
		name := e.take()
		if name.is("(") {
			name = e.take()
			e.take()
		}
		answer = name.kind == tokenName && e.pass.lookUp(name.text) != nil
	case "__has_include", "__has_include_next":
		e.take()
		var operand []token
		for t := e.take(); t.kind != tokenEnd && !t.is(")"); t = e.take() {
			operand = append(operand, t)
		}
		answer = e.pass.hasInclude(e.headerNamed(operand))
	default:
		return false
	}
	t.kind, t.text = tokenNumber, strconv.AppendInt(nil, truth(answer).value, 10)
	return true
}

func (e *expander) headerNamed(tokens []token) headerName {
	if len(tokens) > 0 && tokens[0].kind == tokenName {
		tokens = e.expand(tokens)
	}
	name, _ := parseHeaderName(spell(tokens), 0)
	return name
}

func spell(tokens []token) []byte {
	text := make([]byte, 0, 8*len(tokens))
	for i, t := range tokens {
		if i > 0 && t.spaced {
			text = append(text, ' ')
		}
		text = append(text, t.text...)
	}
	return text
}
