package link

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/lists"
)

func (b *Binder) cppCall(call *ir.Call) ir.Expr {
	b.exprs(call.Launch)
	b.args(call.Args)
	switch fun := call.Fun.(type) {
	case *ir.Name:
		if fun.Var != nil {
			break
		}
		f := b.lookup(b.scope, fun.Qualifier(), fun.Name)
		if t := b.typeNamed(fun, f); t != nil {
			return b.conversion(call, t)
		}
		if variableIn(f.symbols) == nil {
			b.callFunction(call, fun, f)
			return call
		}
		call.Fun = b.cppName(fun, f)
	case *ir.Member:
		object, symbols := b.cppMember(fun)
		if fun.Field == nil {
			b.callMethod(call, fun, object, routinesIn(symbols))
			return call
		}
	default:
		b.expr(&call.Fun)
	}
	b.callOperator(call, b.TypeOf(call.Fun), callOperator)
	return call
}

// conversion turns T(args) into what it is.
func (b *Binder) conversion(call *ir.Call, t *ir.Type) ir.Expr {
	if len(call.Args) == 1 && b.Resolve(t).Kind != ir.Named {
		return &ir.Cast{Node: call.Node, Type: t, X: call.Args[0].Value}
	}
	e := &ir.Construct{Node: call.Node, Type: t, Args: call.Args}
	b.construct(e, nil)
	return e
}

func (b *Binder) callFunction(call *ir.Call, fun *ir.Name, f found) {
	overloads := routinesIn(f.symbols)
	if len(overloads) > 0 && b.this != nil && b.derives(b.this, overloads[0].Scope.Parent.Record) {
		member := b.onThis(fun)
		isConst := b.scope.Routine != nil && b.scope.Routine.Traits.Has(ir.Pure)
		best := b.bestOverloads(overloads, call.Args, isConst)
		if len(best) == 0 || !best[0].Traits.Has(ir.StaticMember) {
			call.Fun, call.Receiver = member, member.Base
		}
		b.callOverloads(call, best, fun.Name)
		if len(fun.Qualifier()) == 0 {
			b.addOverriders(call, b.this)
		}
		return
	}
	if len(fun.Qualifier()) == 0 {
		overloads = b.withArgumentNamespaces(overloads, fun.Name, call.Args)
	}
	if len(overloads) == 0 && len(fun.Qualifier()) == 0 {
		// C lets a Fortran routine be called without a prototype.
		setTargets(call, b.fortranTargets(b.scope.Unit, fun.Name), externalName(fun, f))
		return
	}
	b.callOverloads(call, b.bestOverloads(overloads, call.Args, false), externalName(fun, f))
}

// withArgumentNamespaces adds what argument-dependent lookup finds.
func (b *Binder) withArgumentNamespaces(overloads []*ir.Routine, name string, args []ir.Arg) []*ir.Routine {
	for _, arg := range args {
		t := b.TypeOf(arg.Value)
		for isAddress(t) {
			t = t.Elem
		}
		for _, record := range b.lineage(t.Record) {
			if space := b.sight(b.scope.Unit).namespaceOf(record.Scope); space.parent != nil {
				overloads = lists.AppendNew(overloads, routinesIn(b.expand(space.own(name)).symbols)...)
			}
		}
	}
	return overloads
}

func (b *Binder) callMethod(call *ir.Call, fun *ir.Member, object *ir.Type, overloads []*ir.Routine) {
	best := b.bestOverloads(overloads, call.Args, object.Const)
	if len(best) == 0 || !best[0].Traits.Has(ir.StaticMember) {
		call.Receiver = fun.Base
	}
	b.callOverloads(call, best, fun.Name)
	if v := designated(fun.Base); v == nil || v.Attributes.Has(ir.ByReference) || v.Type.Element().Kind != ir.Named {
		b.addOverriders(call, object.Record)
	}
}

// callOperator makes a call of an object, which is its Fun, a call of the object's operator if it has one.
func (b *Binder) callOperator(call *ir.Call, object *ir.Type, operator string) bool {
	overloads := routinesIn(b.member(object.Record, operator))
	if len(overloads) == 0 {
		return false
	}
	span := call.Fun.Pos()
	fun := &ir.Member{Node: ir.Node{Span: span}, Base: call.Fun, Name: operator, NameSpan: span}
	call.Fun = fun
	b.callMethod(call, fun, object, overloads)
	return true
}

// callOverloads binds a call to the declarations that fit it best, which may all be of one function.
func (b *Binder) callOverloads(call *ir.Call, best []*ir.Routine, external string) {
	var definitions []*ir.Routine
	oneFunction := true
	for _, r := range best {
		definitions = lists.AppendNew(definitions, b.cppDefinitions(b.scope.Unit, r)...)
		oneFunction = oneFunction && b.compareSignatures(best[0], r) != different
	}
	if len(best) > 0 && oneFunction {
		call.Interface = best[max(0, slices.IndexFunc(best, func(r *ir.Routine) bool { return r.Body == nil }))]
	} else if len(definitions) > 0 {
		call.Candidates = definitions
		return
	}
	setTargets(call, definitions, external)
}

// addOverriders widens a virtual call to the classes derived from the object's.
func (b *Binder) addOverriders(call *ir.Call, record *ir.Record) {
	declared := call.Interface
	if declared == nil || call.Receiver == nil || !b.isVirtual(record, declared.Name) {
		return
	}
	targets := call.Candidates
	if call.Callee != nil {
		targets = []*ir.Routine{call.Callee}
	}
	for _, r := range b.reachable(b.scope.Unit, declared.Name) {
		if r.Name != declared.Name || isFortran(r.Scope) || !isMember(r) {
			continue
		}
		class := b.enclosingRecord(r.Scope)
		if b.derives(class, record) && !sameRecord(class, record) && b.compareSignatures(declared, r) != different {
			targets = lists.AppendNew(targets, r)
		}
	}
	call.Callee, call.Candidates, call.External = nil, nil, ""
	setTargets(call, targets, declared.Name)
}

func (b *Binder) isVirtual(record *ir.Record, name string) bool {
	for _, ancestor := range b.lineage(record) {
		for r := range each[*ir.Routine](ancestor.Scope.Declarations().Symbols[name]) {
			if r.Traits.Has(ir.Virtual) {
				return true
			}
		}
	}
	return false
}
