package fixes

import (
	"errors"
	"slices"
	"strings"

	"offlint/internal/ir"
	"offlint/internal/source"
)

// The reasons for which a Builder refuses.
var (
	ErrMacro       = errors.New("the code comes from a macro, or from nowhere")
	ErrConditional = errors.New("a preprocessor line is in the way")
	ErrPlace       = errors.New("the span is not the kind of code that the edit needs")
	ErrLabel       = errors.New("the statement has a label")
	ErrGoverned    = errors.New("a directive must stay next to the statement")
	ErrNoRoom      = errors.New("the line cannot be continued safely")
	ErrOverlap     = errors.New("two edits overlap")
)

// Builder collects the edits of one fix. After one step is refused, the rest do nothing.
type Builder struct {
	title  string
	drafts []*draft
	err    error
}

// NewBuilder starts a fix. The title is imperative.
func NewBuilder(title string) *Builder { return &Builder{title: title} }

// Safe returns the fix, marked as keeping right code right. It is nil if a step was refused or nothing changes.
func (b *Builder) Safe() *Fix { return b.build(true) }

// Unsafe is Safe for a fix that may change what right code does.
func (b *Builder) Unsafe() *Fix { return b.build(false) }

// Err says why Safe or Unsafe returned nil.
func (b *Builder) Err() error { return b.err }

func (b *Builder) build(safe bool) *Fix {
	fix := &Fix{Title: b.title, Safe: safe}
	for _, d := range b.drafts {
		if b.err == nil {
			var edits []Edit
			edits, b.err = d.render()
			fix.Edits = append(fix.Edits, edits...)
		}
	}
	if b.err != nil || len(fix.Edits) == 0 {
		return nil
	}
	if fix.Edits = fix.Ordered(); fix.Edits == nil {
		b.err = ErrOverlap
		return nil
	}
	return fix
}

// step runs one step on the draft of a span's file.
func (b *Builder) step(unit *ir.Unit, span source.Span, run func(*draft, extent) error) {
	if b.err != nil {
		return
	}
	if !editable(span) {
		b.err = ErrMacro
		return
	}
	index := slices.IndexFunc(b.drafts, func(d *draft) bool { return d.file.Path == span.File.Path })
	if index < 0 {
		index, b.drafts = len(b.drafts), append(b.drafts, &draft{view: viewOf(unit, span.File)})
	}
	b.err = run(b.drafts[index], extentOf(span))
}

// Code returns the user's text of a span on one line, without comments and continuation marks.
func (b *Builder) Code(unit *ir.Unit, span source.Span) (code string) {
	b.step(unit, span, func(d *draft, at extent) error {
		if len(d.hashesIn(at)) > 0 {
			return ErrConditional
		}
		code = d.oneLine(at)
		return nil
	})
	return code
}

// Replace puts code in place of part of a statement or directive. It alone also edits shell scripts.
func (b *Builder) Replace(unit *ir.Unit, span source.Span, code string) {
	b.step(unit, span, func(d *draft, at extent) error { return d.replace(at, d.casedAt(at.start, code)) })
}

// Prepend puts code straight before a span, within its statement or directive.
func (b *Builder) Prepend(unit *ir.Unit, span source.Span, code string) {
	span.End = span.Start
	b.Replace(unit, span, code)
}

// Append puts code straight after a span, within its statement or directive.
func (b *Builder) Append(unit *ir.Unit, span source.Span, code string) {
	span.Start = span.End
	b.Replace(unit, span, code)
}

// Remove takes a clause or a list item out, with the blanks or the comma that set it apart.
func (b *Builder) Remove(unit *ir.Unit, span source.Span) {
	b.step(unit, span, func(d *draft, at extent) error {
		before, after := d.skipBack(at.start), d.skip(at.end)
		switch {
		case d.at(before-1) == ',':
			at.start = d.skipBack(before - 1)
		case d.at(after) == ',' && strings.IndexByte("([:", d.at(before-1)) >= 0:
			at.end = d.skip(after + 1)
		case d.at(after) == ',':
			at = extent{before, after + 1}
		case source.IsNameByte(d.at(at.end)):
		default:
			at.start = before
		}
		return d.replace(at, "")
	})
}

// AddClause adds a clause to a directive: at its end or, where an #if or a
// device_type clause would limit it there, straight after the directive's name.
func (b *Builder) AddClause(unit *ir.Unit, to *ir.Directive, clause string) {
	b.step(unit, to.Span, func(d *draft, at extent) error {
		if !d.inDirective(at.start) {
			return ErrMacro // _Pragma
		}
		byDevice := slices.ContainsFunc(to.Clauses, func(c *ir.Clause) bool { return c.Name == "device_type" || c.Name == "dtype" })
		if byDevice || len(d.hashesIn(extent{at.start + 1, at.end})) > 0 {
			name := to.NameSpan
			if to.Argument != nil {
				name = name.Through(to.Argument.Span)
			}
			if !editable(name) {
				return ErrMacro
			}
			at.end = int(name.End)
		}
		end := d.skipBack(at.end)
		return d.replace(extent{end, end}, " "+d.casedAt(at.start, clause))
	})
}

// Extent returns all of a statement: for a directive, also what it governs and its end directive.
func Extent(stmt ir.Stmt) source.Span {
	span := stmt.Pos()
	if d, ok := stmt.(*ir.Directive); ok {
		if d.Body != nil {
			span = span.Through(d.Body.Span)
			if count := len(d.Body.Stmts); count > 0 {
				span = span.Through(Extent(d.Body.Stmts[count-1]))
			}
		}
		if d.End != nil {
			span = span.Through(d.End.Span)
		}
	}
	return span
}

// InsertBefore adds statements or directives, one a line, that run just before a statement.
// The span is one or more whole statements; a C statement's semicolon may be left out.
// Leading blanks indent a line further.
func (b *Builder) InsertBefore(unit *ir.Unit, statement source.Span, lines ...string) {
	b.step(unit, statement, func(d *draft, at extent) error {
		s := d.siteAt(at)
		s.before = appendOnce(s.before, lines)
		return nil
	})
}

// InsertAfter is InsertBefore for lines that run just after the statement.
func (b *Builder) InsertAfter(unit *ir.Unit, statement source.Span, lines ...string) {
	b.step(unit, statement, func(d *draft, at extent) error {
		s := d.siteAt(at)
		s.after = appendOnce(s.after, lines)
		return nil
	})
}

// DeclareBefore is InsertBefore for a C or C++ declaration. It refuses a place
// directly in a switch or after a label, where a jump would pass the declaration.
func (b *Builder) DeclareBefore(unit *ir.Unit, statement source.Span, declaration string) {
	b.step(unit, statement, func(d *draft, at extent) error {
		if d.jumpedOver(at.start) {
			return ErrLabel
		}
		return nil
	})
	b.InsertBefore(unit, statement, declaration)
}

// Delete removes a whole statement or directive, and keeps its comments.
// Where the language needs a statement there, an empty one is left.
func (b *Builder) Delete(unit *ir.Unit, statement source.Span) {
	b.step(unit, statement, func(d *draft, at extent) error {
		switch {
		case len(d.hashesIn(extent{at.start + 1, at.end})) > 0:
			return ErrConditional
		case d.language == ir.Fortran:
			return d.deleteFortran(at)
		}
		return d.deleteC(d.withSemicolon(at))
	})
}

// DeleteDirective removes a directive and its end directive, and keeps the code between them.
func (b *Builder) DeleteDirective(unit *ir.Unit, d *ir.Directive) {
	b.Delete(unit, d.Span)
	if d.End != nil {
		b.Delete(unit, d.End.Span)
	}
}

// appendOnce lets a rule ask for the same lines from several paths.
func appendOnce(groups [][]string, lines []string) [][]string {
	if slices.ContainsFunc(groups, func(group []string) bool { return slices.Equal(group, lines) }) {
		return groups
	}
	return append(groups, lines)
}
