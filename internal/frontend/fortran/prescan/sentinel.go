package prescan

import (
	"bytes"

	"offlint/internal/directive"
	"offlint/internal/ir"
	"offlint/internal/source"
)

const sentinelLength = len("!$acc")

var (
	families     = []string{"acc", "omp", "cuf"}
	conditionals = []string{"@acc", "@cuf", "@cuda", "$"}
)

// spells reports whether the input holds a lower-case word at an offset, in any case.
func (r *Reader) spells(offset int, word string) bool {
	for i := range len(word) {
		if lower(r.at(offset+i)) != word[i] {
			return false
		}
	}
	return true
}

// family returns the word of the directive sentinel that a comment mark starts, or "".
func (r *Reader) family(mark int) string {
	if r.at(mark+1) == '$' {
		for _, family := range families {
			if r.spells(mark+2, family) {
				return family
			}
		}
	}
	return ""
}

// conditionalLength returns the length of the conditional sentinel that a comment mark may start, or 0.
func (r *Reader) conditionalLength(mark int) int {
	if c := r.at(mark + 1); c == '$' || c == '@' {
		for _, word := range conditionals {
			if r.spells(mark+1, word) {
				return 1 + len(word)
			}
		}
	}
	return 0
}

func (r *Reader) endsSentinel(offset int) bool {
	c := r.at(offset)
	return isBlank[c] || c == '&' || c == '\n'
}

// A sentinel is the start of a directive line, right or mistyped.
type sentinel struct {
	family    string // "" if the line has none
	mark, end int
	mistyped  bool
}

// sentinelAt judges a line from its first byte that is not blank, if that starts a comment or is a dollar sign.
func (r *Reader) sentinelAt(mark int) sentinel {
	if family := r.family(mark); family != "" && r.src[mark] != '$' {
		end := mark + sentinelLength
		lacksBlank := !r.endsSentinel(end) && (r.layout.Form != ir.FixedForm || IsLetter(r.src[end]))
		if lacksBlank && r.spells(end, family[2:]) && r.endsSentinel(end+1) {
			end++ // a doubled letter
		}
		return sentinel{family, mark, end, lacksBlank}
	}
	word, hasDollar := mark+1, true
	switch next := r.skipBlanks(word); {
	case r.at(mark) == '$' && r.at(next) == '!', r.at(mark) != '$' && r.at(next) == '$':
		word = r.skipBlanks(next + 1)
	case r.at(mark) == '$':
	case r.at(word) == '&', r.at(word) == '%', r.at(word) == '@':
		word, hasDollar = word+1, false
	default:
		hasDollar = false
	}
	end := word
	for IsLetter(r.at(end)) || IsDigit(r.at(end)) {
		end++
	}
	if word == mark+1 && end-word == len("acc") && r.at(end) == '$' && r.endsSentinel(end+1) { // the dollar sign comes last
		return sentinel{directive.IntendedFamily(r.src[word:end]), mark, end + 1, true}
	}
	if end == word || !r.endsSentinel(end) || !hasDollar && end-word != len("acc") {
		return sentinel{}
	}
	// With a slip in the marks as well as in the word, it is no longer evident that a directive was meant.
	family := directive.IntendedFamily(r.src[word:end])
	if isExact := end-word == len(family) && r.spells(word, family); !isExact && (word != mark+len("!$") || r.src[mark+1] != '$') {
		return sentinel{}
	}
	return sentinel{family, mark, end, true}
}

// textEnd returns the end of a directive's text in a line, before any comment, blanks and continuation mark.
func (r *Reader) textEnd(offset, end int) (stop int, continued bool) {
	if comment := bytes.IndexByte(r.src[offset:end], '!'); comment >= 0 {
		end = offset + comment
	}
	for end > offset && isBlank[r.src[end-1]] {
		end--
	}
	if end > offset && r.src[end-1] == '&' {
		return end - 1, true
	}
	return end, false
}

// Joined returns the Text of a directive with its map back to the user's text.
func (s *Statement) Joined(input *source.Text) *source.Text {
	joined := &source.Text{Bytes: make([]byte, 0, len(s.Text))}
	start := 0
	for i := range s.Offsets {
		if i+1 == len(s.Offsets) || s.Offsets[i+1] != s.Offsets[i]+1 {
			joined.Copy(input, int(s.Offsets[start]), int(s.Offsets[i])+1)
			start = i + 1
		}
	}
	copy(joined.Bytes, s.Text)
	return joined
}
