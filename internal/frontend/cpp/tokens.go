package cpp

import (
	"bytes"
	"slices"
	"unsafe"
)

// run is a half-open range of tokens.
type run struct{ from, to int }

func (r run) empty() bool { return r.from >= r.to }

func one(i int) run { return run{i, i + 1} }

// tokens is a lexed stretch of text. Any index is safe: outside the list there is tEnd.
type tokens struct {
	text []byte
	list []token
	// hasWordsOfCpp says that C would give other tokens.
	hasWordsOfCpp bool
}

func (t *tokens) all() run { return run{1, len(t.list)} }

func (t *tokens) at(i int) *token {
	if uint(i) >= uint(len(t.list)) {
		i = 0
	}
	return &t.list[i]
}

func (t *tokens) kind(i int) tokenKind { return t.at(i).kind }

func (t *tokens) isAny(i int, kinds ...tokenKind) bool { return slices.Contains(kinds, t.kind(i)) }

func (t *tokens) bytes(i int) []byte { return t.text[t.at(i).start:t.at(i).end] }

func (t *tokens) is(i int, word string) bool { return string(t.bytes(i)) == word }

// word returns a token's spelling, without the blanks in an operator's name. It is no copy, since a text never changes.
func (t *tokens) word(i int) string {
	spelling := t.bytes(i)
	if t.at(i).flags == isOperatorName {
		spelling = bytes.Join(bytes.Fields(spelling), nil)
	}
	return unsafe.String(unsafe.SliceData(spelling), len(spelling))
}

func (t *tokens) spaced(i int) bool { return t.at(i-1).end < t.at(i).start }

func (t *tokens) startsLine(i int) bool {
	return t.kind(i) == tEnd || bytes.IndexByte(t.text[t.at(i-1).end:t.at(i).start], '\n') >= 0
}

// looksLikeMacro reports whether a name is spelt in capitals, or between underscores.
func (t *tokens) looksLikeMacro(i int) bool {
	spelling := t.bytes(i)
	return t.kind(i) == tName && len(spelling) > 1 &&
		(spelling[0] == '_' && spelling[len(spelling)-1] == '_' || !bytes.ContainsFunc(spelling, func(c rune) bool { return c >= 'a' && c <= 'z' }))
}

// closer returns the index of the bracket that closes the one at i.
func (t *tokens) closer(i int) int { return int(t.at(i).match) }

func (t *tokens) inside(open int) run { return run{open + 1, t.closer(open)} }

// skip steps over one token, or over a group in brackets other than angles.
func (t *tokens) skip(i int) int {
	if token := t.at(i); token.match != 0 && token.kind != tLess {
		return int(token.match) + 1
	}
	return i + 1
}

// skipParens steps over a group in parentheses, if there is one.
func (t *tokens) skipParens(i int) int {
	if t.kind(i) == tLParen {
		return t.skip(i)
	}
	return i
}

// skipAngles steps over template arguments, if there are any.
func (t *tokens) skipAngles(i int) int {
	if t.kind(i) == tLess && t.closer(i) != 0 {
		return t.closer(i) + 1
	}
	return i
}

// find returns the first token of one of the kinds outside brackets, or the run's end.
func (t *tokens) find(in run, kinds ...tokenKind) int {
	for i := in.from; i < in.to; i = t.skip(i) {
		if t.isAny(i, kinds...) {
			return i
		}
	}
	return in.to
}

func (t *tokens) contains(in run, kinds ...tokenKind) bool { return t.find(in, kinds...) < in.to }

// holdsStatements tells a block from a braced list.
func (t *tokens) holdsStatements(open int) bool {
	return t.contains(t.inside(open), tSemicolon, tIf, tFor, tWhile, tSwitch, tTry, tPragma)
}
