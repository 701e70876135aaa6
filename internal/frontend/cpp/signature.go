package cpp

import (
	"slices"

	"offlint/internal/ir"
)

// signature declares the parameters and result of the function whose declarator starts at a byte.
func (r *reader) signature(declarator int32) {
	lists, start := r.templateHeads(1)
	for _, open := range lists {
		r.templateParameters(open)
	}
	s := r.specifiers(start)
	first := slices.IndexFunc(r.list[1:], func(t token) bool { return t.start == declarator }) + 1
	h, isLambda := r.namedLambdaHead(first)
	if !isLambda {
		h, _ = r.functionHead(first)
	}
	routine := r.scope.Routine
	special := routine.Traits.Has(ir.Constructor | ir.Destructor)
	reason := r.attempt(func() {
		r.into.Params = r.parameters(h.params)
		r.oldStyleParameters(h)
	})
	for _, param := range r.into.Params {
		if param.Name != "" {
			r.declare(param.Name, param)
		}
	}
	// Without a type it is a macro that defines a function, whose arguments can be anything.
	if reason != "" && (s.hasType() || special) {
		r.gap(r.inside(h.params), reason)
	}
	if special {
		return
	}
	s.body = 0
	result := r.declarator(h.result, r.baseType(s))
	if !h.trailing.empty() {
		result = r.typeID(h.trailing)
	}
	if result.typ.Kind != ir.Void {
		r.into.Result = &ir.Variable{Span: routine.Span, Scope: r.scope, Type: result.typ}
		setIf(&r.into.Result.Attributes, ir.ByReference, result.reference)
	}
}

// parameters reads the list that opens at a token, and binds the names for those that follow.
func (r *reader) parameters(open int) []*ir.Variable {
	list := r.inside(open)
	if list.to == list.from+1 && r.is(list.from, "void") {
		return nil
	}
	var params []*ir.Variable
	for part := range r.split(list, inType) {
		if r.kind(part.from) != tEllipsis {
			params = append(params, r.parameter(part))
		}
	}
	return params
}

func (r *reader) parameter(part run) *ir.Variable {
	if r.kind(part.from) == tThis {
		part.from++
	}
	s := r.specifiers(part.from)
	value := r.seek(run{s.to, part.to}, inType, tAssign)
	param := r.parameterOf(s, r.declarator(run{s.to, value}, r.baseType(s)))
	if value < part.to {
		param.Init = r.expression(run{value + 1, part.to})
	}
	r.bind(param.Name, local{variable: param})
	return param
}

// parameterOf gives an array or function parameter the pointer type that it really has.
func (r *reader) parameterOf(s specifiers, d declarator) *ir.Variable {
	if !d.reference && (d.typ.Kind == ir.Array || d.typ.Kind == ir.Function) {
		if d.typ.Kind == ir.Array {
			d.typ = d.typ.Elem
		}
		d.typ = derive(ir.Pointer, d.typ)
	}
	param := r.variable(s, d)
	param.Storage = ir.Param
	return param
}

// oldStyleParameters replaces the parameters of a K&R definition, which were read as types.
func (r *reader) oldStyleParameters(h head) {
	if h.oldStyle.empty() {
		return
	}
	declared := map[string]*ir.Variable{}
	for rest := h.oldStyle; !rest.empty(); {
		s, end := r.specifiers(rest.from), r.find(rest, tSemicolon)
		for part := range r.split(run{s.to, end}, inType) {
			param := r.parameterOf(s, r.declarator(part, r.baseType(s)))
			declared[param.Name] = param
		}
		rest.from = end + 1
	}
	for i := range r.into.Params {
		name := one(h.params + 1 + 2*i)
		if r.into.Params[i] = declared[r.word(name.from)]; r.into.Params[i] == nil {
			r.into.Params[i] = r.parameterOf(specifiers{}, declarator{name: name, typ: &ir.Type{Kind: ir.Integer, Bytes: 4}})
		}
	}
}

// templateParameters declares those of the list that opens at a token. What cannot be read is left out.
func (r *reader) templateParameters(open int) {
	for part := range r.split(r.inside(open), inType) {
		if name, isType := r.typeParameter(part); isType {
			if name != 0 {
				r.declare(r.word(name), &ir.TypeAlias{Name: r.word(name)})
			}
			continue
		}
		var value *ir.Variable
		part.to = r.seek(part, inType, tAssign)
		if r.attempt(func() { value = r.parameter(part) }) == "" && value.Name != "" {
			value.Storage = ir.Static
			value.Attributes |= ir.Constant
			r.declare(value.Name, value)
		}
	}
}

// templateParameterNames lists those of the list that opens at a token. An unnamed one has an empty name.
func (r *reader) templateParameterNames(open int) []string {
	var names []string
	for part := range r.split(r.inside(open), inType) {
		name, isType := r.typeParameter(part)
		if !isType {
			part = run{r.specifiers(part.from).to, r.seek(part, inType, tAssign)}
			if name = r.find(part, tName); name == part.to {
				name = 0
			}
		}
		names = append(names, r.word(name))
	}
	return names
}

// typeParameter recognises "class T" and its variants. name is 0 if it has none.
func (r *reader) typeParameter(part run) (name int, isType bool) {
	_, i := r.templateHeads(part.from)
	if !r.isAny(i, tTypename, tTag) {
		return 0, false
	}
	if i++; r.kind(i) == tEllipsis {
		i++
	}
	if r.kind(i) == tName {
		name = i
		i++
	}
	return name, i >= part.to || r.kind(i) == tAssign
}
