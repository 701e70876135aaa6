package suppress

import (
	"bytes"

	"offlint/internal/source"
)

// A cppStatement is a statement, or the head of a block, whose lines are still being gathered.
type cppStatement struct {
	lines      []int
	brackets   int  // round and square ones that are open
	semicolons int  // that the head of its for loop still holds
	assigns    bool // it has "=" outside brackets, so that a brace may open its value
}

type cppReader struct {
	*layout
	text      []byte
	offset    int
	current   cppStatement
	enclosing []cppStatement // one for each open brace
	directive []int          // the lines of the preprocessor directive that is open
}

func (l *layout) readCpp() {
	r := cppReader{layout: l, text: l.file.Content, offset: l.file.LineStart(1)}
	for r.offset < len(r.text) {
		start := r.offset
		r.readToken()
		if token := r.text[start:r.offset]; bytes.IndexByte(token, '\n') >= 0 && (len(token) > 1 || spliced(r.text[:start])) {
			for line := l.file.LineOf(start) + 1; line <= l.file.LineOf(r.offset); line++ {
				l.lines[line].joined = true
			}
		}
	}
	r.endStatement()
	l.addStatement(directiveLine, r.directive)
}

func (r *cppReader) readToken() {
	start, rest := r.offset, r.text[r.offset:]
	switch c := rest[0]; {
	case c == '\n':
		r.offset++
		if !spliced(r.text[:start]) {
			r.addStatement(directiveLine, r.directive)
			r.directive = nil
		} else if r.directive != nil || r.current.lines != nil {
			r.claim(start)
		}
	case c <= ' ' || c == '\\':
		r.offset++
	case source.CommentLength(rest) > 0:
		r.offset += source.CommentLength(rest)
		r.comments = append(r.comments, r.file.Span(start, r.offset))
	case c == '#' && r.directive == nil:
		r.offset++
		r.directive = []int{r.file.LineOf(start)}
	default:
		r.offset += tokenLength(rest)
		r.claim(start)
		if r.directive == nil {
			r.follow(r.text[start:r.offset])
		}
	}
}

// claim gives the lines from start to the reader's offset to the open directive or statement.
func (r *cppReader) claim(start int) {
	lines := &r.current.lines
	if r.directive != nil {
		lines = &r.directive
	}
	for line, last := r.file.LineOf(start), r.file.LineOf(r.offset); line <= last; line++ {
		if len(*lines) == 0 || (*lines)[len(*lines)-1] < line {
			*lines = append(*lines, line)
		}
	}
}

// follow tracks where statements end. A semicolon ends one even inside
// brackets, so that #if branches which each open one do no lasting harm.
func (r *cppReader) follow(token []byte) {
	switch statement := &r.current; string(token) {
	case "for":
		statement.semicolons = 2
	case "(", "[":
		statement.brackets++
	case ")", "]":
		if statement.brackets = max(statement.brackets-1, 0); statement.brackets == 0 {
			statement.semicolons = 0
		}
	case "=":
		statement.assigns = statement.assigns || statement.brackets == 0
	case ";":
		if statement.semicolons--; statement.semicolons < 0 {
			r.endStatement()
		}
	case "{":
		r.enclosing = append(r.enclosing, *statement)
		r.endStatement()
	case "}":
		r.closeBrace()
	}
}

// closeBrace resumes the statement around a lambda or an initialiser.
func (r *cppReader) closeBrace() {
	r.endStatement()
	if len(r.enclosing) == 0 {
		return
	}
	outer := r.enclosing[len(r.enclosing)-1]
	r.enclosing = r.enclosing[:len(r.enclosing)-1]
	if outer.brackets > 0 || outer.assigns && bytes.HasPrefix(r.text[r.offset:], []byte{';'}) {
		r.current = outer
		r.claim(r.offset - 1)
	}
}

func (r *cppReader) endStatement() {
	r.addStatement(codeLine, r.current.lines)
	r.current = cppStatement{}
}

func tokenLength(text []byte) int {
	if text[0] == '"' || text[0] == '\'' {
		return source.QuotedLength(text)
	}
	length := 0
	for length < len(text) && (source.IsNameByte(text[length]) || text[length] == '\'' && source.IsDigit(text[0])) {
		length++
	}
	if rest := text[length:]; bytes.HasPrefix(rest, []byte{'"'}) && source.IsRawPrefix(string(text[:length])) {
		return length + source.RawStringLength(rest)
	}
	return max(length, 1)
}

// spliced reports whether the line that text ends with goes on after its newline.
func spliced(text []byte) bool {
	return bytes.HasSuffix(bytes.TrimSuffix(text, []byte{'\r'}), []byte{'\\'})
}
