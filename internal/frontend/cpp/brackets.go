package cpp

var braceSteps = [256]int8{tLBrace: 1, tRBrace: -1}

// matchBrackets pairs brackets. Those left over become strays, so every opener that remains has a match.
func (t *tokens) matchBrackets() {
	list, depth := t.list, 0
	for i := range list {
		depth += int(braceSteps[list[i].kind])
	}
	var room [32]int
	m := matcher{tokens: t, open: room[:0]}
	for i := range list {
		switch kind := list[i].kind; kind {
		case tLParen, tLBracket, tLaunchOpen:
			m.open = append(m.open, i)
		case tLBrace:
			m.open = append(m.open, i)
			m.braces++
		case tRParen, tRBracket, tLaunchClose:
			m.close(i, kind-1)
		case tRBrace:
			for m.top() != tLBrace && m.braces > 0 {
				m.abandon()
			}
			// Where braces do not add up, the layout says which one is the odd one out.
			for depth > 0 && m.braces > 1 && !m.indented(i) && (m.top() != tLBrace || m.indented(m.open[len(m.open)-1])) {
				if m.top() == tLBrace {
					depth--
				}
				m.abandon()
			}
			if depth < 0 && m.braces > 0 && m.indented(i) && !m.indented(m.open[len(m.open)-1]) && m.startsLine(i) {
				depth++
				list[i].kind = tStray
				continue
			}
			m.close(i, tLBrace)
		}
	}
	for len(m.open) > 0 {
		m.abandon()
	}
}

type matcher struct {
	*tokens
	open   []int
	braces int // how many of open are braces
}

func (m *matcher) top() tokenKind {
	if len(m.open) == 0 {
		return tEnd
	}
	return m.kind(m.open[len(m.open)-1])
}

func (m *matcher) pop() *token {
	if m.top() == tLBrace {
		m.braces--
	}
	opener := &m.list[m.open[len(m.open)-1]]
	m.open = m.open[:len(m.open)-1]
	return opener
}

func (m *matcher) abandon() { m.pop().kind = tStray }

func (m *matcher) close(i int, opener tokenKind) {
	if m.top() == opener {
		m.pop().match = int32(i)
	} else {
		m.list[i].kind = tStray
	}
}

// maxLineLookback keeps indented cheap in a file that is one long line.
const maxLineLookback = 256

// indented reports whether a token's line starts with a blank.
func (m *matcher) indented(i int) bool {
	at := int(m.list[i].start)
	near := m.text[max(0, at-maxLineLookback) : at+1]
	return near[lineStart(near, len(near))] <= ' '
}

// matchAngles pairs each "<" that may open template arguments with its ">".
// Whether it does is settled later, when the names in scope are known.
func (t *tokens) matchAngles() {
	for i := range t.list {
		if angle := &t.list[i]; angle.kind == tLess {
			if angle.match == 0 {
				t.matchAnglesFrom(i)
			}
			angle.match = max(0, angle.match)
		}
	}
}

// unpaired marks a "<" that matchAnglesFrom has been past.
const unpaired = -1

// matchAnglesFrom pairs a "<" and those that follow it within the same brackets, until none is open.
func (t *tokens) matchAnglesFrom(first int) {
	open := make([]int, 0, 8)
	for i := first; i == first || len(open) > 0; i = t.skip(i) {
		switch t.kind(i) {
		case tRParen, tRBracket, tRBrace, tLaunchClose, tSemicolon, tEnd:
			return
		case tLess:
			t.list[i].match = unpaired
			before, after := t.kind(i-1), t.kind(i+1)
			lambda := before == tRBracket && (after == tTypename || after == tTag || after == tBuiltin && t.kind(i+2) == tName)
			// Inside template arguments, "N < 4" and "I<sizeof(T)" compare.
			comparison := before == tName && len(open) > 0 &&
				(t.spaced(i) && t.spaced(i+1) && !t.spaced(open[len(open)-1]+1) || after == tSizeof && len(t.bytes(i-1)) == 1)
			if (before == tName || before == tTemplate || before == tCast || lambda) && !comparison {
				open = append(open, i)
			}
		case tGreater:
			t.list[open[len(open)-1]].match = int32(i)
			open = open[:len(open)-1]
		}
	}
}
