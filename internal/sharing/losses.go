package sharing

import (
	"slices"

	"offlint/internal/ir"
)

// Loss is a value that does not get into a private copy, or out of it.
type Loss struct {
	Kind      LossKind
	Unit      *ir.Unit
	Directive *ir.Directive
	// Clause and Item are nil where the variable is private by default.
	Clause *ir.Clause
	Item   *ir.Name
	// Use is the read that finds nothing, or the write that is lost.
	Use *ir.Name
	// Needed is the read after the construct; nil where the caller needs the value.
	Needed   *ir.Name
	Operator Operator // of an accumulation
	Written  bool     // the construct assigns the variable
	Always   bool     // it does so in every iteration
	// Temporary says that the construct reads what it has assigned.
	Temporary bool
	Scalar    bool
	// Literal says that the value written is a literal, and so the same in every iteration.
	Literal bool
}

// LossKind says in which direction a value is lost.
type LossKind uint8

// The directions.
const (
	LostOnEntry LossKind = iota
	LostOnExit
)

func (w *walker) findLosses() {
	for _, private := range w.privates {
		w.checkPrivate(private)
	}
	region := w.region
	if region == nil || region.Traits.Has(ir.CompilerDecides) || w.hidesClauses(region) || named(region, "defaultmap") != nil {
		return
	}
	// A scalar that no clause names is firstprivate.
	seen := map[*ir.Variable]bool{}
	for _, c := range w.changes {
		if v := c.variable; !seen[v] {
			if seen[v] = true; w.isPrivateByDefault(v) {
				w.checkResult(Loss{Unit: w.routine.Unit(), Directive: region}, v)
			}
		}
	}
}

func (w *walker) isPrivateByDefault(v *ir.Variable) bool {
	const shared = ir.Allocatable | ir.FortranPointer | ir.OnDevice | ir.Managed | ir.Associated | ir.Overlaid
	p := w.variables.Get(v).place
	if p == nil || p.own || w.variables.Get(v).alias || v.Storage == ir.Static || v.Attributes.Has(shared) || !w.binder.VarType(v).IsBuiltIn() || w.isMapped(v) {
		return false
	}
	if w.model == OpenMP && (v.Attributes.Has(ir.Target) || w.binder.VarType(v).Kind == ir.Character && w.routine.Unit().Language == ir.Fortran) {
		return false // it is mapped both ways
	}
	return !Lists(w.region, v) &&
		!slices.ContainsFunc(w.Accumulations, func(a Accumulation) bool { return a.root == v }) &&
		!slices.ContainsFunc(w.Dependences, func(d Dependence) bool { return d.Write.root == v }) &&
		!slices.ContainsFunc(w.routine.Scope.Declarations().Directives, func(d *ir.Directive) bool { return d.Traits.Has(ir.DeclareData) })
}

func (w *walker) checkPrivate(private privateItem) {
	v, d := private.item.Var, private.directive
	if w.binder.VarType(v).Kind == ir.Pointer || v.Attributes.Has(ir.FortranPointer) ||
		listsVariable(d.Clauses, v, func(role ir.ClauseRole) bool { return role == ir.LastPrivate || role == ir.Reduction }) {
		return
	}
	loss := Loss{Unit: w.routine.Unit(), Directive: d, Clause: private.clause, Item: private.item}
	if private.clause.Role != ir.Private || !w.checkEntry(loss, v) {
		w.checkResult(loss, v)
	}
}

// used drops the clauses from the mentions in a construct, and whatever works on an inner copy.
func used(inside []mention, d *ir.Directive) (uses []mention) {
	var hidden ir.Stmt
	for _, m := range inside {
		if m.use == hides && m.at.stmt != ir.Stmt(d) {
			hidden = m.at.stmt
		}
		if m.use != hides && (hidden == nil || m.at.find(hidden) == nil) {
			uses = append(uses, m)
		}
	}
	return uses
}

func changes(m mention) bool { return m.use != reads }

// checkEntry finds a private copy that is read before anything is put into it.
func (w *walker) checkEntry(loss Loss, v *ir.Variable) bool {
	before, inside, _ := w.around(v, loss.Directive)
	uses := used(inside, loss.Directive)
	if len(uses) == 0 || uses[0].use != reads && uses[0].use != updates || w.binder.VarType(v).Element().Kind == ir.Named || w.followed > 0 && v.Storage == ir.Static {
		return false
	}
	first := uses[0]
	if first.at.branchesWithin(loss.Directive) && slices.ContainsFunc(uses, func(m mention) bool { return m.use == writes || m.use == passes }) {
		return false // a later write may come first, on an earlier trip of an inner loop
	}
	if v.Storage == ir.Local && !slices.ContainsFunc(before, changes) && v.Init == nil {
		return false // there is no value to lose
	}
	loss.Kind, loss.Use, loss.Operator = LostOnEntry, first.name, first.operator
	loss.Written, loss.Scalar = slices.ContainsFunc(uses, changes), w.isScalar(v)
	if slices.ContainsFunc(uses, func(m mention) bool { return m.operator != first.operator }) {
		loss.Operator = NoOperator
	}
	w.Losses = append(w.Losses, loss)
	return true
}

// checkResult finds a private copy that is written for the sake of the code after the construct.
func (w *walker) checkResult(loss Loss, v *ir.Variable) {
	before, inside, after := w.around(v, loss.Directive)
	uses := used(inside, loss.Directive)
	at := slices.IndexFunc(uses, func(m mention) bool { return m.use == writes && m.value != nil || m.use == updates })
	if at < 0 {
		return
	}
	if loss.Clause == nil && w.model == OpenACC && slices.ContainsFunc(uses, isReducedOrAtomic) {
		return // compilers copy such a variable out
	}
	// What the construct reads again is a temporary, and code after it may well want the value from before.
	temporary := slices.ContainsFunc(uses[at+1:], func(m mention) bool { return m.use == reads || m.use == passes && !isClauseItem(m) })
	loss.Needed = w.neededAfter(v, loss.Directive)
	switch {
	case loss.Needed != nil && temporary && hasOwnValue(v, before):
		return
	case loss.Needed != nil && w.expectsOldValue(uses[at], before, after):
		return
	case loss.Needed == nil && (temporary || !isResult(v, w.routine) || slices.ContainsFunc(after, changes)):
		return
	}
	loss.Kind, loss.Use, loss.Operator, loss.Written, loss.Scalar = LostOnExit, uses[at].name, uses[at].operator, true, w.isScalar(v)
	_, loss.Literal = uses[at].value.(*ir.Literal)
	loss.Temporary, loss.Always = temporary, !uses[at].at.branchesWithin(loss.Directive)
	w.Losses = append(w.Losses, loss)
}

// expectsOldValue reports whether the code after a construct compares a variable with the literal that it had before,
// although the construct is sure to step it. Only a program that counts on the private copy asks that.
func (w *walker) expectsOldValue(write mention, before, after []mention) bool {
	if write.use != updates || len(after) == 0 || write.at.stmt != ir.Stmt(w.region) {
		return false
	}
	var last ir.Expr
	for _, m := range before {
		if m.use == writes || m.use == updates {
			last = m.value
		}
	}
	old, isLiteral := last.(*ir.Literal)
	return isLiteral && after[0].comparedWith != nil && ir.Same(old, after[0].comparedWith)
}

func isReducedOrAtomic(m mention) bool {
	d, isDirective := m.at.stmt.(*ir.Directive)
	return isDirective && d.Traits.Has(ir.Atomic) || m.use == passes && isClauseItem(m)
}

func isClauseItem(m mention) bool {
	d, isDirective := m.at.stmt.(*ir.Directive)
	return isDirective && d.Span.Contains(m.name.Span)
}

// hasOwnValue reports whether a variable may hold something of use before a construct.
func hasOwnValue(v *ir.Variable, before []mention) bool {
	if len(before) == 0 {
		return v.Storage != ir.Local && v.Intent != ir.Out
	}
	last := before[len(before)-1]
	_, placeholder := last.value.(*ir.Literal)
	return !placeholder
}

// isResult reports whether a routine's caller gets a variable back.
func isResult(v *ir.Variable, routine *ir.Routine) bool {
	return v.Storage == ir.Param && v.Attributes.Has(ir.ByReference) && v.Intent != ir.In || v == routine.Scope.Declarations().Result
}
