package cpp

import (
	"strings"

	"offlint/internal/ir"
)

// standardTypes are the typedefs of the C library whose size is fixed on a 64-bit Unix.
var standardTypes = map[string]ir.Type{
	"int8_t": signed(1), "int16_t": signed(2), "int32_t": signed(4), "int64_t": signed(8),
	"uint8_t": unsigned(1), "uint16_t": unsigned(2), "uint32_t": unsigned(4), "uint64_t": unsigned(8),
	"size_t": unsigned(8), "uintptr_t": unsigned(8), "ssize_t": signed(8), "ptrdiff_t": signed(8), "intptr_t": signed(8),
}

var builtinTypes = map[string]ir.Type{
	"void": {Kind: ir.Void}, "auto": {}, "__auto_type": {},
	"bool": {Kind: ir.Logical, Bytes: 1}, "_Bool": {Kind: ir.Logical, Bytes: 1},
	"char": {Kind: ir.Character, Bytes: 1}, "short": signed(2), "__int64": signed(8), "__int128": signed(16),
	"wchar_t": signed(4), "char8_t": unsigned(1), "char16_t": unsigned(2), "char32_t": unsigned(4),
	"float": {Kind: ir.Real, Bytes: 4}, "double": {Kind: ir.Real, Bytes: 8},
}

func standardType(name string) (t ir.Type, is bool) {
	if strings.HasSuffix(name, "_t") {
		t, is = standardTypes[name]
	}
	return t, is
}

func signed(bytes int) ir.Type   { return ir.Type{Kind: ir.Integer, Bytes: bytes} }
func unsigned(bytes int) ir.Type { return ir.Type{Kind: ir.Integer, Bytes: bytes, Unsigned: true} }

// baseType returns the type that specifiers name, and declares it if they define it.
func (r *reader) baseType(s specifiers) *ir.Type {
	var t ir.Type
	written := s.name
	switch {
	case s.builtin:
		t, written = r.builtinType(s.run)
	case r.kind(s.tag) == tEnum && s.body != 0:
		t = r.enumeration(s)
	case s.body != 0:
		if t.Record = r.definedRecord(s); t.Record != nil {
			t.Kind, t.Path = ir.Named, []string{t.Record.Name}
		}
	case !s.name.empty() && r.kind(s.name.from) != tDecltype:
		t = r.namedType(s.name)
	}
	if s.tag != 0 {
		written = run{s.tag, max(s.tag+1, s.name.to)}
	}
	if written.empty() {
		written = s.run
	}
	t.Const, t.Span, t.Scope = s.flags.has(isConst), r.span(written), r.scope
	return &t
}

func (r *reader) namedType(name run) ir.Type {
	q := r.qualified(name)
	if standard, ok := standardType(q.name); ok && (q.qualifier == nil || q.qualifier[0] == "std") {
		return standard
	}
	return ir.Type{Kind: ir.Named, Path: q.path(), Args: r.typeArguments(q.arguments)}
}

func (r *reader) builtinType(in run) (t ir.Type, written run) {
	t = signed(4)
	var long, sign, noSign, twoParts bool
	for i := in.from; i < in.to; i = r.skipAngles(r.skip(i)) {
		if r.kind(i) != tBuiltin && !r.is(i, "complex") {
			continue
		}
		if written.to = i + 1; written.from == 0 {
			written.from = i
		}
		switch string(r.bytes(i)) {
		case "int":
		case "long":
			long = true
		case "signed", "__signed__":
			sign = true
		case "unsigned":
			noSign = true
		case "complex", "_Complex", "__complex__":
			twoParts = true
		default:
			t = builtinTypes[string(r.bytes(i))]
		}
	}
	if long {
		t.Bytes *= 2
	}
	if sign || noSign {
		t.Kind, t.Unsigned = ir.Integer, noSign
	}
	if twoParts {
		t.Kind, t.Bytes = ir.Complex, 2*t.Bytes
	}
	return t, written
}

func derive(kind ir.TypeKind, elem *ir.Type) *ir.Type {
	return &ir.Type{Kind: kind, Elem: elem, Span: elem.Span, Scope: elem.Scope}
}

// typeID reads a type without a name.
func (r *reader) typeID(in run) declarator {
	s := r.specifiers(in.from)
	if !s.hasType() && s.to < in.to && r.startsName(s.to) { // the parentheses after "new T" made T look like a function
		s.name = run{s.to, r.typeNameEnd(s.to)}
		s.to = s.name.to
	}
	return r.declarator(run{s.to, in.to}, r.baseType(s))
}

// typeArguments reads the template arguments that open at a token, if that is not 0.
// One that cannot be read is an unknown type: it runs no code.
func (r *reader) typeArguments(open int) []ir.TypeArg {
	if open == 0 || !r.descend() {
		return nil
	}
	defer r.ascend()
	var args []ir.TypeArg
	for part := range r.split(r.inside(open), inType) {
		var arg ir.TypeArg
		reason := r.attempt(func() {
			if end, _ := r.typeEnd(part.from); end == part.to || r.kind(end) == tEllipsis || r.is(part.from, "void") {
				arg.Type = r.typeID(part).typ
			} else {
				arg.Value = r.expression(part)
			}
		})
		if reason != "" {
			arg = ir.TypeArg{Type: ir.Unknown}
		}
		args = append(args, arg)
	}
	return args
}

// enumeration declares an enumeration and its constants. Its name is also a scope, for "Colour::red".
func (r *reader) enumeration(s specifiers) ir.Type {
	underlying := signed(4)
	if !s.bases.empty() {
		underlying = *r.typeID(s.bases).typ
	}
	r.declarations()
	own := &ir.Scope{Kind: ir.NamespaceScope, Span: r.span(s.name), Parent: r.scope, Unit: r.file.unit}
	if !s.name.empty() {
		own.Name = r.qualified(s.name).name
		r.declare(own.Name, &ir.TypeAlias{Name: own.Name, Type: &underlying})
		r.declare(own.Name, own)
	}
	scoped := r.kind(s.tag+1) == tTag
	var previous *ir.Variable
	for part := range r.split(r.inside(s.body), inExpression) {
		for r.kind(part.from) == tInclude {
			part.from++
		}
		if part.empty() {
			continue
		}
		if r.kind(part.from) != tName {
			r.fail(reasonSyntax)
			continue
		}
		constant := &ir.Variable{
			Name: r.word(part.from), Span: r.span(one(part.from)), Scope: own,
			Type: &underlying, Storage: ir.Static, Attributes: ir.Constant,
		}
		if value := r.find(part, tAssign); value < part.to {
			constant.Init = r.expression(run{value + 1, part.to})
		} else {
			constant.Init = successor(previous, ir.Node{Span: constant.Span})
		}
		own.Declarations().Add(constant.Name, constant)
		if !scoped {
			constant.Scope = r.scope
			r.declare(constant.Name, constant)
		}
		previous = constant
	}
	return underlying
}

// successor is the value of an enumerator that is given none.
func successor(previous *ir.Variable, at ir.Node) ir.Expr {
	if previous == nil {
		return &ir.Literal{Node: at}
	}
	if known, ok := previous.Init.(*ir.Literal); ok {
		return &ir.Literal{Node: at, Int: known.Int + 1}
	}
	return &ir.Binary{Node: at, Op: ir.Add, X: &ir.Name{Node: at, Name: previous.Name, Var: previous}, Y: &ir.Literal{Node: at, Int: 1}}
}
