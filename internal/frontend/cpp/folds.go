package cpp

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"
	"sync"

	"offlint/internal/ir"
)

// A fold is a function's body that the scan sees as a pair of empty braces. Most bodies
// are the same in each reading of a file and in its copies, and so are lexed only once.
type fold struct {
	start int32
	*bodySurvey
}

// bodySurvey is all that the scan needs to know of a body.
type bodySurvey struct {
	signs
	externs []ir.NameKey
	names   []nameUse
}

// folder picks the bodies to fold while a file is lexed.
type folder struct {
	file  *file
	folds []fold
	// resume is the end of the last braces that were left open. Nothing in them is tried again.
	resume int
}

// fold returns the offset of the brace that closes the one at open, or 0 to have the lexer go inside.
func (f *folder) fold(before []token, open int) int {
	text := f.file.text.Bytes
	if open < f.resume || !endsLikeHead(before) {
		return 0
	}
	f.resume = braceEnd(text, open)
	// A class, a lambda or a braced list goes on after its brace.
	if rest := bytes.TrimLeft(text[f.resume:], " \t\r\n"); len(rest) > 0 && bytes.IndexByte([]byte(";,)"), rest[0]) >= 0 {
		return 0
	}
	survey := f.file.parser.bodies.survey(f.file, extent{int32(open), int32(f.resume)})
	if survey == nil {
		return 0
	}
	f.folds = append(f.folds, fold{int32(open), survey})
	return f.resume - 1
}

func endsLikeHead(list []token) bool {
	last := len(list) - 1
	for list[last].kind == tQualifier || list[last].kind == tNoexcept || list[last].kind == tTry {
		last--
	}
	return list[last].kind == tRParen || list[last].kind == tName && (list[last-1].kind == tRParen || list[last-1].kind == tQualifier && list[last-2].kind == tRParen)
}

var isBraceOrQuote = [256]bool{'{': true, '}': true, '"': true, '\'': true}

// braceEnd guesses where braces end. Lexing them shows whether it was right.
func braceEnd(text []byte, open int) int {
	depth := 0
	for at := open; at < len(text); at++ {
		switch c := text[at]; {
		case !isBraceOrQuote[c]:
		case c == '{':
			depth++
		case c != '}':
			end, _ := quotedEnd(text, at, false)
			at = end - 1
		case depth == 1:
			return at + 1
		default:
			depth--
		}
	}
	return len(text)
}

func (r *reader) foldsIn(in run) []fold {
	text := r.extent(in)
	position := func(offset int32) int {
		index, _ := slices.BinarySearchFunc(r.folds, offset, func(f fold, offset int32) int { return cmp.Compare(f.start, offset) })
		return index
	}
	return r.folds[position(text.start):position(text.end)]
}

// surveyCache holds the surveys of the bodies seen so far. It starts afresh when it is full.
type surveyCache struct {
	mutex   sync.Mutex
	surveys map[bodyKey]*bodySurvey
}

type bodyKey struct {
	fingerprint uint64
	dialect     dialect
}

var fingerprintSeed = maphash.MakeSeed()

func fingerprint(text []byte) uint64 { return maphash.Bytes(fingerprintSeed, text) }

// survey returns nil unless the text is one pair of braces, with all its brackets in order.
func (c *surveyCache) survey(f *file, text extent) *bodySurvey {
	key := bodyKey{fingerprint(f.text.Bytes[text.start:text.end]), dialectCpp}
	c.mutex.Lock()
	survey, known := c.surveys[key]
	if f.dialect == dialectC && (survey == nil || survey.hasWordsOfCpp) {
		key.dialect = dialectC
		survey, known = c.surveys[key]
	}
	c.mutex.Unlock()
	if known {
		return survey
	}
	r := f.read(text, place{})
	defer r.close()
	if len(r.list) > 0 && r.skip(1) == len(r.list) && !r.hasStrays() {
		survey = &bodySurvey{r.signsIn(r.all()), r.externs(), r.namesUsed(r.all(), run{})}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.surveys == nil || len(c.surveys) >= maxCachedSurveys {
		c.surveys = map[bodyKey]*bodySurvey{}
	}
	c.surveys[key] = survey
	return survey
}

func (t *tokens) hasStrays() bool {
	return slices.ContainsFunc(t.list, func(token token) bool { return token.kind == tStray })
}
