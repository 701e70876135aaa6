package cpp

import (
	"bytes"
	"slices"

	"offlint/internal/source"
)

// dialect says which words are keywords.
type dialect uint8

const (
	dialectCpp dialect = iota
	dialectC
)

// lexicon finds the meaning of a spelling by its first byte and its length, which is quicker than hashing it.
type lexicon [256]struct {
	lengths   uint64 // a bit for each
	spellings []spelling
}

type spelling struct {
	text string
	meaning
}

func newLexicon(tables ...map[string]meaning) *lexicon {
	l := new(lexicon)
	for _, table := range tables {
		for text, meaning := range table {
			group := &l[text[0]]
			group.lengths, group.spellings = group.lengths|1<<len(text), append(group.spellings, spelling{text, meaning})
		}
	}
	return l
}

func (l *lexicon) find(text []byte) (meaning, bool) {
	if group := &l[text[0]]; group.lengths>>len(text)&1 != 0 {
		for i := range group.spellings {
			if known := &group.spellings[i]; len(known.text) == len(text) && known.text[len(text)-1] == text[len(text)-1] && known.text == string(text) {
				return known.meaning, true
			}
		}
	}
	return meaning{}, false
}

var (
	keywords  = [...]*lexicon{dialectCpp: newLexicon(keywordsOfC, keywordsOfCpp), dialectC: newLexicon(keywordsOfC)}
	operators = newLexicon(punctuation)
)

var wordBytes, singlePunctuation = func() (word [256]bool, single [256]meaning) {
	for c := range 256 {
		word[c] = c == '_' || c == '$' || c >= 0x80 || source.IsDigit(byte(c)) || c|0x20 >= 'a' && c|0x20 <= 'z'
		single[c] = meaning{kind: tStray}
		if known, ok := punctuation[string(rune(c))]; ok {
			single[c] = known
		}
	}
	return word, single
}()

func classify(word []byte, dialect dialect) meaning {
	if found, ok := keywords[dialect].find(word); ok {
		return found
	}
	return meaning{kind: tName}
}

// lex returns the tokens of text[start:end], tidied and with their brackets
// matched, in the buffer given. The first token is a tEnd, so that index 0 can stand for none;
// past maxTokens, not even that is there. bodies may be nil.
func lex(text []byte, start, end int, dialect dialect, tokens []token, bodies *folder) []token {
	text = text[:end]
	tokens = append(tokens[:0], token{})
	numbers, lastComma := 0, 0 // numbers counts the tokens since the last that cannot be part of a table
	for at := start; at < end; {
		c := text[at]
		if c <= ' ' {
			at++
			continue
		}
		next, found := at+1, meaning{}
		switch {
		case source.IsDigit(c) || c == '.' && next < end && source.IsDigit(text[next]):
			next, found.kind = numberEnd(text, at), tNumber
		case wordBytes[c]:
			next = wordEnd(text, at)
			if next < end && (text[next] == '"' || text[next] == '\'') && isEncodingPrefix(text[at:next]) {
				next, found.kind = quotedEnd(text, next, text[next-1] == 'R')
			} else {
				found = classify(text[at:next], dialect)
			}
		case c == '"' || c == '\'':
			next, found.kind = quotedEnd(text, at, false)
		case c == '#':
			next, found.kind = hashLineEnd(text, at)
		default:
			next, found = punctuationEnd(text, at)
		}
		if found.kind == tNumber || found.kind == tComma || found.kind == tSign {
			numbers++
		} else {
			numbers = 0
		}
		if found.kind == tComma && numbers > 2*maxListTokens && lastComma > len(tokens)-numbers {
			tokens = tokens[:lastComma] // a table's numbers are never read, and can fill megabytes
		} else if found.kind == tComma {
			lastComma = len(tokens)
		}
		if found.kind == tLBrace && bodies != nil {
			if closer := bodies.fold(tokens, at); closer > 0 {
				tokens, at = append(tokens, token{start: int32(at), end: int32(next), meaning: found}), closer
				continue
			}
		}
		if found.kind != tIgnored {
			if len(tokens) > maxTokens {
				return tokens[:0]
			}
			if len(tokens) == cap(tokens) {
				tokens = slices.Grow(tokens, len(tokens))
			}
			tokens = append(tokens, token{start: int32(at), end: int32(next), meaning: found})
		}
		at = next
	}
	tokens = tidy(text, tokens)
	matchBrackets(text, tokens)
	matchAngles(text, tokens)
	return tokens
}

func wordEnd(text []byte, at int) int {
	for at < len(text) && wordBytes[text[at]] {
		at++
	}
	return at
}

func numberEnd(text []byte, at int) int {
	for at++; at < len(text); at++ {
		c, before := text[at], text[at-1]|0x20
		exponentSign := (c == '+' || c == '-') && (before == 'e' || before == 'p')
		separator := c == '\'' && at+1 < len(text) && wordBytes[text[at+1]]
		if !wordBytes[c] && c != '.' && !exponentSign && !separator {
			break
		}
	}
	return at
}

func isEncodingPrefix(word []byte) bool {
	switch string(bytes.TrimSuffix(word, []byte("R"))) {
	case "", "L", "u", "U", "u8":
		return true
	}
	return false
}

// quotedEnd reads from an opening quote. One that is never closed is a stray.
func quotedEnd(text []byte, at int, raw bool) (int, tokenKind) {
	quote, kind := text[at], tString
	if quote == '\'' {
		kind = tChar
	} else if raw {
		delimiter, content, _ := bytes.Cut(text[at+1:], []byte("("))
		_, rest, closed := bytes.Cut(content, []byte(")"+string(delimiter)+`"`))
		if !closed {
			return len(text), tStray
		}
		return len(text) - len(rest), tString
	}
	for i := at + 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case quote:
			return i + 1, kind
		}
	}
	return at + 1, tStray
}

// hashLineEnd reads a line that the preprocessor left. Pragmas of no offload model are ignored.
func hashLineEnd(text []byte, at int) (int, tokenKind) {
	line, _, _ := bytes.Cut(text[at:], []byte("\n"))
	line = bytes.TrimRight(line, " \t\r")
	word, rest := cutWord(line[1:])
	family, _ := cutWord(rest)
	switch {
	case word == "pragma" && (family == "acc" || family == "omp"):
		return directiveEnd(text, family, at+len(line)-len(rest), at+len(line)), tPragma
	case word == "include":
		return at + len(line), tInclude
	case at > 0 && len(bytes.TrimSpace(text[lineStart(text, at):at])) > 0:
		return at + 1, tStray
	}
	return at + len(line), tIgnored
}

func cutWord(text []byte) (word string, rest []byte) {
	text = bytes.TrimLeft(text, " \t")
	end := wordEnd(text, 0)
	return string(text[:end]), text[end:]
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

func punctuationEnd(text []byte, at int) (int, meaning) {
	single := singlePunctuation[text[at]]
	alone := single.kind >= tLParen && single.kind <= tComma
	if !alone && at+1 < len(text) && singlePunctuation[text[at+1]].kind > tComma {
		for end := min(at+3, len(text)); end > at+1; end-- {
			if found, ok := operators.find(text[at:end]); ok {
				return end, found
			}
		}
	}
	return at + 1, single
}
