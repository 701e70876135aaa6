package repair

import (
	"bytes"
	"slices"
	"strconv"

	"offlint/fixes"
	"offlint/internal/ir"
	"offlint/internal/source"
)

// longestName is Fortran's limit.
const longestName = 63

// FreshName returns a name like the wanted one that means nothing yet anywhere in the place's
// routine. It passes over those that the caller has given out already.
func (p Place) FreshName(wanted string, taken ...string) string {
	extent := p.Routine.Extent
	if host := p.Routine.Scope.Parent; host != nil && host.Routine != nil {
		extent = host.Routine.Extent
	}
	wanted = wanted[:min(len(wanted), longestName-len("_99"))]
	for count := 1; ; count++ {
		name := wanted
		if count > 1 {
			name += "_" + strconv.Itoa(count)
		}
		if !slices.Contains(taken, name) && len(fixes.Occurrences(p.Unit(), extent, name)) == 0 && !p.isDeclared(name) {
			return name
		}
	}
}

func (p Place) isDeclared(name string) bool {
	bound, isName := p.Survey.Binder().Expr(p.Routine.Scope, &ir.Name{Name: name}).(*ir.Name)
	return !isName || bound.Routine != nil || bound.Var != nil && !bound.Var.Attributes.Has(ir.Implicit)
}

// SavesAll reports whether a Fortran routine has a save statement without a list, so that threads would share a new local.
func (p Place) SavesAll() bool {
	return slices.ContainsFunc(fixes.Occurrences(p.Unit(), p.Routine.Extent, "save"), func(word source.Span) bool {
		rest := bytes.TrimLeft(word.File.Content[word.End:], " \t")
		return len(rest) == 0 || bytes.ContainsAny(rest[:1], "!;\r\n")
	})
}

// Hides reports whether a stretch of the routine holds a word in code that the analysis did not
// see: in another #if branch, in a directive of another model, or in a statement that was not read.
func (p Place) Hides(within source.Span, word string) bool {
	unseen := fixes.Occurrences(p.Unit(), within, word)
	if len(unseen) == 0 {
		return false
	}
	see := func(span source.Span) { unseen = slices.DeleteFunc(unseen, span.Contains) }
	ir.Inspect(p.Path[0], func(node ir.Syntax) bool {
		switch x := node.(type) {
		case *ir.Name:
			see(x.Span)
		case *ir.Member:
			see(x.NameSpan)
		case *ir.Directive:
			see(x.Span)
		case *ir.Declare:
			for _, item := range x.Items {
				see(item.Var.Span)
			}
		case *ir.Lambda:
			see(x.Introducer)
			for _, param := range x.Params {
				see(param.Span)
			}
		case *ir.Unparsed:
			return false
		}
		return len(unseen) > 0
	})
	return len(unseen) > 0
}

// Lookup returns the variable or field that a plain name means at the place. It is nil if there
// is none, or if that is a local which a lambda around the place does not hold by reference.
func (p Place) Lookup(name string) *ir.Variable {
	reachable := true
	for inner := p; len(inner.Path) > 1; inner = inner.Parent() {
		outer := inner.Parent().Node()
		for _, local := range slices.Backward(declaredBefore(outer, inner.Node())) {
			if local != nil && local.Name == name {
				return ifReachable(local, reachable)
			}
		}
		if lambda, isLambda := outer.(*ir.Lambda); isLambda {
			reachable = reachable && sharesByReference(lambda, name)
		}
	}
	switch bound := p.Survey.Binder().Expr(p.Scope(), &ir.Name{Name: name}).(type) {
	case *ir.Name:
		return ifReachable(bound.Var, reachable)
	case *ir.Member:
		return ifReachable(bound.Field, reachable && !p.Routine.Traits.Has(ir.StaticMember))
	}
	return nil
}

func ifReachable(variable *ir.Variable, reachable bool) *ir.Variable {
	if variable == nil || !reachable && variable.Storage != ir.Static {
		return nil
	}
	return variable
}

func sharesByReference(lambda *ir.Lambda, name string) bool {
	for _, capture := range lambda.Captures {
		if capture.Var != nil && capture.Var.Name == name {
			return capture.Mode == ir.CaptureReference && capture.Init == nil
		}
	}
	return lambda.Default == ir.CaptureReference
}

// declaredBefore lists the variables that a node has brought into scope where one of its children starts.
func declaredBefore(outer, child ir.Syntax) []*ir.Variable {
	var statements []ir.Stmt
	switch x := outer.(type) {
	case *ir.Lambda:
		return x.Params
	case *ir.Block:
		statements = x.Stmts
	case *ir.Loop:
		statements = []ir.Stmt{x.Init}
	}
	var variables []*ir.Variable
	for _, statement := range statements {
		if statement == child {
			break
		}
		if declaration, declares := statement.(*ir.Declare); declares {
			for _, item := range declaration.Items {
				variables = append(variables, item.Var)
			}
		}
	}
	return variables
}

// Changes reports whether a node itself may give a variable a new value.
func Changes(node ir.Syntax, variable *ir.Variable) bool {
	is := func(expr ir.Expr) bool { return ir.SameVariable(Root(expr), variable) }
	switch x := node.(type) {
	case *ir.Assign:
		return is(x.Target)
	case *ir.Unary:
		return x.Op == ir.AddressOf && is(x.X)
	case *ir.Loop:
		return x.Var != nil && is(x.Var)
	case *ir.IO:
		return slices.ContainsFunc(x.Writes, is)
	case *ir.Declare:
		return slices.ContainsFunc(x.Items, func(item ir.Declared) bool { return ir.SameVariable(item.Var, variable) })
	case *ir.Unparsed:
		return slices.ContainsFunc(x.Names, func(name *ir.Name) bool { return is(name) })
	}
	return false
}

// Root returns the variable, or the field of this, that a designator starts from; nil if there is none.
func Root(expr ir.Expr) *ir.Variable {
	switch x := expr.(type) {
	case *ir.Name:
		return x.Var
	case *ir.Index:
		return Root(x.Base)
	case *ir.Unary:
		return Root(x.X)
	case *ir.Member:
		if isOwnMember(x) {
			return x.Field
		}
		return Root(x.Base)
	}
	return nil
}

func isOwnMember(member *ir.Member) bool {
	arrow, isArrow := member.Base.(*ir.Unary)
	if !isArrow {
		return false
	}
	_, own := arrow.X.(*ir.This)
	return own
}
