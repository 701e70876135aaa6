package syntax

import "offlint/internal/ir"

// Heading is a subroutine, function or entry statement. It is read without the
// grammar, because the scan needs it.
type Heading struct {
	Name     Extent
	Traits   ir.RoutineTraits
	Function bool
	Type     Extent // of the result, if it is among the prefixes
	Dummies  Extent
	Result   Extent
	Bind     Extent // what is inside bind( )
}

// ReadHeading reads the subroutine or function statement at a cursor, if there is one.
func ReadHeading(c Cursor) (Heading, bool) {
	var h Heading
	for !c.Keyword("subroutine") {
		if h.Function = c.Keyword("function"); h.Function {
			break
		}
		start := c.At
		if prefix := c.anyKeyword(prefixKeywords); prefix != "" {
			h.addPrefix(prefix, &c)
		} else if h.Type.IsEmpty() && c.anyKeyword(typeKeywords) != "" {
			c.selector()
			h.Type = Extent{start, c.At}
		} else {
			return h, false
		}
	}
	h.readFromName(&c)
	return h, !h.Name.IsEmpty() && (h.Function || h.Type.IsEmpty()) && (!h.Function || !c.Fixed || h.Dummies.Start > h.Name.End)
}

// ReadEntry reads an entry statement from its name on.
func ReadEntry(c Cursor) Heading {
	var h Heading
	h.readFromName(&c)
	return h
}

func (h *Heading) readFromName(c *Cursor) {
	h.Name = c.Name()
	if c.Skip("*") { // real function f*8(x)
		c.Number()
	}
	h.Dummies = c.Brackets()
	for {
		c.Skip(" ")
		switch {
		case c.Keyword("result("):
			h.Result = c.Brackets()
		case c.Keyword("bind("):
			h.Bind = c.Brackets()
		default:
			return
		}
	}
}

func (h *Heading) addPrefix(prefix string, c *Cursor) {
	arguments := c.Brackets()
	switch prefix {
	case "pure", "simple":
		h.Traits |= ir.Pure
	case "elemental":
		h.Traits |= ir.Pure | ir.Elemental
	case "module":
		h.Traits |= ir.ModuleProcedure
	case "attributes(":
		list := Cursor{Text: c.Text[:arguments.End], At: arguments.Start}
		for !list.Done() {
			h.Traits |= cudaTraits[string(list.NextName().Of(c.Text))]
		}
	}
}

var cudaTraits = map[string]ir.RoutineTraits{
	"global": ir.KernelEntry, "grid_global": ir.KernelEntry, "device": ir.DeviceCallable, "host": ir.HostCallable,
}

// TypeHeading is the first statement of a derived type's definition.
type TypeHeading struct {
	Name, Extends   Extent
	Public, Private bool
}

// ReadTypeHeading reads a type statement from after its keyword.
func ReadTypeHeading(c Cursor) TypeHeading {
	var h TypeHeading
	for c.Skip(",") {
		attribute, argument := c.Name(), c.Brackets()
		switch string(attribute.Of(c.Text)) {
		case "extends":
			h.Extends = argument
		case "public":
			h.Public = true
		case "private":
			h.Private = true
		}
	}
	c.Skip("::")
	c.Skip("/") // of a DEC structure
	h.Name = c.Name()
	return h
}
