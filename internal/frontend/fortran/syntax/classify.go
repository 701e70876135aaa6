package syntax

import (
	"bytes"

	"offlint/internal/frontend/fortran/prescan"
)

// Place is where a statement stands. It settles the few that read two ways.
type Place uint8

// The places.
const (
	InUnit          Place = iota
	BetweenUnits          // at the top of a file
	AmongProcedures       // after contains, or in an interface block
)

// Head is what a statement's first words say.
type Head struct {
	Kind Kind
	Name Extent // of the construct that it opens
	// Start is where its keyword begins, and Rest what follows the keyword, up to
	// any "then", construct name or guarded statement.
	Start int
	Rest  Extent
	// Action is where the statement begins that an if, where or forall guards, or 0.
	Action  int
	DoLabel int
}

// Classify tells what kind of statement begins at a cursor.
func Classify(c Cursor, place Place) (head Head) {
	head.Start = c.At
	first := c.Name()
	if c.Peek() == ':' && c.ahead(1) != ':' && !first.IsEmpty() {
		c.At++
		head.Name, head.Start = first, c.At
		first = c.Name()
	}
	head.Rest = Extent{head.Start, len(c.Text)}
	switch {
	case first.IsEmpty():
	case isAssignment(&c, first):
		head.Kind = Assignment
	default:
		c.At = head.Start
		if head.Kind = c.statementKeyword(); head.Kind != Unknown {
			head.Rest.Start = c.At
			head.refine(c, place)
		}
		if head.Kind == Unknown {
			head.guess(c)
		}
	}
	return head
}

// isAssignment reports whether a first name goes on as a designator that is followed by "=" or "=>".
func isAssignment(c *Cursor, first Extent) bool {
	for {
		switch c.Peek() {
		case '(', '[':
			c.Brackets()
		case '%', '.':
			c.At++
			c.Name()
		case '=':
			// Only a comma tells "do10i=1,5" from "do10i=1.5".
			return !c.Fixed || !bytes.HasPrefix(first.Of(c.Text), []byte("do")) || !c.Find(",")
		default:
			return false
		}
	}
}

func (c *Cursor) statementKeyword() Kind {
	if first, second := c.Peek()-'a', c.ahead(1)-'a'; first < 26 && second < 26 {
		start, _ := startOf(c.Text[c.At:])
		for _, k := range keywords[first][second] {
			if start&k.mask == k.start && c.Keyword(k.spelling) {
				return k.kind
			}
		}
	}
	return Unknown
}

// refine settles the kinds that share a keyword. The cursor is just past it.
func (h *Head) refine(c Cursor, place Place) {
	switch h.Kind {
	case Procedure:
		if !h.isHeading(c) {
			h.Kind = Unknown
		}
	case TypeDeclaration, Attribute:
		if (!c.Fixed || place != InUnit || h.Kind == Attribute) && h.isHeading(c) {
			h.Kind = Procedure
		}
	case Module, ModuleProcedure:
		h.refineModule(c, place)
	case If, ElseIf, Where, Forall:
		h.refineGuard(c)
	case Do:
		h.refineDo(c)
	case ElseWhere, Case, TypeGuard:
		c.Brackets()
		h.Rest.End = c.At
	case Goto:
		if !prescan.IsDigit(c.Peek()) {
			h.Kind = AssignedGoto
		}
	case Stop:
		c.Skip(",")
		h.Rest.Start = c.At
	case Implicit:
		if c.Keyword("none") {
			h.Rest.End = h.Rest.Start
		}
	case TypeDefinition:
		if c.Peek() == '*' || c.Peek() == '\'' || prescan.IsDigit(c.Peek()) { // an old spelling of print
			h.Kind = ShortWrite
		}
	default:
		if !isPlausible(h.Kind, c) {
			h.Kind = Unknown
		}
	}
}

// isPlausible checks the statements that the grammar does not see, so that a macro
// which is named like a keyword does not pass for one.
func isPlausible(kind Kind, c Cursor) bool {
	switch kind {
	case Include:
		return c.Peek() == '\''
	case End, Contains:
		return c.Done()
	case Block, Else, Exit, Cycle, Program, BlockData:
		c.Name()
		return c.Done()
	case AssignLabel:
		return c.Number() > 0
	case Data:
		return c.Find("/")
	case Inert, Continue, Final, Entry, Interface:
		return c.Peek() != '('
	default:
		return true
	}
}

func (h *Head) isHeading(c Cursor) bool {
	c.At = h.Start
	_, ok := ReadHeading(c)
	return ok
}

func (h *Head) refineModule(c Cursor, place Place) {
	whole := c
	whole.At = h.Start
	whole.Keyword("module")
	rest := whole.At
	whole.Name()
	switch {
	case whole.Done() && (place == BetweenUnits || !c.Fixed):
		h.Kind, h.Rest.Start = Module, rest
	case h.Kind == ModuleProcedure:
	case h.isHeading(c):
		h.Kind = Procedure
	case !whole.Done():
		h.Kind = Unknown
	}
}

func (h *Head) refineGuard(c Cursor) {
	c.Brackets()
	h.Rest.End = c.At
	action := c.At
	isThen := c.Keyword("then") && c.Done()
	c.At = action
	switch {
	case h.Kind == ElseIf:
	case h.Kind == If && isThen:
		h.Kind = IfThen
	case h.Kind == If && (prescan.IsDigit(c.Peek()) || c.Done()):
		h.Kind, h.Rest.End = ArithmeticIf, len(c.Text)
	case !c.Done():
		h.Action = action
	case h.Kind == Where:
		h.Kind = WhereConstruct
	default:
		h.Kind = ForallConstruct
	}
}

func (h *Head) refineDo(c Cursor) {
	h.DoLabel = c.Number()
	c.Skip(" ")
	c.Skip(",")
	switch {
	case c.Keyword("while("):
		h.Kind = DoWhile
	case c.Keyword("concurrent("):
		h.Kind = DoConcurrent
	}
	h.Rest.Start = c.At
}

// guess keeps what it can of a statement that starts with an unknown word, most often an undefined macro.
func (h *Head) guess(c Cursor) {
	h.Rest = Extent{h.Start, len(c.Text)}
	c.At = h.Start
	if probe := c; probe.Find("::") {
		h.Kind = BadDeclaration
		return
	}
	const maxUnknownPrefixes = 4
	for range maxUnknownPrefixes {
		c.Name()
		c.selector()
		if _, ok := ReadHeading(c); ok {
			h.Kind, h.Start = Procedure, c.At
			return
		}
	}
}
