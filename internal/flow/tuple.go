package flow

import (
	"strconv"

	"offlint/internal/ir"
)

// positionOf returns the position that a member's name stands for: in a structured binding, or in a pair.
func positionOf(name string) (position int, positional bool) {
	switch {
	case name == "first":
		return 0, true
	case name == "second":
		return 1, true
	case name == "" || name[0] > '9':
		return 0, false
	}
	position, err := strconv.Atoi(name)
	return position, err == nil
}

// item returns a member of a pair or a tuple.
func item(list *Value, f field) *Value {
	if position, positional := positionOf(f.name); positional && position < len(list.detail.fields) {
		return list.detail.fields[position].value
	}
	return Unknown
}

// unboundField returns the field of the record at an address for a member that link has not bound. A structured binding goes by position.
func (e *evaluator) unboundField(record *Value, member *ir.Member) field {
	position, positional := positionOf(member.Name)
	if !positional || member.NameSpan.IsValid() {
		return field{name: member.Name}
	}
	typ := e.Binder.TypeOf(member.Base)
	if held := typeOfValue(e.load(record)); held != nil {
		typ = held
	}
	if fields := e.Binder.Fields(typ.Record); position < len(fields) {
		return field{fields[position].Name, fields[position]}
	}
	return field{name: member.Name}
}
