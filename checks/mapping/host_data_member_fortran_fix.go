package mapping

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"offlint/checks/repair"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/link"
	"offlint/internal/source"
)

// throughPointers points local pointers at the members. canMark says which variables may be made targets for that.
func (f *memberFix) throughPointers(canMark func(*ir.Variable) bool) *fixes.Fix {
	b := fixes.NewBuilder("List a local pointer in place of the member")
	var setup, names []string
	var marked []*ir.Variable
	for _, m := range f.members {
		root, typ := repair.Root(m.Member), f.typeOf(b, m)
		if typ == "" || root == nil || f.Routine.Traits.Has(ir.Pure) || f.SavesAll() || root.Attributes.Has(ir.Optional) && f.region.Clause(ir.IfClause) != nil {
			return nil
		}
		if m.startsBuffer && !m.Field.Attributes.Has(ir.FortranPointer) {
			return nil
		}
		if !isTarget(m.Member) && !slices.Contains(marked, root) {
			if !canMark(root) {
				return nil
			}
			marked = append(marked, root)
			b.Declare(root.Scope, "target :: "+root.Span.Text())
		}
		if isCPointer(m.typ) {
			b.Declare(f.Routine.Scope, typ+" :: "+m.name)
			setup = append(setup, m.name+" = "+b.Code(f.Unit(), m.Span))
		} else {
			b.Declare(f.Routine.Scope, typ+", pointer"+contiguity(m)+" :: "+m.name+shapeOf(m, func(int) string { return ":" }))
			setup = append(setup, m.name+" => "+b.Code(f.Unit(), m.Span))
		}
		names = append(names, m.name)
	}
	if team, _, found := repair.Enclosing(f.Place, repair.StartsThreads); found {
		b.AddClause(f.Unit(), team, "private("+strings.Join(names, ", ")+")")
	}
	return f.rename(b, setup)
}

func isCPointer(typ *ir.Type) bool {
	return typ.Kind == ir.Named && typ.Record == nil && slices.Equal(typ.Path, []string{"c_ptr"})
}

// isTarget reports whether a pointer may point at a designator. A C address is copied and needs no more.
func isTarget(expr ir.Expr) bool {
	expr = flow.WithoutSubscripts(expr)
	variable := flow.VariableOf(expr)
	if variable != nil && (variable.Attributes.Has(ir.Target|ir.FortranPointer) || isCPointer(variable.Type)) {
		return true
	}
	member, isMember := expr.(*ir.Member)
	return isMember && isTarget(member.Base)
}

// canMarkHere reports whether the routine can make one of its own variables a target. For a dummy
// argument that changes its interface, so no other declaration of that may exist or be needed.
func (f *memberFix) canMarkHere(root *ir.Variable) bool {
	scope := f.Routine.Scope
	if root.Scope != scope || !canMark(root) {
		return false
	}
	if root.Storage != ir.Param {
		return true
	}
	overridable := slices.ContainsFunc(scope.Declarations().Params, func(param *ir.Variable) bool { return param.Type.Element().Polymorphic })
	return scope.Parent.Kind != ir.FileScope && !f.Routine.Traits.Has(ir.ModuleProcedure) && !overridable &&
		!slices.ContainsFunc(repair.CallsOf(f.Survey, f.Routine), func(call repair.Place) bool { return len(repair.Targets(call.Node())) == 0 })
}

func canMarkInModule(root *ir.Variable) bool {
	module := root.Scope
	return module.Kind == ir.ModuleScope && canMark(root) && len(fixes.Occurrences(module.Unit, module.Span, "protected")) == 0
}

func canMark(root *ir.Variable) bool {
	return root.Span.IsValid() && !root.Span.Macro && !root.Attributes.Has(ir.Overlaid|ir.Associated|ir.Constant|ir.Implicit) &&
		fixes.CompiledWith(root.Scope.Unit, root.Span, root.Scope.Declarations().Heading)
}

// typeOf words the type of a member's elements among the routine's declarations, or returns "".
func (f *memberFix) typeOf(b *fixes.Builder, m *listedMember) string {
	binder, typ := f.Survey.Binder(), m.Field.Type.Element()
	if binder.TypeOf(m.Base).Kind == ir.Array || typ.Polymorphic || typ.Kind == ir.Character || m.Field.Attributes.Has(ir.OnDevice|ir.Managed|ir.Pinned) {
		return ""
	}
	if typ.Span.IsValid() && !typ.Span.Macro && f.meansTheSame(typ) {
		return b.Code(m.Field.Scope.Unit, typ.Span)
	}
	keyword := map[ir.TypeKind]string{ir.Integer: "integer", ir.Real: "real", ir.Complex: "complex", ir.Logical: "logical"}[typ.Kind]
	if keyword == "" || !f.isSpecifiable(m) {
		return ""
	}
	return keyword + "(kind(" + b.Code(f.Unit(), m.Span) + "))"
}

// meansTheSame reports whether the names in a type are in the routine's scope too.
func (f *memberFix) meansTheSame(typ *ir.Type) bool {
	binder, here := f.Survey.Binder(), f.Routine.Scope
	if typ.Kind == ir.Named {
		record := binder.Resolve(typ).Record
		if record == nil {
			return binder.Imports(here, "iso_c_binding") && isCPointer(typ)
		}
		return binder.Resolve(&ir.Type{Kind: ir.Named, Path: typ.Path, Scope: here}).Record == record
	}
	if typ.KindParam == nil {
		return true
	}
	there, same := binder.Expr(typ.Scope, typ.KindParam), true
	ir.Inspect(there, func(node ir.Syntax) bool {
		if name, isName := node.(*ir.Name); isName && name.Var == nil && !link.IsIntrinsic(name.Name) {
			same = same && typ.Scope.Parent == here.Parent // from a module that is out of sight
		}
		return true
	})
	return same && ir.Same(there, binder.Expr(here, typ.KindParam))
}

// isSpecifiable reports whether the routine's declarations can name a member.
func (f *memberFix) isSpecifiable(m *listedMember) bool {
	heading := f.Routine.Scope.Declarations().Heading
	return slices.ContainsFunc(m.spans, func(span source.Span) bool { return fixes.CompiledWith(f.Unit(), span, heading) }) && !f.isInConstruct()
}

// isInConstruct reports whether the region is in an associate or block construct, whose names the routine lacks.
func (f *memberFix) isInConstruct() bool {
	_, place, found := repair.Enclosing(f.Place, func(block *ir.Block) bool { return block.Scoped })
	return found && len(place.Path) > 1
}

// contiguity spares a callee with an implicit interface a copy, which the host would make of device memory.
func contiguity(m *listedMember) string {
	if attributes := m.Field.Attributes; m.typ.Kind == ir.Array && (!attributes.Has(ir.FortranPointer) || attributes.Has(ir.Contiguous)) {
		return ", contiguous"
	}
	return ""
}

func shapeOf(m *listedMember, bounds func(dimension int) string) string {
	if m.typ.Kind != ir.Array {
		return ""
	}
	var dimensions []string
	for index := range m.typ.Dims {
		dimensions = append(dimensions, bounds(index+1))
	}
	return "(" + strings.Join(dimensions, ",") + ")"
}

// throughDummies moves a region of plain statements into an internal procedure that takes the members as arguments.
func (f *memberFix) throughDummies() *fixes.Fix {
	b, unit := fixes.NewBuilder("Pass the member to an internal procedure, and list the argument"), f.Unit()
	end := f.endStatement()
	if _, _, threaded := repair.Enclosing(f.Place, repair.StartsThreads); threaded || f.isInConstruct() || f.Routine.Scope.Parent.Routine != nil ||
		!end.IsValid() || f.region.End == nil || f.region.Clause(ir.IfClause) != nil || !fixes.CompiledWith(unit, f.region.Span, end) {
		return nil
	}
	var names, actuals, lines []string
	for _, m := range f.members {
		typ, actual := f.typeOf(b, m), b.Code(unit, m.Span)
		if typ == "" {
			return nil
		}
		names, actuals = append(names, m.name), append(actuals, actual)
		lines = append(lines, "    "+typ+dummyFor(m, actual))
	}
	sentinel := map[ir.Family]string{ir.OpenACC: "    !$acc ", ir.OpenMP: "    !$omp "}[f.region.Family]
	b.Code(unit, fixes.Extent(f.region)) // refuses a region with #if lines
	lines = append(lines, sentinel+f.renamed(b, f.region.Span))
	for _, statement := range f.region.Body.Stmts {
		if _, plain := statement.(*ir.Eval); !plain || !fixes.CompiledWith(unit, statement.Pos(), end) {
			return nil
		}
		lines = append(lines, "    "+f.renamed(b, statement.Pos()))
		b.Delete(unit, statement.Pos())
	}
	name := f.FreshName("use_" + strings.ToLower(names[0]))
	lines = slices.Concat([]string{"  subroutine " + name + "(" + strings.Join(names, ", ") + ")"}, lines,
		[]string{sentinel + f.renamed(b, f.region.End.Span), "  end subroutine " + name})
	if len(fixes.Occurrences(unit, f.Routine.Extent, "contains")) == 0 {
		lines = slices.Insert(lines, 0, "contains")
	}
	b.InsertBefore(unit, fixes.Extent(f.region), "call "+name+"("+strings.Join(actuals, ", ")+")")
	b.DeleteDirective(unit, f.region)
	b.InsertBefore(unit, end, lines...)
	return b.Unsafe()
}

// dummyFor words a dummy argument's declaration, after its type. Where subscripts matter it keeps the member's bounds.
func dummyFor(m *listedMember, actual string) string {
	switch {
	case !m.subscripted:
		return contiguity(m) + " :: " + m.name + shapeOf(m, func(int) string { return ":" })
	case contiguity(m) == "":
		return " :: " + m.name + shapeOf(m, func(dimension int) string { return fmt.Sprintf("lbound(%s,%d):", actual, dimension) })
	}
	return " :: " + m.name + shapeOf(m, func(dimension int) string {
		return fmt.Sprintf("lbound(%[1]s,%[2]d):ubound(%[1]s,%[2]d)", actual, dimension)
	})
}

// endStatement returns the routine's last statement, or nowhere.
func (f *memberFix) endStatement() source.Span {
	extent := f.Routine.Extent
	lastLine := extent
	lastLine.Start = int32(extent.File.LineStart(extent.To().Line))
	if found := fixes.Occurrences(f.Unit(), lastLine, "end"); len(found) == 1 {
		lastLine.Start = found[0].Start
		return lastLine
	}
	return source.Span{}
}

// renamed returns the code of a span with the new names in it.
func (f *memberFix) renamed(b *fixes.Builder, span source.Span) string {
	names := map[source.Span]string{}
	for _, m := range f.members {
		for _, use := range m.spans {
			if span.Contains(use) {
				names[use] = m.name
			}
		}
	}
	code := ""
	for _, use := range slices.SortedFunc(maps.Keys(names), source.Span.Compare) {
		before := span
		before.End, before.Macro = max(span.Start, use.Start), use.Macro
		code += b.Code(f.Unit(), before) + names[use]
		span.Start = use.End
	}
	return strings.TrimSpace(code + b.Code(f.Unit(), span))
}
