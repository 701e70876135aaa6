package cpp

import "offlint/internal/ir"

// offsetOf gives offsetof(T, m) as an unknown value made from &((T *)0)->m.
func (r *reader) offsetOf(in run) ir.Expr {
	at, member := r.node(in), in.to-2
	offset := &ir.Opaque{Node: at}
	if member <= in.from+3 || r.kind(member-1) != tComma {
		return offset
	}
	r.attempt(func() {
		pointer := &ir.Type{Kind: ir.Pointer, Elem: r.typeID(run{in.from + 2, member - 1}).typ}
		record := &ir.Unary{Node: at, Op: ir.Deref, X: &ir.Cast{Node: at, Type: pointer, X: &ir.Literal{Node: at, Kind: ir.NullLiteral}}}
		field := &ir.Member{Node: at, Base: record, Name: r.word(member), NameSpan: r.span(one(member))}
		offset.Operands = []ir.Expr{&ir.Unary{Node: at, Op: ir.AddressOf, X: field}}
	})
	return offset
}
