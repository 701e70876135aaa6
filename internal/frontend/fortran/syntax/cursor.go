package syntax

import "offlint/internal/frontend/fortran/prescan"

// Extent is a half-open range of a statement's text.
type Extent struct{ Start, End int }

// IsEmpty reports whether the extent holds nothing.
func (e Extent) IsEmpty() bool { return e.Start == e.End }

// Of returns the extent's part of a text.
func (e Extent) Of(text []byte) []byte { return text[e.Start:e.End] }

// Cursor moves through a prescanned statement.
type Cursor struct {
	Text []byte
	At   int
	// Fixed says that words may run together, as they do in fixed form.
	Fixed bool
}

// Peek returns the next byte, or 0 at the end.
func (c *Cursor) Peek() byte { return c.ahead(0) }

func (c *Cursor) ahead(distance int) byte {
	if c.At+distance < len(c.Text) {
		return c.Text[c.At+distance]
	}
	return 0
}

// Done reports whether nothing is left.
func (c *Cursor) Done() bool { return c.At >= len(c.Text) }

// Skip moves past some punctuation, if it comes next.
func (c *Cursor) Skip(punctuation string) bool {
	for i := range len(punctuation) {
		if c.ahead(i) != punctuation[i] {
			return false
		}
	}
	c.At += len(punctuation)
	return true
}

// Keyword moves past a keyword, if it comes next. Its blanks are optional, and a final "(" or "/" is required but not passed.
func (c *Cursor) Keyword(spelling string) bool {
	text, at := c.Text, c.At
	for i := range len(spelling) {
		switch {
		case at < len(text) && text[at] == spelling[i]:
			at++
		case spelling[i] != ' ':
			return false
		}
	}
	switch {
	case spelling[len(spelling)-1] == '(', spelling[len(spelling)-1] == '/':
		at--
	case at == len(text):
	case text[at] == ' ':
		at++
	case text[at] == '_', !c.Fixed && prescan.IsWord(text[at]) && !prescan.IsDigit(text[at]):
		return false
	}
	c.At = at
	return true
}

func (c *Cursor) anyKeyword(spellings []string) string {
	for _, spelling := range spellings {
		if spelling[0] == c.Peek() && c.Keyword(spelling) {
			return spelling
		}
	}
	return ""
}

// Name moves past a name, and returns an empty extent if none comes next.
func (c *Cursor) Name() Extent {
	text, start, end := c.Text, c.At, c.At
	if !prescan.IsDigit(c.Peek()) {
		for end < len(text) && prescan.IsWord(text[end]) {
			end++
		}
	}
	c.At = end
	return Extent{start, end}
}

// NextName moves past the next name wherever it is, and returns an empty extent if there is none.
func (c *Cursor) NextName() Extent {
	for ; !c.Done(); c.At++ {
		if prescan.IsLetter(c.Text[c.At]) || c.Text[c.At] == '_' {
			return c.Name()
		}
	}
	return Extent{c.At, c.At}
}

// Number moves past digits and returns their value, which is 0 if there are none.
func (c *Cursor) Number() int {
	value := 0
	for ; prescan.IsDigit(c.Peek()); c.At++ {
		value = value*10 + int(c.Peek()-'0')
	}
	return value
}

// Brackets moves past a pair of brackets, or to the end if it is not closed, and returns what is inside.
func (c *Cursor) Brackets() Extent {
	start, depth := c.At, 0
	if first := c.Peek(); first != '(' && first != '[' {
		return Extent{start, start}
	}
	for at, b := range c.Text[start:] {
		if depth += int(depthChange[b]); depth == 0 {
			c.At = start + at + 1
			return Extent{start + 1, start + at}
		}
	}
	c.At = len(c.Text)
	return Extent{start + 1, c.At}
}

var depthChange = [256]int8{'(': 1, '[': 1, ')': -1, ']': -1}

// Find moves past the next occurrence of some punctuation outside brackets, or else to the end.
func (c *Cursor) Find(punctuation string) bool {
	for !c.Done() {
		switch b := c.Text[c.At]; {
		case b == punctuation[0] && c.Skip(punctuation):
			return true
		case depthChange[b] > 0:
			c.Brackets()
		default:
			c.At++
		}
	}
	return false
}

// GenericName moves past a name, or a generic specification such as "operator(+)".
func (c *Cursor) GenericName() Extent {
	name := c.Name()
	switch string(name.Of(c.Text)) {
	case "operator", "assignment", "read", "write":
		c.Brackets()
	}
	return Extent{name.Start, c.At}
}

// selector moves past what follows a type's keyword: (8), *8 or *(*).
func (c *Cursor) selector() {
	if !c.Skip("*") || c.Number() == 0 {
		c.Brackets()
	}
	c.Skip(" ")
}
