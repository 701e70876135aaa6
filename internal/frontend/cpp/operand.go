package cpp

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"offlint/internal/ir"
	"offlint/internal/source"
)

// operand lowers the tokens that one wOperand stands for.
func (r *reader) operand(in run) ir.Expr {
	switch i := in.from; r.kind(i) {
	case tName, tScope, tDecltype:
		switch {
		case in.to == i+1:
		case r.startsString(i):
			return r.stringLiteral(in)
		case r.kind(in.to-1) == tRBrace:
			return r.macroLambda(in)
		}
		return r.name(in)
	case tNumber:
		return number(r.node(in), r.word(i))
	case tChar:
		value, _, _, _ := strconv.UnquoteChar(quoted(r.bytes(i)), '\'')
		return &ir.Literal{Node: r.node(in), Form: ir.CharacterInt, Int: int64(value)}
	case tString:
		return r.stringLiteral(in)
	case tConstant:
		return constant(r.node(in), r.word(i))
	case tThis:
		return &ir.This{Node: r.node(in)}
	case tSizeof:
		return r.sizeOf(in)
	case tLBracket:
		return r.lambda(in)
	case tLBrace:
		if r.isTable(i) {
			return r.opaque(in)
		}
		return r.statementExpression(in, r.inside(i))
	case tLParen, tComma, tLaunchOpen:
		if r.skip(i) == in.to && r.kind(i) == tLParen {
			return r.parenthesised(in)
		}
		in.from++ // a macro's argument, which may be empty, came with the token before it
		if r.isStatements(in) {
			return r.statementExpression(in, in)
		}
	case tUnevaluated:
		if r.is(i, "_Generic") {
			return r.opaque(in)
		}
		if r.is(i, "offsetof") {
			return r.offsetOf(in)
		}
	}
	return &ir.Opaque{Node: r.node(in)}
}

func (r *reader) parenthesised(in run) ir.Expr {
	if open := in.from + 1; r.kind(open) == tLBrace && r.skip(open) == in.to-1 {
		return r.statementExpression(in, r.inside(open))
	}
	return r.expression(r.inside(in.from))
}

// opaque is a value made from the names in a run.
func (r *reader) opaque(in run) *ir.Opaque {
	value := &ir.Opaque{Node: r.node(in)}
	for _, name := range r.namesIn(in) {
		value.Operands = append(value.Operands, name)
	}
	return value
}

func (r *reader) sizeOf(in run) ir.Expr {
	if r.kind(in.from+1) != tLParen {
		return &ir.Opaque{Node: r.node(in)}
	}
	inner := r.inside(in.from + 1)
	if end, certain := r.typeEnd(inner.from); end == inner.to && (certain || r.kind(end-1) == tGreater || r.isConversion(inner)) {
		return &ir.SizeOf{Node: r.node(in), Type: r.typeID(inner).typ}
	}
	return &ir.SizeOf{Node: r.node(in), X: r.expression(inner)}
}

func constant(at ir.Node, spelling string) *ir.Literal {
	switch spelling {
	case "true":
		return &ir.Literal{Node: at, Kind: ir.BoolLiteral, Int: 1}
	case "false":
		return &ir.Literal{Node: at, Kind: ir.BoolLiteral}
	}
	return &ir.Literal{Node: at, Kind: ir.NullLiteral}
}

func number(at ir.Node, spelling string) ir.Expr {
	if value, isPlain := smallDecimal(spelling); isPlain {
		return &ir.Literal{Node: at, Int: value}
	}
	digits := strings.TrimRight(strings.ReplaceAll(spelling, "'", ""), "uUlLzZ")
	if !strings.Contains(digits, "_") {
		if !strings.Contains(digits, ".") {
			if value, err := strconv.ParseUint(digits, 0, 64); err == nil {
				return &ir.Literal{Node: at, Form: intForm(spelling, value), Int: int64(value)}
			}
		}
		if strings.ContainsAny(digits, ".eEpP") {
			return &ir.Literal{Node: at, Kind: ir.RealLiteral, Text: spelling}
		}
	}
	return &ir.Opaque{Node: at} // it has a suffix that a library defines
}

func smallDecimal(spelling string) (value int64, ok bool) {
	const mostDigits = 9
	for _, c := range []byte(spelling) {
		if !source.IsDigit(c) {
			return 0, false
		}
		value = 10*value + int64(c-'0')
	}
	return value, len(spelling) == 1 || len(spelling) <= mostDigits && spelling[0] != '0'
}

func intForm(spelling string, value uint64) (form ir.IntForm) {
	if strings.ContainsAny(spelling, "uU") {
		form |= ir.UnsignedInt
	}
	if strings.ContainsAny(spelling, "lLzZ") || value > math.MaxUint32 {
		form |= ir.LongInt
	}
	return form
}

func (r *reader) stringLiteral(in run) ir.Expr {
	if spelling := r.word(in.from); in.to == in.from+1 && spelling[0] == '"' && !strings.Contains(spelling, `\`) {
		return &ir.Literal{Node: r.node(in), Kind: ir.StringLiteral, Text: spelling[1 : len(spelling)-1]}
	}
	var content strings.Builder
	for i := in.from; i < in.to; i = r.skip(i) {
		if r.kind(i) != tString {
			continue
		}
		text := quoted(r.bytes(i))
		if prefix, _, _ := bytes.Cut(r.bytes(i), []byte(`"`)); bytes.HasSuffix(prefix, []byte("R")) {
			frame := strings.IndexByte(text, '(') + 1
			text = text[frame : len(text)-frame]
		} else if unescaped, err := strconv.Unquote(`"` + text + `"`); err == nil {
			text = unescaped
		}
		content.WriteString(text)
	}
	return &ir.Literal{Node: r.node(in), Kind: ir.StringLiteral, Text: content.String()}
}

// quoted returns what stands between a literal's quotes.
func quoted(literal []byte) string {
	return string(literal[bytes.IndexAny(literal, `"'`)+1 : len(literal)-1])
}
