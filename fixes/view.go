package fixes

import (
	"bytes"
	"runtime"
	"sort"
	"strings"
	"sync"
	"weak"

	"offlint/internal/ir"
	"offlint/internal/source"
)

// extent is a half-open range of a file's bytes.
type extent struct{ start, end int }

func extentOf(span source.Span) extent { return extent{int(span.Start), int(span.End)} }

// dialect is what decides how a file is laid out.
type dialect struct {
	language ir.Language
	fixed    bool
	limit    int // the last column of fixed form
}

// layout is the lexical structure of a file as it was saved, with every #if branch in it.
type layout struct {
	// code is as long as the file. Comments, continuation marks, labels and sentinels are blanks
	// in it, literals are runs of '"', and '\n' is left only where a logical line ends.
	code   []byte
	hashes []hashLine
	lines  []fortranLine // by line number - 1
	eol    string
}

// hashLine is a preprocessor line.
type hashLine struct {
	extent     // from "#" to the end of the logical line
	word, rest string
	branch     *branch // in force after it; nil outside any #if
}

// branch is one arm of an #if.
type branch struct {
	extent
	parent *branch
	group  *extent // from #if to the end of #endif
}

func (b *branch) holds(offset int) bool { return b == nil || b.start <= offset && offset <= b.end }

// view is a file with its layout.
type view struct {
	*layout
	dialect
	file *source.File
}

type layoutKey struct {
	file weak.Pointer[source.File]
	dialect
}

// layouts keeps each layout as long as its file lives, so that many fixes in one file read it once.
var layouts sync.Map

func viewOf(unit *ir.Unit, file *source.File) view {
	v := view{file: file, dialect: dialect{language: unit.Language}}
	if unit.Language == ir.Fortran && unit.Form == ir.FixedForm {
		v.fixed, v.limit = true, max(unit.LineLimit, fixedFormWidth)
	}
	key := layoutKey{weak.Make(file), v.dialect}
	if known, ok := layouts.Load(key); ok {
		v.layout = known.(*layout)
		return v
	}
	v.layout = &layout{eol: LineEnding(file)}
	switch unit.Language {
	case ir.Fortran:
		v.readFortran()
	case ir.Cpp:
		v.readC()
	case ir.Shell:
		v.code = file.Content
	}
	v.linkBranches()
	layouts.Store(key, v.layout)
	runtime.AddCleanup(file, func(key layoutKey) { layouts.Delete(key) }, key)
	return v
}

// LineEnding returns what most of a file's lines end with.
func LineEnding(file *source.File) string {
	if 2*bytes.Count(file.Content, []byte("\r\n")) > bytes.Count(file.Content, []byte("\n")) {
		return "\r\n"
	}
	return "\n"
}

func newHashLine(at extent, text string) hashLine {
	text = strings.TrimSpace(text[1:])
	word := firstWord(text)
	return hashLine{extent: at, word: word, rest: strings.TrimSpace(text[len(word):])}
}

func (h hashLine) opens() bool    { return strings.HasPrefix(h.word, "if") }
func (h hashLine) switches() bool { return strings.HasPrefix(h.word, "el") }
func (h hashLine) closes() bool   { return h.word == "endif" }

func (v view) linkBranches() {
	var current *branch
	for i, h := range v.hashes {
		rest := extent{h.end, len(v.code)}
		switch {
		case h.opens():
			current = &branch{rest, current, &extent{h.start, len(v.code)}}
		case h.switches() && current != nil:
			current.end = h.start
			current = &branch{rest, current.parent, current.group}
		case h.closes() && current != nil:
			current.end, current.group.end = h.start, h.end
			current = current.parent
		}
		v.hashes[i].branch = current
	}
}

// hashesIn returns the preprocessor lines that start in a range.
func (v view) hashesIn(at extent) []hashLine {
	first := func(offset int) int {
		return sort.Search(len(v.hashes), func(i int) bool { return v.hashes[i].start >= offset })
	}
	return v.hashes[first(at.start):first(max(at.start, at.end))]
}

// lastHash returns the last preprocessor line that starts at or before an offset, or the zero value.
func (v view) lastHash(offset int) hashLine {
	if before := v.hashesIn(extent{0, offset + 1}); len(before) > 0 {
		return before[len(before)-1]
	}
	return hashLine{}
}

func (v view) branchAt(offset int) *branch { return v.lastHash(offset).branch }

func (v view) inHash(offset int) bool {
	h := v.lastHash(offset)
	return h.end > 0 && offset <= h.end
}

func (v view) inDirective(offset int) bool {
	if v.language == ir.Fortran {
		return v.lineAt(offset).kind == directiveLine
	}
	return v.inHash(offset) && v.lastHash(offset).word == "pragma"
}

// at returns a byte of code. The file starts and ends with an imaginary '\n'.
func (v view) at(offset int) byte {
	if offset < 0 || offset >= len(v.code) {
		return '\n'
	}
	return v.code[offset]
}

// skip returns the offset of the next code in the logical line, or of that line's end.
func (v view) skip(offset int) int {
	for isBlank(v.at(offset)) {
		offset++
	}
	return offset
}

// skipBack returns the offset just after the previous code in the logical line, or that line's start.
func (v view) skipBack(offset int) int {
	for isBlank(v.at(offset - 1)) {
		offset--
	}
	return offset
}

// wordBefore returns the name that ends at an offset, blanks aside.
func (v view) wordBefore(offset int) string {
	end := v.skipBack(offset)
	for offset = end; source.IsNameByte(v.at(offset - 1)); {
		offset--
	}
	return string(v.code[offset:end])
}

func (v view) text(start, end int) string { return string(v.file.Content[start:end]) }

func (v view) lineStart(offset int) int { return min(offset, v.file.LineStart(v.file.LineOf(offset))) }

// lineEnd returns the offset of the physical line's ending.
func (v view) lineEnd(offset int) int {
	number := v.file.LineOf(offset)
	return v.file.LineStart(number) + len(v.file.Line(number))
}

func (v view) nextLineStart(offset int) int { return v.file.LineStart(v.file.LineOf(offset) + 1) }

func (v view) indentAt(offset int) string {
	return leadingBlanks(string(v.file.Line(v.file.LineOf(offset))))
}

// oneLine returns the code of a range with each stretch of comments and line breaks reduced to a blank.
func (v view) oneLine(at extent) string {
	var joined strings.Builder
	for offset := at.start; offset < at.end; {
		end := offset
		for end < at.end && (isBlank(v.code[end]) || v.code[end] == '\n') {
			end++
		}
		switch gap := v.text(offset, end); {
		case gap == "":
			joined.WriteByte(v.file.Content[offset])
			end++
		case strings.Trim(gap, " \t") == "":
			joined.WriteString(gap)
		case !v.splitsToken(extent{offset, end}):
			joined.WriteByte(' ')
		}
		offset = end
	}
	return joined.String()
}

// splitsToken reports whether a gap is only a line break that may fall inside a token.
func (v view) splitsToken(gap extent) bool {
	text := v.text(gap.start, gap.end)
	switch {
	case v.language != ir.Fortran:
		return strings.TrimRight(text, "\r\n") == `\`
	case v.fixed:
		return v.at(gap.start-1) != ',' && !isBlank(text[len(text)-1])
	}
	return text[0] == '&' && text[len(text)-1] == '&'
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\r' || b == '\f' }

func firstWord(text string) string {
	end := 0
	for end < len(text) && source.IsNameByte(text[end]) {
		end++
	}
	return text[:end]
}

func leadingBlanks(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \t"))] }

func fill(code []byte, with byte) {
	for i := range code {
		code[i] = with
	}
}
