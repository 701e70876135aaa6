package repair

import (
	"slices"
	"strconv"
	"strings"

	"offlint/fixes"
	"offlint/internal/ir"
	"offlint/internal/link"
)

// A term is an expression without effects that can be written again somewhere else, such as a queue or a device number.

var operators = map[ir.Op]string{ir.Add: "+", ir.Subtract: "-", ir.Multiply: "*", ir.Divide: "/", ir.Remainder: "%"}

// Write words a term so that it means the same at the place. It returns "" if it cannot.
func (p Place) Write(term ir.Expr) string {
	w := writer{Place: p, ok: true}
	if code := w.term(term); w.ok {
		return code
	}
	return ""
}

// WriteMember is Write for a term's member or method.
func (p Place) WriteMember(term ir.Expr, name string) string {
	return p.Write(&ir.Member{Base: term, Name: name})
}

type writer struct {
	Place
	ok bool
}

func (w *writer) need(condition bool) { w.ok = w.ok && condition }

func (w *writer) term(term ir.Expr) string {
	switch x := term.(type) {
	case *ir.Literal:
		w.need(x.Kind == ir.IntLiteral)
		return strconv.FormatInt(x.Int, 10)
	case *ir.Name:
		return w.name(x)
	case *ir.Member:
		return w.member(x)
	case *ir.Index:
		if w.IsFortran() {
			return w.operand(x.Base) + "(" + w.list(x.Subscripts) + ")"
		}
		return w.operand(x.Base) + "[" + w.list(x.Subscripts) + "]"
	case *ir.Unary:
		w.need(x.Op == ir.Deref)
		return "*" + w.operand(x.X)
	case *ir.Binary:
		w.need(operators[x.Op] != "")
		return w.operand(x.X) + operators[x.Op] + w.operand(x.Y)
	case *ir.Call:
		// Without arguments it is taken for an accessor.
		w.need(len(x.Args) == 0 || w.IsFortran() && link.IsIntrinsic(x.External))
		return w.operand(x.Fun) + "(" + w.list(values(x.Args)) + ")"
	}
	w.ok = false
	return ""
}

func (w *writer) operand(term ir.Expr) string {
	switch term.(type) {
	case *ir.Unary, *ir.Binary:
		return "(" + w.term(term) + ")"
	}
	return w.term(term)
}

func (w *writer) list(terms []ir.Expr) string {
	codes := make([]string, len(terms))
	for index, term := range terms {
		codes[index] = w.term(term)
	}
	return strings.Join(codes, ", ")
}

func (w *writer) name(name *ir.Name) string {
	w.need(len(name.TypeArgs()) == 0)
	if name.Var == nil || len(name.Qualifier()) > 0 {
		// A function or a constant from outside is in sight wherever its file has named it already.
		here := w.Span()
		w.need(w.Routine.Extent.Contains(name.Span) || !w.IsFortran() && name.Span.File == here.File && name.Span.Start < here.Start)
		return strings.Join(append(slices.Clip(name.Qualifier()), name.Name), "::")
	}
	w.need(ir.SameVariable(w.Lookup(name.Name), name.Var) && w.follows(name.Var))
	if written := name.Span; w.IsFortran() && written.IsValid() && strings.EqualFold(written.Text(), name.Name) {
		return written.Text()
	}
	return name.Name
}

// follows reports whether a variable is declared before the place, in every build.
func (w *writer) follows(variable *ir.Variable) bool {
	declared, here := variable.Span, w.Span()
	if declared.File != here.File || variable.Attributes.Has(ir.Extern) {
		return true
	}
	return (declared.Start < here.Start || variable.Storage == ir.Field) && fixes.CompiledWith(w.Unit(), declared, here)
}

func (w *writer) member(member *ir.Member) string {
	w.need(len(member.TypeArgs) == 0)
	arrow, isArrow := member.Base.(*ir.Unary)
	switch {
	case w.IsFortran():
		return w.operand(member.Base) + "%" + member.Name
	case isOwnMember(member):
		return w.ownMember(member)
	case isArrow && arrow.Op == ir.Deref:
		return w.operand(arrow.X) + "->" + member.Name
	}
	return w.operand(member.Base) + "." + member.Name
}

func (w *writer) ownMember(member *ir.Member) string {
	if member.Field == nil {
		w.need(w.Routine.Extent.Contains(member.Span))
		return "this->" + member.Name
	}
	w.need(w.follows(member.Field))
	found := w.Lookup(member.Name)
	if ir.SameVariable(found, member.Field) {
		return member.Name
	}
	// A local hides it, or this is of another class.
	outside, _ := w.Survey.Binder().Expr(member.Field.Scope, &ir.This{}).(*ir.This)
	here, _ := w.Survey.Binder().Expr(w.Routine.Scope, &ir.This{}).(*ir.This)
	w.need(found != nil && outside != nil && here != nil && here.Record == outside.Record && !w.Routine.Traits.Has(ir.StaticMember))
	return "this->" + member.Name
}

func values(args []ir.Arg) []ir.Expr {
	exprs := make([]ir.Expr, len(args))
	for index, arg := range args {
		exprs[index] = arg.Value
	}
	return exprs
}

// Variables lists the variables and the fields of this that a term reads.
func Variables(term ir.Expr) []*ir.Variable {
	var variables []*ir.Variable
	ir.Inspect(term, func(node ir.Syntax) bool {
		if name, isName := node.(*ir.Name); isName && name.Var != nil {
			variables = append(variables, name.Var)
		} else if member, isMember := node.(*ir.Member); isMember && isOwnMember(member) && member.Field != nil {
			variables = append(variables, member.Field)
		}
		return true
	})
	return variables
}

// ToCaller restates a callee's term in its caller's names. It returns nil if the term names a local.
func ToCaller(term ir.Expr, call ir.Syntax, callee *ir.Routine) ir.Expr {
	params, arguments := matched(call, callee)
	return substitute(term, func(part ir.Expr) (ir.Expr, bool) {
		if name, isName := part.(*ir.Name); isName && name.Var != nil && isOf(name.Var, callee) {
			if index := slices.Index(params, name.Var); index >= 0 {
				return arguments[index], true
			}
			return nil, true
		}
		return nil, false
	})
}

// ToCallee restates a caller's term in its callee's names. It returns nil if the term names a local that is not passed.
func ToCallee(term ir.Expr, call Place, callee *ir.Routine) ir.Expr {
	params, arguments := matched(call.Node(), callee)
	return substitute(term, func(part ir.Expr) (ir.Expr, bool) {
		for index, argument := range arguments {
			param := &ir.Name{Node: ir.Node{Span: params[index].Span}, Name: params[index].Name, Var: params[index]}
			if _, constant := part.(*ir.Literal); constant || param.Name == "" {
				continue
			}
			if ir.Same(part, argument) {
				return param, true
			}
			if address, isUnary := argument.(*ir.Unary); isUnary && address.Op == ir.AddressOf && ir.Same(part, address.X) {
				return &ir.Unary{Op: ir.Deref, X: param}, true
			}
		}
		name, isName := part.(*ir.Name)
		return nil, isName && name.Var != nil && isOf(name.Var, call.Routine) && callee.Scope.Parent != call.Routine.Scope
	})
}

func isOf(variable *ir.Variable, routine *ir.Routine) bool {
	return variable.Storage != ir.Static && (variable.Scope == routine.Scope || routine.Extent.Contains(variable.Span))
}

func matched(call ir.Syntax, callee *ir.Routine) ([]*ir.Variable, []ir.Expr) {
	var args []ir.Arg
	switch x := call.(type) {
	case *ir.Call:
		args = x.Args
	case *ir.Construct:
		args = x.Args
	}
	params := callee.Scope.Declarations().Params
	return params, link.ArgumentsOf(args, params)
}

// substitute copies a term with the parts replaced that replace claims. One nil part makes it all nil.
func substitute(term ir.Expr, replace func(ir.Expr) (replacement ir.Expr, claimed bool)) ir.Expr {
	if term == nil {
		return nil
	}
	if replacement, claimed := replace(term); claimed {
		return replacement
	}
	var result ir.Expr
	switch x := term.(type) {
	case *ir.Member:
		result = new(*x)
	case *ir.Unary:
		result = new(*x)
	case *ir.Binary:
		result = new(*x)
	case *ir.Index:
		result = &ir.Index{Node: x.Node, Base: x.Base, Subscripts: slices.Clone(x.Subscripts)}
	case *ir.Call:
		result = &ir.Call{Node: x.Node, Fun: x.Fun, Args: slices.Clone(x.Args), External: x.External, Callee: x.Callee, Interface: x.Interface}
	case *ir.Name, *ir.Literal, *ir.This:
		return term
	default:
		return nil
	}
	complete := true
	ir.Children(result, func(slot *ir.Expr) {
		*slot = substitute(*slot, replace)
		complete = complete && *slot != nil
	}, func(ir.Stmt) {})
	if !complete {
		return nil
	}
	if deref, isUnary := result.(*ir.Unary); isUnary && deref.Op == ir.Deref {
		if address, isUnary := deref.X.(*ir.Unary); isUnary && address.Op == ir.AddressOf {
			return address.X
		}
	}
	return result
}

// Factors splits a product; it returns any other term alone, and nothing for none.
func Factors(term ir.Expr) []ir.Expr {
	if product, isBinary := term.(*ir.Binary); isBinary && product.Op == ir.Multiply {
		return append(Factors(product.X), Factors(product.Y)...)
	}
	if term == nil {
		return nil
	}
	return []ir.Expr{term}
}
