package irtest

import (
	"strconv"
	"strings"

	"offlint/internal/ir"
)

var operators = map[ir.Op]string{
	ir.Add: "+", ir.Subtract: "-", ir.Multiply: "*", ir.Divide: "/", ir.Remainder: "%", ir.Power: "**",
	ir.ShiftLeft: "<<", ir.ShiftRight: ">>", ir.BitAnd: "&", ir.BitOr: "|", ir.BitXor: "^",
	ir.Equal: "==", ir.NotEqual: "!=", ir.Less: "<", ir.LessEqual: "<=", ir.Greater: ">", ir.GreaterEqual: ">=",
	ir.And: "&&", ir.Or: "||", ir.Comma: ",", ir.OtherOp: "op",
	ir.Negate: "-", ir.Not: "!", ir.BitNot: "~", ir.Deref: "*", ir.AddressOf: "&",
}

func (p *printer) optional(prefix string, e ir.Expr) {
	if e != nil {
		p.put(prefix)
		p.expr(e)
	}
}

func (p *printer) exprs(open string, exprs []ir.Expr, end string) {
	p.put(open)
	list(p, exprs, p.expr)
	p.put(end)
}

func (p *printer) args(open string, args []ir.Arg, end string) {
	p.put(open)
	list(p, args, func(arg ir.Arg) {
		p.putIf(arg.Keyword != "", arg.Keyword, "=")
		p.expr(arg.Value)
	})
	p.put(end)
}

func (p *printer) expr(expr ir.Expr) {
	switch e := expr.(type) {
	case nil:
		p.put("nil")
	case *ir.Literal:
		p.literal(e)
	case *ir.Name:
		p.name(e)
	case *ir.This:
		p.put("this")
		if e.Record != nil {
			p.put("@", e.Record.Name)
		}
	case *ir.Member:
		p.expr(e.Base)
		p.put(".", e.Name)
		p.typeArgs(e.TypeArgs)
		p.owner(e.Field)
	case *ir.Index:
		p.expr(e.Base)
		p.exprs("[", e.Subscripts, "]")
	case *ir.Range:
		p.optional("", e.Lower)
		p.put(":")
		p.optional("", e.Upper)
		p.optional("#", e.Length)
		p.optional(":", e.Stride)
	case *ir.Unary:
		p.optional("("+operators[e.Op], e.X)
		p.put(")")
	case *ir.Binary:
		p.infix(e.X, operators[e.Op], e.Y)
	case *ir.Conditional:
		p.optional("(", e.Cond)
		p.optional(" ? ", e.Then)
		p.optional(" : ", e.Else)
		p.put(")")
	case *ir.Assign:
		p.assign(e)
	case *ir.Call:
		p.call(e)
	case *ir.Construct:
		p.construct(e)
	case *ir.Cast:
		p.put("cast<")
		p.typ(e.Type)
		p.putIf(e.Reference, "&")
		p.exprs(">(", []ir.Expr{e.X}, ")")
	case *ir.SizeOf:
		p.put("sizeof(")
		if e.Type != nil {
			p.put("type ")
			p.typ(e.Type)
		}
		p.optional("", e.X)
		p.put(")")
	case *ir.New:
		p.newExpr(e)
	case *ir.Delete:
		p.put("(delete")
		p.putIf(e.Array, "[]")
		p.exprs(" ", []ir.Expr{e.X}, ")")
	case *ir.Lambda:
		p.lambda(e)
	case *ir.Opaque:
		p.exprs("opaque(", e.Operands, ")")
	}
}

func (p *printer) literal(e *ir.Literal) {
	switch e.Kind {
	case ir.IntLiteral:
		p.put(strconv.FormatInt(e.Int, 10))
	case ir.RealLiteral:
		p.put(e.Text)
	case ir.BoolLiteral:
		p.put(strconv.FormatBool(e.Int != 0))
	case ir.StringLiteral:
		p.put(strconv.Quote(e.Text))
	case ir.NullLiteral:
		p.put("null")
	}
}

func (p *printer) name(e *ir.Name) {
	p.put(qualified(e.Qualifier(), e.Name))
	p.typeArgs(e.TypeArgs())
	p.owner(e.Var)
	p.target("@&", e.Routine)
	p.putIf(e.External() != "", "@?", e.External())
}

func (p *printer) owner(v *ir.Variable) {
	if v != nil {
		p.put("@", scopeName(v.Scope))
		p.putIf(v.Attributes.Has(ir.Implicit), "!")
	}
}

func scopeName(scope *ir.Scope) string {
	for ; scope != nil; scope = scope.Parent {
		switch {
		case scope.Routine != nil:
			return scope.Routine.Name
		case scope.Name != "":
			return scope.Name
		case scope.Kind == ir.FileScope:
			return "file"
		}
	}
	return ""
}

func qualified(qualifier []string, name string) string {
	if len(qualifier) == 0 {
		return name
	}
	return strings.Join(qualifier, "::") + "::" + name
}

func (p *printer) infix(x ir.Expr, operator string, y ir.Expr) {
	p.put("(")
	p.expr(x)
	p.put(" ", operator, " ")
	p.expr(y)
	p.put(")")
}

func (p *printer) assign(e *ir.Assign) {
	operator := operators[e.Op] + "="
	if e.Points {
		operator = "=>"
	}
	p.infix(e.Target, operator, e.Value)
	p.putIf(e.Postfix, "post")
}

func (p *printer) call(e *ir.Call) {
	p.putIf(e.Statement, "call ")
	p.expr(e.Fun)
	if e.Launch != nil {
		p.exprs("<<<", e.Launch, ">>>")
	}
	p.args("(", e.Args, ")")
	bound := printer{depth: p.depth}
	bound.target(" ", e.Callee)
	if e.Interface != e.Callee {
		bound.target(" interface ", e.Interface)
	}
	for _, candidate := range e.Candidates {
		bound.target(" or ", candidate)
	}
	bound.putIf(e.External != "", " external ", e.External)
	bound.optional(" on ", e.Receiver)
	if text := bound.text(); text != "" {
		p.put("«", text[1:], "»")
	}
}

func (p *printer) target(prefix string, r *ir.Routine) {
	if r != nil {
		p.put(prefix, Where(r))
	}
}

func (p *printer) construct(e *ir.Construct) {
	p.put("make")
	if e.Type != nil {
		p.typeArgs([]ir.TypeArg{{Type: e.Type}})
	}
	if e.Braces {
		p.args("{", e.Args, "}")
	} else {
		p.args("(", e.Args, ")")
	}
	p.target("«", e.Callee)
	p.putIf(e.Callee != nil, "»")
}

func (p *printer) newExpr(e *ir.New) {
	p.put("(new")
	if len(e.Placement) > 0 {
		p.exprs("(", e.Placement, ")")
	}
	p.put(" ")
	p.typ(e.Type)
	p.optional(" count ", e.Count)
	if e.Init != nil {
		p.optional(" ", e.Init)
	}
	p.put(")")
}

func (p *printer) lambda(e *ir.Lambda) {
	signs := []string{"", "=", "&"}
	p.put("lambda[", signs[e.Default])
	p.putIf(e.This != ir.NoCapture, " ", signs[e.This], "this")
	for _, capture := range e.Captures {
		p.put(" ", signs[capture.Mode])
		if capture.Var != nil {
			p.put(capture.Var.Name)
		}
		p.optional(" = ", capture.Init)
	}
	p.put("](")
	list(p, e.Params, p.variable)
	p.put(")")
	p.putIf(e.Device, " device")
	p.put(" {")
	p.body(e.Body)
	p.line("}")
}
