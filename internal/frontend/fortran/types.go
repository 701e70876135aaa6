package fortran

import (
	"strconv"
	"strings"

	"offlint/internal/frontend/fortran/syntax"
	"offlint/internal/ir"
	"offlint/internal/source"
)

type intrinsicType struct {
	kind  ir.TypeKind
	bytes int
}

var intrinsicTypes = map[string]intrinsicType{
	"integer": {kind: ir.Integer}, "real": {kind: ir.Real}, "complex": {kind: ir.Complex},
	"logical": {kind: ir.Logical}, "character": {kind: ir.Character},
	"byte": {ir.Integer, 1}, "doubleprecision": {ir.Real, 8}, "doublecomplex": {ir.Complex, 16},
}

func squeezed(keyword string) string { return strings.ReplaceAll(keyword, " ", "") }

// typeOf lowers a type's keyword and its selector, which is a Length, Arguments or absent.
func (e *expressions) typeOf(keyword string, selector syntax.Node, span source.Span) *ir.Type {
	t := &ir.Type{Span: span, Scope: e.scope}
	switch {
	case keyword == "type", keyword == "class", keyword == "record":
		t.Polymorphic = keyword == "class"
		e.setTypeFrom(t, selector.Child())
	case selector.Rule() == syntax.Length:
		e.setIntrinsic(t, keyword, syntax.Node{})
		setLength(t, selector)
	default:
		e.setIntrinsic(t, keyword, selector.Child())
	}
	return t
}

// setTypeFrom reads a type that is written like an expression: t, real(8), integer*4 or *.
func (e *expressions) setTypeFrom(t *ir.Type, n syntax.Node) {
	var parameters syntax.Node
	switch n.Rule() {
	case syntax.Reference:
		parameters = n.Child().Next()
	case syntax.Name, syntax.Binary:
	default:
		return
	}
	if e.setIntrinsic(t, n.Word(), parameters); t.Kind == ir.UnknownType {
		t.Kind, t.Path = ir.Named, []string{n.Word()}
	} else if n.Rule() == syntax.Binary {
		setLength(t, n)
	}
}

func (e *expressions) setIntrinsic(t *ir.Type, keyword string, parameters syntax.Node) {
	intrinsic := intrinsicTypes[squeezed(keyword)]
	t.Kind, t.Bytes = intrinsic.kind, intrinsic.bytes
	isKind := t.Kind != ir.Character // whose first parameter is its length
	for parameter := range parameters.Onward {
		if name := keywordOf(parameter); t.Kind != ir.UnknownType && (name == "kind" || name == "" && isKind) {
			t.KindParam = e.expr(parameter)
		}
		isKind = true
	}
}

// setLength takes the size from a node that ends in "*8".
func setLength(t *ir.Type, n syntax.Node) {
	if bytes, err := strconv.Atoi(n.Statement().TextOf(n.Last())); err == nil && t.Kind != ir.Character {
		t.Bytes = bytes
	}
}

// dims lowers the bounds that a node and its later siblings give.
func (e *expressions) dims(first syntax.Node) []ir.Dim {
	dims := make([]ir.Dim, 0, first.Count())
	for n := range first.Onward {
		var dim ir.Dim
		upper := n
		if n.Rule() == syntax.Range {
			var lower syntax.Node
			lower, upper, _ = n.RangeParts()
			dim.Lower = e.expr(lower)
		}
		switch upper.Rule() {
		case syntax.Star:
			dim.AssumedSize = true
		case syntax.AssumedRank:
			dim.AssumedRank = true
		default:
			dim.Upper = e.expr(upper)
		}
		dims = append(dims, dim)
	}
	return dims
}
