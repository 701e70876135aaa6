package report

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"offlint/checks"
	"offlint/fixes"
	"offlint/internal/source"
)

const (
	maxRelated   = 8  // places shown for one finding
	maxSpanLines = 4  // a longer span is shown by its first line
	maxFixLines  = 16 // of a suggested change
)

func (p *printer) concise(f *checks.Finding) {
	p.line(p.bold(p.place(f.Span)), ": ", p.heading(f), ": ", Sanitize(f.Message))
}

func (p *printer) heading(f *checks.Finding) string {
	return p.level[f.Level](f.Level.String() + "[" + f.Rule.Name + "]")
}

// frame prints one finding's source behind a gutter of line numbers.
type frame struct {
	*printer
	margin string // blanks, as wide as the longest number
}

func (p *printer) text(f *checks.Finding) {
	related := evidence(f)
	shown := related[:min(len(related), maxRelated)]
	changed := changedLines(f.Fix)
	shownChanged := changed[:min(len(changed), maxFixLines)]

	_, highest := shownLines(f.Span)
	for _, location := range shown {
		_, last := shownLines(location.Span)
		highest = max(highest, last)
	}
	for _, line := range shownChanged {
		highest = max(highest, line.number)
	}
	fr := frame{p, strings.Repeat(" ", len(strconv.Itoa(highest)))}

	p.line(p.heading(f), p.bold(": "+Sanitize(f.Message)))
	fr.location("-->", checks.Location{Span: f.Span}, "^", p.level[f.Level])
	for _, location := range shown {
		fr.location(":::", location, "-", p.frame)
	}
	if more := len(related) - len(shown); more > 0 {
		fr.remark("note", checks.Counted(more, "more related place")+"; the json and sarif formats list more")
	}
	if f.Help != "" {
		fr.remark("help", Sanitize(f.Help))
	}
	if len(changed) > 0 {
		fr.remark("fix", fmt.Sprintf("%s (%s)", Sanitize(f.Fix.Title), fixFlags(f.Fix.Safe)))
		fr.change(shownChanged, f.Span.File)
	}
	if more := len(changed) - len(shownChanged); more > 0 {
		fr.remark("note", checks.Counted(more, "more changed line")+"; --diff shows all")
	}
	p.line()
}

func (fr frame) remark(kind, text string) {
	fr.line(fr.margin, fr.frame(" = "), fr.bold(kind), ": ", text)
}

func (fr frame) number(line int) string { return fmt.Sprintf("%*d", len(fr.margin), line) }

func shownLines(span source.Span) (first, last int) {
	first, last = span.File.LineOf(int(span.Start)), span.File.LineOf(int(max(span.Start, span.End-1)))
	if last-first >= maxSpanLines {
		return first, first
	}
	return first, last
}

func (fr frame) location(arrow string, l checks.Location, mark string, color paint) {
	fr.line(fr.margin, fr.frame(arrow), " ", fr.place(l.Span))
	fr.line(fr.margin, fr.frame(" |"))
	first, last := shownLines(l.Span)
	for number := first; number <= last; number++ {
		text, offset := l.Span.File.Line(number), l.Span.File.LineStart(number)
		start := max(0, int(l.Span.Start)-offset)
		if number > first {
			start = len(text) - len(bytes.TrimLeft(text, " \t"))
		}
		s := newSnippet(text, start, int(l.Span.End)-offset)
		fr.line(fr.frame(fr.number(number)+" |"), " ", s.text)
		if number > first && start == len(text) {
			continue
		}
		marks := strings.Repeat(mark, s.width)
		if number == last && l.Label != "" {
			marks += " " + Sanitize(l.Label)
		}
		fr.line(fr.margin, fr.frame(" |"), " ", strings.Repeat(" ", s.indent), color(marks))
	}
}

// changedLine is a line that a fix removes or adds.
type changedLine struct {
	file   *source.File
	number int // in the file as it is now; added lines count on from where they go
	added  bool
	text   string
	focus  int // the offset to keep in view
}

func changedLines(fix *fixes.Fix) []changedLine {
	var lines []changedLine
	for _, hunk := range fix.Hunks() {
		file, old := hunk.Old.File, hunk.Old.Text()
		for _, edit := range udiff.Lines(old, hunk.New) {
			removed := old[edit.Start:edit.End]
			same := 0
			for same < min(len(removed), len(edit.New)) && removed[same] == edit.New[same] {
				same++
			}
			for side, text := range []string{removed, edit.New} {
				line := changedLine{file: file, number: file.LineOf(int(hunk.Old.Start) + edit.Start), added: side == 1, focus: same}
				for row := range strings.Lines(text) {
					line.text = strings.TrimRight(row, "\r\n")
					lines = append(lines, line)
					line.number++
					line.focus = 0
				}
			}
		}
	}
	return lines
}

func (fr frame) change(lines []changedLine, home *source.File) {
	path := home.Path
	for _, line := range lines {
		if line.file.Path != path {
			path = line.file.Path
			fr.line(fr.margin, fr.frame(":::"), " ", SanitizePath(fr.path(line.file)))
		}
		text := newSnippet([]byte(line.text), line.focus, line.focus).text
		if line.added {
			fr.line(fr.frame(fr.number(line.number)), fr.added(" + "+text))
		} else {
			fr.line(fr.frame(fr.number(line.number)), fr.removed(" - "+text))
		}
	}
}

// Diff prints changes as a unified diff. If exact, it holds the files' own bytes, as patch needs.
// Otherwise it is for a terminal or a log: sanitised, and in colour if the options say so.
func Diff(w io.Writer, changes []fixes.Change, exact bool, o Options) error {
	p := newPrinter(w, o)
	for _, change := range changes {
		diff := change.Diff(o.path(change.File))
		if exact {
			_, _ = p.out.WriteString(diff)
			continue
		}
		for line := range strings.Lines(diff) {
			p.line(p.diffLine(strings.TrimRight(line, "\r\n")))
		}
	}
	return p.out.Flush()
}

func (p *printer) diffLine(line string) string {
	parts := strings.Split(line, "\t")
	for i, part := range parts {
		parts[i] = Sanitize(part)
	}
	line = strings.Join(parts, "\t")
	switch {
	case opensCommand(line):
		return strings.Replace(line, "::", `\::`, 1)
	case strings.HasPrefix(line, "+"):
		return p.added(line)
	case strings.HasPrefix(line, "-"):
		return p.removed(line)
	case strings.HasPrefix(line, "@"):
		return p.code(line)
	}
	return line
}
