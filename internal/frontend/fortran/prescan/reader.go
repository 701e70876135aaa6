// Package prescan cuts Fortran text into statements and directives. It joins
// continuation lines, drops comments and needless blanks, folds case, and
// remembers where each byte came from.
package prescan

import (
	"bytes"
	"fmt"

	"offlint/internal/ir"
	"offlint/internal/source"
)

// MaxLength is the most characters that a statement or directive may have, without blanks and strings.
const MaxLength = 1_000_000

var (
	tooLong      = fmt.Sprintf("the statement is longer than the limit of %d characters", MaxLength)
	unclosedText = "a string is not closed"
)

// Kind says what a Statement holds.
type Kind uint8

// The kinds.
const (
	Code      Kind = iota
	Directive      // Text starts at the family word, and keeps its case and blanks
	Include        // a #include line; Text is all of it
)

// Statement is one statement. Its slices last until the Reader moves on.
type Statement struct {
	Kind  Kind
	Label int
	// Text is in lower case. Free form keeps one blank between two words, and fixed
	// form none. Each string or Hollerith constant is cut down to two quotes.
	Text    []byte
	Offsets []int32 // of each byte of Text in the input
	// From and To enclose it in the input, from a directive's sentinel but without a label.
	From, To int
	// Start and End are places to Seek to, to read this statement and the next one.
	Start, End int
	Fault      string // why it cannot be read
	// Flaw is set for a directive whose continuation mark, at FlawAt in the input, leads nowhere.
	Flaw   ir.Flaw
	FlawAt int

	contents []byte
	literals []literal
}

// A literal is a string's content, and the index in Text of its first quote.
type literal struct{ at, start int32 }

// Layout is how a file's lines are to be read.
type Layout struct {
	Form      ir.Form
	LineLimit int
}

// Reader reads statements one after another. It may be reused, to spare its buffers.
type Reader struct {
	Statement
	// Slips are those in the statement and in the comments before it.
	Slips []ir.Slip

	input    *source.Text
	src      []byte
	layout   Layout
	position int

	surelyFixed verdict // asked only once a sentinel is indented

	quote     byte // of the string that is open
	hollerith int  // characters that are left of the constant that is open
}

// Reset starts reading a text from its beginning.
func (r *Reader) Reset(input *source.Text, layout Layout) {
	r.input, r.src, r.layout, r.position = input, input.Bytes, layout, 0
	r.surelyFixed = unasked
}

// Seek moves to the Start or End of a statement.
func (r *Reader) Seek(position int) { r.position = position }

// Next reads a statement, and reports whether there was one.
func (r *Reader) Next() bool {
	for r.Slips = nil; r.position < len(r.src); {
		r.clear()
		if r.layout.Form == ir.FixedForm {
			r.readFixed()
		} else {
			r.readFree()
		}
		if r.inLiteral() {
			r.closeLiteral(max(r.To-1, int(r.Offsets[len(r.Offsets)-1])))
			r.Fault = unclosedText
		}
		if r.Kind == Code {
			r.takeLabel()
		}
		if len(r.Text) > 0 {
			if r.Kind == Code {
				r.From = int(r.Offsets[0])
			}
			r.To, r.End = int(r.Offsets[len(r.Offsets)-1])+1, r.position
			return true
		}
	}
	return false
}

func (r *Reader) clear() {
	r.Kind, r.Label, r.Fault, r.Flaw = Code, 0, "", ir.NoFlaw
	r.Text, r.Offsets, r.contents, r.literals = r.Text[:0], r.Offsets[:0], r.contents[:0], r.literals[:0]
}

// takeLabel moves leading digits from Text to Label.
func (r *Reader) takeLabel() {
	const maxDigits = 5
	length := 0
	for length < len(r.Text) && length < maxDigits && IsDigit(r.Text[length]) {
		r.Label = r.Label*10 + int(r.Text[length]-'0')
		length++
	}
	if length == 0 {
		return
	}
	if length < len(r.Text) && r.Text[length] == ' ' {
		length++
	}
	r.Text = r.Text[:copy(r.Text, r.Text[length:])]
	r.Offsets = r.Offsets[:copy(r.Offsets, r.Offsets[length:])]
	for i := range r.literals {
		r.literals[i].at -= int32(length)
	}
}

// lineEnd returns the offset of the next newline, or the end of the text.
func (r *Reader) lineEnd(from int) int {
	if length := bytes.IndexByte(r.src[from:], '\n'); length >= 0 {
		return from + length
	}
	return len(r.src)
}

func (r *Reader) nextLine(from int) int { return min(r.lineEnd(from)+1, len(r.src)) }

func (r *Reader) midLine() bool { return r.position > 0 && r.src[r.position-1] != '\n' }

// at returns a byte of the input, which seems to end with a newline.
func (r *Reader) at(offset int) byte {
	if offset < len(r.src) {
		return r.src[offset]
	}
	return '\n'
}

func (r *Reader) skipBlanks(offset int) int {
	src := r.src
	offset = source.SkipSpaces(src, offset)
	for offset < len(src) && isBlank[src[offset]] {
		offset++
	}
	return offset
}

// readHashLine takes a line that the preprocessor has left, or a compiler's @process line.
func (r *Reader) readHashLine(hash int) {
	end := r.lineEnd(hash)
	if bytes.HasPrefix(r.src[r.skipBlanks(hash+1):], []byte("include")) {
		r.Kind, r.From = Include, hash
		r.copyVerbatim(hash, end)
		r.trimBlanks()
	}
	r.position = r.nextLine(end)
}
