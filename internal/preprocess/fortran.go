package preprocess

import (
	"bytes"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"offlint/internal/source"
)

const continuationColumn = 5 // counted from 0

var (
	startsFixedComment = setOf("cC*")
	freeFormSuffixes   = []string{".f90", ".f95", ".f03", ".f08", ".cuf"}
	templateBlocks     = []string{"if", "for", "def", "call", "block", "mute"}
)

// findFortranDirectives also guesses the form, and returns where the sentinels' words begin.
func (o *outline) findFortranDirectives() (sentinels []int32) {
	src := o.Content
	o.fixedForm = !slices.Contains(freeFormSuffixes, strings.ToLower(filepath.Ext(o.Path)))
	for at := o.start; at < len(src); {
		first := skipIndent(src, at)
		if first == len(src) {
			break
		}
		end := nextLine(src, first)
		switch c := src[first]; {
		case c == '!' || first == at && startsFixedComment[c]:
			if hasAt(src, first+1, "$") {
				sentinels = append(sentinels, int32(first+2))
			}
		case first-at == continuationColumn && o.fixedForm && src[at] == ' ' && !startsDirective(src, first):
		case (c == '#' || c == '$' || c == '@') && hasAt(src, first+1, ":"), hasAt(src, first, "#!"):
			end = templateEnd(src, first)
			o.directives = append(o.directives, directive{kind: templateDirective, start: int32(at), keyword: int32(first), end: int32(end)})
		case c == '#':
			end = nextTraditionalLine(src, first)
			o.addDirective(at, first, end)
		case c == '/' && hasAt(src, first, "/*"):
			end = nextLine(src, skipBlockComment(src, first))
		case isLetter[c]:
			if first-at < continuationColumn && bytes.IndexByte(src[at:first], '\t') < 0 && (first > at || c|0x20 != 'd') {
				o.fixedForm = false
			}
			if c|0x20 == 'i' && hasFoldedAt(src, first, "include") {
				o.addIncludeLine(at, first, end)
			}
		}
		at = end
	}
	return sentinels
}

func skipIndent(src []byte, at int) int { return skipAll(src, source.SkipSpaces(src, at), &isBlank) }

func startsDirective(src []byte, at int) bool {
	word := skipAll(src, at+1, &isBlank)
	return src[at] == '#' && directiveKinds[string(src[word:skipAll(src, word, &isWord)])] != ignoredDirective
}

func (o *outline) addIncludeLine(start, keyword, end int) {
	operands := keyword + len("include")
	if header, _ := parseHeaderName(o.Content[:end], operands); header.path != "" && !header.angled {
		o.directives = append(o.directives, directive{
			kind: includeDirective, header: header,
			start: int32(start), keyword: int32(keyword), operands: int32(operands), end: int32(end),
		})
	}
}

func nextTraditionalLine(src []byte, at int) int {
	for at < len(src) {
		switch c := src[at]; {
		case c == '\n':
			return at + 1
		case c == '"' || c == '\'':
			at = skipFortranQuote(src, at)
		case hasAt(src, at, "/*"):
			at = skipBlockComment(src, at)
		default:
			at = max(at+1, skipSplice(src, at))
		}
	}
	return len(src)
}

// templateEnd passes a line of fypp, or all of the block that it opens: both arms of an
// "#:if" together would be a program that nobody wrote.
func templateEnd(src []byte, at int) int {
	for depth := 0; at < len(src); {
		first := skipAll(src, at, &isBlank)
		at = nextLine(src, first)
		if hasAt(src, first, "#:") {
			start := skipAll(src, first+2, &isBlank)
			word, closes := strings.CutPrefix(string(src[start:skipAll(src, start, &isWord)]), "end")
			if closes {
				depth--
			} else if slices.Contains(templateBlocks, word) {
				depth++
			}
		}
		if depth <= 0 && !bytes.HasSuffix(bytes.TrimSpace(src[first:at]), []byte("&")) {
			break
		}
	}
	return at
}

var endsPlainFortran = setOf("\n!\"'/{")

// walkFortran reports the features of src[at:], which is whole lines with no directive. Unless wanted is nil, it may leave out other names.
func walkFortran(src []byte, at int, fixedForm bool, wanted *symbolTable, visit visitor) {
	var quote byte // of a literal that goes on from the line before
	for at < len(src) {
		code, isCode := fortranLineStart(src, at, fixedForm, visit)
		if !isCode {
			at = nextLine(src, code)
			continue
		}
		if quote != 0 {
			if length := bytes.IndexByte(src[code:lineEnd(src, code)], quote); length >= 0 {
				code += length + 1
			}
		}
		at, quote = walkFortranLine(src, code, wanted, visit)
	}
}

// fortranLineStart passes a line's margin and sentinel, and says whether code follows.
func fortranLineStart(src []byte, at int, fixedForm bool, visit visitor) (code int, isCode bool) {
	first := skipIndent(src, at)
	if first == len(src) || src[first] == '\n' {
		return first, false
	}
	switch c := src[first]; {
	case fixedForm && first-at == continuationColumn && src[at] == ' ':
		return first + 1, true
	case c != '!' && (!fixedForm || first > at || !startsFixedComment[c]):
		return first, true
	case hasAt(src, first+1, "$"), hasAt(src, first+1, "@"):
		end := skipAll(src, first+2, &isWord)
		visit(sentinelFeature, first+2, end)
		return end, true
	case c == '!' && first+1 < len(src) && isLetter[src[first+1]]:
		visit(commentedNameFeature, first+1, skipAll(src, first+1, &isWord))
	}
	return first, false
}

type byteClass struct {
	inWord uint16 // a mask
	ends   uint8  // 1 if it ends plain code
}

var plainBytes = func() (table [256]byteClass) {
	for c := range table {
		if isWord[c] {
			table[c].inWord = math.MaxUint16
		} else if endsPlainFortran[c] {
			table[c].ends = 1
		}
	}
	return table
}()

// skipPlainFortran passes punctuation and the words that are surely no symbols. Nearly all code goes
// through here, so it does not branch where a word ends: that comes too irregularly to be predicted.
func (s *symbolTable) skipPlainFortran(src []byte, from int) int {
	var hash uint16
	at := from
	for ; at < len(src); at++ {
		class := plainBytes[src[at]]
		if s.rolled[hash]&^uint8(class.inWord)|class.ends != 0 {
			break
		}
		hash = roll(hash, src[at]) & class.inWord
	}
	for s.rolled[hash] != 0 && at > from && isWord[src[at-1]] {
		at--
	}
	return at
}

func walkFortranLine(src []byte, at int, wanted *symbolTable, visit visitor) (next int, openQuote byte) {
	for at < len(src) {
		if wanted != nil {
			if at = wanted.skipPlainFortran(src, at); at == len(src) {
				break
			}
		}
		c, start := src[at], at
		at++
		switch {
		case isWord[c]:
			if at = skipAll(src, at, &isWord); isLetter[c] {
				visit(nameFeature, start, at)
			}
		case !endsPlainFortran[c]:
		case c == '\n':
			return at, openQuote
		case c == '!':
			return nextLine(src, at), 0
		case c == '{':
			if start > 0 && strings.IndexByte("$#@", src[start-1]) >= 0 {
				at = lineEnd(src, at)
				visit(templateFeature, start-1, at)
			}
		case c == '/':
			if end, isComment := fortranBlockComment(src, start); isComment {
				at = end
				visit(commentFeature, start, end)
			}
		default:
			at = skipFortranQuote(src, start)
			if bytes.HasSuffix(bytes.TrimSpace(src[start:at]), []byte("&")) {
				openQuote = c
			}
		}
	}
	return at, 0
}

// fortranBlockComment finds a C comment. Formats may hold "/*" too, so one
// that follows code has to end on its line.
func fortranBlockComment(src []byte, at int) (end int, isComment bool) {
	if !hasAt(src, at, "/*") {
		return at, false
	}
	before := bytes.TrimRight(src[:at], " \t")
	if len(before) == 0 || before[len(before)-1] == '\n' || string(before) == source.BOM {
		return skipBlockComment(src, at), true
	}
	length := bytes.Index(src[at+2:lineEnd(src, at)], []byte("*/"))
	return at + length + 4, length >= 0
}

// continuationAfter finds where a statement goes on, in the lines from at. A comment
// line there is passed over. If ampersand is false, only a mark in column 6 continues it.
func continuationAfter(src []byte, at int, ampersand bool) (resume int, found bool) {
	for at < len(src) {
		code, isCode := fortranLineStart(src, at, !ampersand, func(featureKind, int, int) {})
		switch next := skipAll(src, code, &isBlank); {
		case !isCode:
			at = nextLine(src, code)
		case !ampersand:
			return code, code-at == continuationColumn+1 && src[code-1] != '0'
		case hasAt(src, next, "&"):
			return next + 1, true
		default:
			return code, true
		}
	}
	return at, false
}
