package preprocess

import (
	"bytes"

	"offlint/internal/source"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenName
	tokenNumber
	tokenQuoted
	tokenPunctuation
	tokenPragmaOpen
	tokenPragmaClose
)

type token struct {
	text       []byte
	start, end int32 // in the file being read; for a token from a body, the macro's use
	spelling   int32 // of a string made by #: 1 + its index in expander.spellings
	kind       tokenKind
	spaced     bool // white space comes before it
	fromBody   bool
	painted    bool // never to be expanded
}

func (t token) is(text string) bool { return string(t.text) == text }

type byteSet [256]bool

func setOf(members string) (set byteSet) {
	for _, member := range []byte(members) {
		set[member] = true
	}
	return set
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

var (
	isLetter = setOf(letters)
	isWord   = setOf(letters + "0123456789")
	isDigit  = setOf("0123456789")
	isBlank  = setOf(" \t\r\f\v")
)

func skipAll(src []byte, at int, set *byteSet) int {
	for at < len(src) && set[src[at]] {
		at++
	}
	return at
}

func hasAt(src []byte, at int, text string) bool {
	return at+len(text) <= len(src) && string(src[at:at+len(text)]) == text
}

// hasFoldedAt is hasAt for a lower-case word that may be written in any case.
func hasFoldedAt(src []byte, at int, word string) bool {
	if at+len(word) > len(src) {
		return false
	}
	for i := range len(word) {
		if src[at+i]|0x20 != word[i]|0x20 {
			return false
		}
	}
	return true
}

// lineEnd returns the offset of the next newline, or the size.
func lineEnd(src []byte, at int) int {
	if length := bytes.IndexByte(src[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(src)
}

func nextLine(src []byte, at int) int { return min(lineEnd(src, at)+1, len(src)) }

// skipSplice passes a backslash-newline, if there is one.
func skipSplice(src []byte, at int) int {
	if src[at] == '\\' {
		if end := skipAll(src, at+1, &isBlank); hasAt(src, end, "\n") {
			return end + 1
		}
	}
	return at
}

func skipBlockComment(src []byte, at int) int {
	if length := bytes.Index(src[at+2:], []byte("*/")); length >= 0 {
		return at + length + 4
	}
	return len(src)
}

// skipComment passes a C++ comment, if there is one, but not the newline that ends it.
func skipComment(src []byte, at int) int {
	switch {
	case hasAt(src, at, "/*"):
		return skipBlockComment(src, at)
	case !hasAt(src, at, "//"):
		return at
	}
	for {
		end := lineEnd(src, at)
		if end == len(src) || !bytes.HasSuffix(bytes.TrimRight(src[at:end], " \t\r"), []byte{'\\'}) {
			return end
		}
		at = end + 1
	}
}

// skipCppQuote passes the literal or digit separator whose quote is at the offset.
// A literal that is not closed ends with its line.
func skipCppQuote(src []byte, at int) int {
	word := at
	for word > 0 && isWord[src[word-1]] && at-word < 32 {
		word--
	}
	quote := src[at]
	if quote == '\'' && word < at && (isDigit[src[word]] || word > 1 && src[word-1] == '\'' && isWord[src[word-2]]) {
		return at + 1
	}
	if quote == '"' {
		switch string(src[word:at]) {
		case "R", "LR", "uR", "UR", "u8R":
			if length := source.RawStringLength(src[at:]); length > 0 {
				return at + length
			}
		}
	}
	for at++; at < len(src); at++ {
		switch src[at] {
		case quote:
			return at + 1
		case '\n':
			return at
		case '\\':
			at = max(at+1, skipSplice(src, at)-1)
		}
	}
	return len(src)
}

// skipFortranQuote passes a literal, which has no escapes and ends with its line at the latest.
func skipFortranQuote(src []byte, at int) int {
	for end := at + 1; end < len(src); end++ {
		switch src[end] {
		case src[at]:
			return end + 1
		case '\n':
			return end
		case '\\':
			end = max(end, skipSplice(src, end)-1)
		}
	}
	return len(src)
}

// A dialect says how text is cut into tokens.
type dialect uint8

const (
	cppText          dialect = iota
	fortranDirective         // "//" is an operator, and "/**/" pastes
	fortranStatement         // the same, but the text ends at a newline or "!"
)

type lexer struct {
	src     []byte
	at      int
	dialect dialect
}

var pasteOperator = []byte("##")

func (l *lexer) next() token {
	before := l.at
	l.skipSpace()
	src, start := l.src, l.at
	t := token{start: int32(start), spaced: start > before, kind: tokenPunctuation}
	if start == len(src) || l.dialect == fortranStatement && (src[start] == '\n' || src[start] == '!') {
		return token{start: t.start, end: t.start}
	}
	switch first := src[start]; {
	case isLetter[first]:
		t.kind, l.at = tokenName, skipAll(src, start, &isWord)
	case isDigit[first]:
		t.kind, l.at = tokenNumber, l.numberEnd()
	case (first == '"' || first == '\'') && l.dialect == cppText:
		t.kind, l.at = tokenQuoted, skipCppQuote(src, start)
	case first == '"' || first == '\'':
		t.kind, l.at = tokenQuoted, skipFortranQuote(src, start)
	case l.atTraditionalPaste():
		l.at += len("/**/")
		t.text, t.end = pasteOperator, int32(l.at)
		return t
	default:
		l.at += operatorLength(src[start:])
	}
	t.text, t.end = src[start:l.at], int32(l.at)
	if t.kind == tokenQuoted && bytes.IndexByte(t.text, '\n') >= 0 {
		t.text = withoutSplices(t.text)
	}
	return t
}

// rest appends the remaining tokens. It stops past the limit of tokens from one use of a macro, which a line that long cannot meet either.
func (l *lexer) rest(tokens []token) []token {
	for t := l.next(); t.kind != tokenEnd && len(tokens) <= maxUseTokens; t = l.next() {
		tokens = append(tokens, t)
	}
	return tokens
}

func (l *lexer) atTraditionalPaste() bool {
	return l.dialect == fortranDirective && l.at > 0 && isWord[l.src[l.at-1]] &&
		hasAt(l.src, l.at, "/**/") && l.at+4 < len(l.src) && isWord[l.src[l.at+4]]
}

func (l *lexer) skipSpace() {
	for l.at < len(l.src) {
		end := l.at
		switch c := l.src[l.at]; {
		case isBlank[c], c == '\n' && l.dialect != fortranStatement:
			end++
		case c == '\\':
			end = skipSplice(l.src, l.at)
		case c == '/' && l.dialect == cppText:
			end = skipComment(l.src, l.at)
		case c == '/' && l.dialect == fortranDirective && hasAt(l.src, l.at, "/*") && !l.atTraditionalPaste():
			end = skipBlockComment(l.src, l.at)
		}
		if end == l.at {
			return
		}
		l.at = end
	}
}

func (l *lexer) numberEnd() int {
	src, end := l.src, skipAll(l.src, l.at, &isWord)
	for l.dialect == cppText && end < len(src) {
		c, previous := src[end], src[end-1]|0x20
		isSign := (c == '+' || c == '-') && (previous == 'e' || previous == 'p')
		isSeparator := c == '\'' && end+1 < len(src) && isWord[src[end+1]]
		if c != '.' && !isSign && !isSeparator {
			break
		}
		end = skipAll(src, end+1, &isWord)
	}
	return end
}

func operatorLength(text []byte) int {
	switch string(text[:min(3, len(text))]) {
	case "...", "<<<", ">>>", "<<=", ">>=", "<=>", "->*":
		return 3
	}
	if len(text) > 1 && formsOperator(text[0], text[1]) {
		return 2
	}
	return 1
}

func formsOperator(first, second byte) bool {
	switch string([]byte{first, second}) {
	case "##", "&&", "||", "<<", ">>", "<=", ">=", "==", "!=", "++", "--", "->", "::", "//",
		"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return true
	}
	return false
}

func withoutSplices(text []byte) []byte {
	joined := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		if end := skipSplice(text, at); end > at {
			at = end
			continue
		}
		joined = append(joined, text[at])
		at++
	}
	return joined
}
