package suppress

import (
	"offlint/internal/ir"
	"offlint/internal/source"
)

// Syntax says how a file writes its comments and continues its lines.
type Syntax struct {
	Language ir.Language
	Form     ir.Form
}

// Lines is an inclusive range of line numbers.
type Lines struct {
	First, Last int
}

func (l Lines) union(other Lines) Lines {
	if l == (Lines{}) {
		return other
	}
	return Lines{min(l.First, other.First), max(l.Last, other.Last)}
}

type lineKind uint8

const (
	emptyLine     lineKind = iota // blank, or only a comment
	directiveLine                 // of the compiler or of the preprocessor
	codeLine
)

type lineInfo struct {
	kind   lineKind
	extent Lines // of the statements that have text of their own on this line
	joined bool  // it starts inside a comment, a literal or a spliced line
}

// A layout is what suppressions need to know of a file as it was saved, with every #if branch in it.
type layout struct {
	file     *source.File
	lines    []lineInfo // by line number
	comments []source.Span
}

func layoutOf(file *source.File, syntax Syntax) *layout {
	l := &layout{file: file, lines: make([]lineInfo, file.LineCount()+1)}
	switch syntax.Language {
	case ir.Fortran:
		l.readFortran(syntax.Form == ir.FixedForm)
	case ir.Shell:
		l.readShell()
	default:
		l.readCpp()
	}
	return l
}

// addStatement records the lines, in rising order, that hold one statement's own text.
func (l *layout) addStatement(kind lineKind, lines []int) {
	for _, line := range lines {
		info := &l.lines[line]
		info.kind = max(info.kind, kind)
		info.extent = info.extent.union(Lines{lines[0], lines[len(lines)-1]})
	}
}

// covered returns the lines that a comment speaks for: the statement beside it,
// or else the next statement with the directives on the way there.
func (l *layout) covered(comment source.Span) Lines {
	first, last := comment.From().Line, comment.To().Line
	for _, line := range []int{first, last} {
		if info := l.lines[line]; info.kind != emptyLine {
			return info.extent.union(Lines{first, last})
		}
	}
	covered := Lines{first, last}
	for _, info := range l.lines[last:] {
		if info.kind != emptyLine {
			covered = covered.union(info.extent)
		}
		if info.kind == codeLine {
			break
		}
	}
	return covered
}
