package fixes

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"offlint/internal/source"
)

const (
	pragmaWidth = 100
	// hangingIndent sets a continuation off from its first line.
	hangingIndent = "    "
)

// breakPoint returns where to break code so that at most room bytes stay on the line, or 0 if it
// cannot. It never breaks a token or a literal, nor between the brackets of a name that is whole.
// It prefers a line that is well filled, a blank or a comma, and few open brackets.
func breakPoint(code string, room int, quote byte, whole func(name string) bool) int {
	best, bestCost := 0, []int(nil)
	depth, wholeDepth, wordStart := 0, 0, 0
	for i := 1; i < len(code) && i <= room; i++ {
		last, next := code[i-1], code[i]
		if quote = nextQuote(quote, last); quote != 0 {
			continue
		}
		switch last {
		case '(', '[':
			if depth++; wholeDepth == 0 && whole(strings.TrimSpace(code[wordStart:i-1])) {
				wholeDepth = depth
			}
		case ')', ']':
			if depth--; depth < wholeDepth {
				wholeDepth = 0
			}
		}
		if source.IsNameByte(next) && !source.IsNameByte(last) {
			wordStart = i
		}
		natural := !isBlank(last) && (isBlank(next) || last == ',')
		if wholeDepth > 0 || !natural && !betweenTokens(last, next) {
			continue
		}
		cost := []int{oneIf(i < room/3), oneIf(!natural), depth}
		if best == 0 || slices.Compare(cost, bestCost) <= 0 {
			best, bestCost = i, cost
		}
	}
	return best
}

func betweenTokens(last, next byte) bool {
	switch last {
	case '(':
		return next != '/'
	case ')', '%':
		return true
	case '=', '/', ':':
		return source.IsNameByte(next) || next == '"' || next == '\''
	}
	exponent := strings.IndexByte("deq", last|0x20) >= 0
	return source.IsNameByte(last) && (next == '*' || (next == '+' || next == '-') && !exponent)
}

func oneIf(set bool) int {
	if set {
		return 1
	}
	return 0
}

// wrapPragma continues a line of a pragma with backslashes, as far as it has places to break.
func wrapPragma(line, indent string, width int) string {
	var done strings.Builder
	for len(line) > width {
		margin := len(leadingBlanks(line))
		cut := breakPoint(line[margin:], width-margin-len(` \`), 0, func(string) bool { return false })
		if cut == 0 {
			break
		}
		done.WriteString(line[:margin+cut] + " \\\n")
		line = indent + strings.TrimLeft(line[margin+cut:], " \t")
	}
	return done.String() + line
}

func (v view) rewritePragma(lines extent, patches []patch) (string, error) {
	codeEnd := max(v.skipBack(lines.end), patches[len(patches)-1].end)
	code, tail := v.patched(extent{lines.start, codeEnd}, patches), v.text(codeEnd, max(codeEnd, lines.end))
	if len(code) <= codeEnd-lines.start || strings.Contains(code, "\n") {
		return code + tail, nil
	}
	indent, width := v.indentAt(lines.start), pragmaWidth
	if v.lastHash(codeEnd).start >= lines.start {
		indent += hangingIndent
	}
	if strings.HasSuffix(tail, `\`) {
		width -= len(` \`)
	}
	return wrapPragma(code, indent, width) + tail, nil
}

// rewriteFortran applies patches to the code of some lines of one statement, and wraps the result.
// A patch may start new statements, each on a line of its own and with its lead.
func (v view) rewriteFortran(lines extent, patches []patch) (string, error) {
	first, last := v.lineAt(lines.start), v.lineAt(lines.end)
	end := patches[len(patches)-1].end
	switch {
	case !first.hasCode() || first.kind != last.kind || patches[0].start < first.code.start || end < last.code.start || end > last.code.end:
		return "", ErrPlace
	case len(v.hashesIn(lines)) > 0:
		return "", ErrConditional
	case v.fixed && last.endQuote != 0:
		return "", ErrNoRoom // the blanks up to the last column belong to the literal
	}
	code := v.patched(extent{first.code.start, last.code.end}, patches)
	if strings.TrimSpace(code) == "" {
		return "", ErrPlace
	}
	tail, sequence := v.tailOf(last)
	w := v.wrapperAt(first)
	result := v.commentsIn(extent{lines.start, last.start})
	segments := strings.Split(code, "\n")
	for i, segment := range segments {
		piece := linePiece{lead: v.text(first.start, first.code.start), code: segment, quote: first.quote, continues: first.continues}
		if i > 0 {
			piece = v.pieceOf(segment)
		}
		if i == len(segments)-1 && last.continued {
			piece.reserve = strings.IndexByte(tail, '&') + 1
			// An "&" that was aligned far to the right gives way before the code does.
			if piece.reserve > len(" &") && len(piece.lead)+len(piece.code)+piece.reserve > w.width {
				tail, piece.reserve = tail[piece.reserve-len(" &"):], len(" &")
			}
		}
		wrapped, err := w.wrap(piece)
		if err != nil {
			return "", err
		}
		result = append(result, wrapped...)
	}
	final := &result[len(result)-1]
	if sequence != "" {
		piece := v.pieceOf(*final)
		tail = strings.Repeat(" ", max(0, v.limit-v.width(piece.lead)-len(piece.code))) + sequence
	}
	*final += tail
	return strings.Join(result, "\n"), nil
}

// tailOf returns what follows a line's code: either a tail that moves with it, or a sequence number that must not.
func (v view) tailOf(line fortranLine) (tail, sequence string) {
	end := v.lineEnd(line.start)
	if v.fixed && line.comment == 0 {
		field := line.code.start + v.limit - v.width(v.text(line.start, line.code.start))
		if field < end && strings.TrimSpace(v.text(field, end)) != "" {
			return "", v.text(field, end)
		}
		return "", ""
	}
	return v.text(line.code.end, end), ""
}

// commentsIn returns the comments of the Fortran lines that start in a range, each as a line of its own.
func (v view) commentsIn(at extent) (comments []string) {
	for offset := at.start; offset < at.end; offset = v.nextLineStart(offset) {
		line, text := v.lineAt(offset), v.text(offset, v.lineEnd(offset))
		switch {
		case line.kind == commentLine && strings.TrimSpace(text) != "":
			comments = append(comments, text)
		case line.comment > 0:
			comment := v.text(line.comment, v.lineEnd(offset))
			if _, kind := readSentinel(comment); kind != commentLine {
				comment = "!" + comment // alone on a line it would come to life
			}
			comments = append(comments, v.fortranIndent(line)+comment)
		}
	}
	return comments
}

// linePiece is Fortran code that is to start on one line.
type linePiece struct {
	lead, code string
	quote      byte // open at its start
	continues  bool
	reserve    int // columns to keep free after it
}

func (d dialect) pieceOf(line string) linePiece {
	length := d.readLead(line).length
	length += len(leadingBlanks(line[length:]))
	return linePiece{lead: line[:length], code: line[length:]}
}

// wrapper continues Fortran lines in the way of the lines nearby.
type wrapper struct {
	view
	near  fortranLine
	width int
}

func (v view) wrapperAt(near fortranLine) wrapper {
	switch {
	case !v.fixed:
		return wrapper{v, near, freeFormWidth}
	case near.hasCode() && v.width(v.text(near.start, near.code.start))+near.code.end-near.code.start > fixedFormWidth:
		return wrapper{v, near, v.limit}
	}
	return wrapper{v, near, fixedFormWidth}
}

var hollerith = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)[(,/=] *\d+h`) })

func (w wrapper) wrap(piece linePiece) (lines []string, err error) {
	mark := " &"
	if w.fixed {
		mark = ""
	}
	room := func(lead string) int { return w.width - w.dialect.width(lead) }
	if len(piece.code)+piece.reserve <= room(piece.lead) {
		return []string{piece.lead + piece.code}, nil
	}
	if w.fixed && hollerith().MatchString(piece.code) {
		return nil, ErrNoRoom
	}
	isMacro := w.macroTest(piece)
	hanging, tight := w.continuationLeads(piece)
	for lead := piece.lead; ; {
		if len(piece.code)+piece.reserve <= room(lead) {
			return append(lines, lead+piece.code), nil
		}
		cut := breakPoint(piece.code, room(lead)-len(mark), piece.quote, isMacro)
		switch {
		case cut > 0:
			lines = append(lines, lead+piece.code[:cut]+mark)
			lead, piece.code, piece.quote = hanging, strings.TrimLeft(piece.code[cut:], " \t"), 0
		case len(lines) > 0 && lead != tight:
			lead = tight
		default:
			return nil, ErrNoRoom
		}
	}
}

// macroTest tells the names whose arguments must stay on one line, because the preprocessor would
// join the lines with their marks: the file's own macros, and a name that is a whole statement.
func (w wrapper) macroTest(piece linePiece) func(string) bool {
	opening := firstWord(piece.code)
	alone := !piece.continues && w.readLead(piece.lead+"x").kind == statementLine && !isKeyword(opening) && !assigns(piece.code)
	return func(name string) bool {
		return alone && name == opening || slices.ContainsFunc(w.hashes, func(h hashLine) bool {
			return h.word == "define" && strings.HasPrefix(h.rest, name+"(")
		})
	}
}

// assigns reports whether code has an "=" outside brackets.
func assigns(code string) bool {
	depth := 0
	for _, b := range []byte(code) {
		if depth += oneIf(b == '(') - oneIf(b == ')'); b == '=' && depth == 0 {
			return true
		}
	}
	return false
}

// continuationLeads returns the lead for a piece's further lines, and the shortest that is legal.
func (w wrapper) continuationLeads(piece linePiece) (hanging, tight string) {
	l := w.readLead(piece.lead + "x")
	example, found := w.nearest(w.near.start, func(line fortranLine) bool { return line.continues && line.kind == l.kind })
	marks := ""
	if found {
		marks = w.text(example.start, example.code.start)
	}
	switch {
	case w.fixed:
		mark := "&"
		if found && !strings.Contains(marks, "\t") && !source.IsNameByte(marks[labelField]) {
			mark = marks[labelField : labelField+1]
		}
		tight = (l.sentinel + strings.Repeat(" ", labelField))[:labelField] + mark
		hanging = tight + strings.Repeat(" ", w.dialect.width(piece.lead)-len(tight)) + hangingIndent[:2]
		if l.kind == directiveLine {
			hanging = tight + " "
		}
	case l.kind == directiveLine && found && !strings.Contains(marks, "&"):
		tight = l.sentinel + " "
		hanging = leadingBlanks(piece.lead) + tight
	case l.kind == directiveLine:
		tight = l.sentinel + "& "
		hanging = leadingBlanks(piece.lead) + tight
	case l.sentinel != "":
		tight = l.sentinel + " & "
		hanging = leadingBlanks(piece.lead) + tight
	default:
		hanging = blanked(piece.lead) + hangingIndent
		if strings.Contains(marks, "&") {
			hanging += "& "
		}
	}
	if piece.continues && piece.quote == 0 && strings.HasSuffix(piece.lead, " ") {
		hanging = piece.lead
	}
	return hanging, tight
}
