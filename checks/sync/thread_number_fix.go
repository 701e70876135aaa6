package sync

import (
	"cmp"
	"slices"
	"strconv"

	"offlint/checks/repair"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/source"
)

const threadNumberCall = "omp_get_thread_num"

// threadQueues words the queue of the calling thread, and adds the thread's number where it is missing.
type threadQueues struct {
	*fixes.Builder
	// added holds the variable of each block that got one, and named that of each routine.
	added map[*ir.Block]string
	named map[*ir.Routine]string
	known map[*ir.Routine][]numbering
}

func newThreadQueues(title string) *threadQueues {
	return &threadQueues{fixes.NewBuilder(title), map[*ir.Block]string{}, map[*ir.Routine]string{}, map[*ir.Routine][]numbering{}}
}

// numbering is a statement that sets a variable to the thread's number plus an offset.
type numbering struct {
	repair.Place
	variable *ir.Variable
	offset   int64
	// first is the variable's earliest assignment, which may be a constant for builds without OpenMP.
	first ir.Syntax
}

// at words the thread's number plus an offset at a place. It returns "" if it cannot.
func (q *threadQueues) at(place repair.Place, offset int64) string {
	for _, known := range q.numberingsAt(place) {
		if name := place.Write(&ir.Name{Node: ir.Node{Span: known.variable.Span}, Name: known.variable.Name, Var: known.variable}); name != "" && known.offset <= offset {
			return plus(name, offset-known.offset)
		}
	}
	if name := q.add(place); name != "" {
		return plus(name, offset)
	}
	return ""
}

func plus(name string, offset int64) string {
	if offset == 0 {
		return name
	}
	return name + "+" + strconv.FormatInt(offset, 10)
}

// offsetOf returns how far a term lies above the number of the thread that evaluates it at a place.
func (q *threadQueues) offsetOf(term ir.Expr, place repair.Place) (offset int64, isThread bool) {
	base, offset := withoutOffset(term)
	for _, known := range q.numberingsAt(place) {
		if ir.SameVariable(flow.VariableOf(base), known.variable) {
			return offset + known.offset, true
		}
	}
	return offset, isThreadNumber(base)
}

func withoutOffset(term ir.Expr) (base ir.Expr, offset int64) {
	if sum, isSum := term.(*ir.Binary); isSum && sum.Op == ir.Add {
		for _, parts := range [][2]ir.Expr{{sum.X, sum.Y}, {sum.Y, sum.X}} {
			if literal, isLiteral := parts[1].(*ir.Literal); isLiteral && literal.Kind == ir.IntLiteral {
				return parts[0], literal.Int
			}
		}
	}
	return term, 0
}

func isThreadNumber(expr ir.Expr) bool {
	call, isCall := expr.(*ir.Call)
	if !isCall {
		return false
	}
	name, isName := call.Fun.(*ir.Name)
	return isName && name.Name == threadNumberCall
}

// numberingsAt returns the variables that hold the thread's number at a place, in every build.
func (q *threadQueues) numberingsAt(place repair.Place) []numbering {
	all, found := q.known[place.Routine]
	if !found {
		all = numberingsIn(place)
		q.known[place.Routine] = all
	}
	team, _, _ := repair.Enclosing(place, repair.StartsThreads)
	return slices.DeleteFunc(slices.Clone(all), func(n numbering) bool {
		own, _, _ := repair.Enclosing(n.Place, repair.StartsThreads)
		return own != team || !slices.Contains(place.Path, n.Parent().Node()) || n.Span().Start > place.Span().Start ||
			!fixes.CompiledWith(place.Unit(), n.first.Pos(), place.Span()) || team != nil && !isPrivate(n.variable, team)
	})
}

func isPrivate(variable *ir.Variable, team *ir.Directive) bool {
	return fixes.Extent(team).Contains(variable.Span) || slices.ContainsFunc(team.Clauses, func(clause *ir.Clause) bool {
		return (clause.Role == ir.Private || clause.Role == ir.FirstPrivate) &&
			slices.ContainsFunc(clause.Args, func(item ir.Expr) bool { return flow.VariableOf(item) == variable })
	})
}

// numberingsIn finds the locals of a routine that only ever get the thread's number, or a constant in its place just before.
func numberingsIn(routine repair.Place) []numbering {
	var all []numbering
	var spoilt []*ir.Variable
	constants := map[*ir.Variable]ir.Syntax{}
	note := func(statement repair.Place, variable *ir.Variable, value ir.Expr) {
		base, offset := withoutOffset(value)
		_, constant := value.(*ir.Literal)
		numbered := slices.ContainsFunc(all, func(n numbering) bool {
			return n.variable == variable && slices.Contains(statement.Path, n.Parent().Node())
		})
		switch {
		case variable == nil || value == nil:
		case variable.Storage != ir.Local || numbered || !constant && !isThreadNumber(base):
			spoilt = append(spoilt, variable)
		case constant:
			constants[variable] = statement.Node()
		default:
			all = append(all, numbering{statement.Kept(), variable, offset, cmp.Or(constants[variable], statement.Node())})
			delete(constants, variable)
		}
	}
	repair.Walk(routine.Survey, routine.Routine, func(at repair.Place) bool {
		switch x := at.Node().(type) {
		case *ir.Declare:
			for _, item := range x.Items {
				note(at, item.Var, item.Init)
			}
		case *ir.Assign:
			if name, isName := x.Target.(*ir.Name); isName && x.Op == ir.NoOp {
				note(at.Parent(), name.Var, x.Value)
			} else if isName {
				spoilt = append(spoilt, name.Var)
			}
		case *ir.Loop:
			if x.Var != nil {
				spoilt = append(spoilt, x.Var.Var)
			}
		}
		return true
	})
	return slices.DeleteFunc(all, func(n numbering) bool { return slices.Contains(spoilt, n.variable) })
}

// add sets a new variable to the thread's number, where the thread starts on the code around a place.
// That spot does not depend on the place, so that the fixes of several findings make the same edit.
func (q *threadQueues) add(place repair.Place) string {
	block, opening := startOf(place)
	if name, found := q.added[block]; found || block == nil {
		return name
	}
	unit, routine := place.Unit(), place.Routine
	if place.IsFortran() && (routine.Traits.Has(ir.Pure) || len(fixes.Occurrences(unit, routine.Extent, "entry")) > 0 || place.SavesAll()) {
		return ""
	}
	name, declared := q.named[routine]
	if !declared {
		if name = place.FreshName("tid"); name != "tid" {
			name = place.FreshName("thread_id")
		}
	}
	q.added[block], q.named[routine] = name, name
	first := block.Stmts[slices.IndexFunc(block.Stmts, func(statement ir.Stmt) bool { return !isInitialiser(statement, routine) })]
	if !place.IsFortran() {
		q.IncludeWithOpenMP(unit, opening, "omp.h")
		q.Surround(unit, fixes.Extent(first), opening, []string{"int " + name + " = 0;", "#ifdef _OPENMP", name + " = " + threadNumberCall + "();", "#endif"}, nil)
		return name
	}
	if !declared {
		q.UseWithOpenMP(routine.Scope, "omp_lib", threadNumberCall)
		q.Declare(routine.Scope, "integer :: "+name)
	}
	if team, _, found := repair.Enclosing(place, repair.StartsThreads); found {
		q.AddClause(unit, team, "private("+name+")")
	}
	q.Surround(unit, fixes.Extent(first), opening, []string{name + " = 0", "!$ " + name + " = " + threadNumberCall + "()"}, nil)
	return name
}

func isInitialiser(statement ir.Stmt, routine *ir.Routine) bool {
	eval, isEval := statement.(*ir.Eval)
	if !isEval || !routine.Traits.Has(ir.Constructor) {
		return false
	}
	text := eval.Span.Text()
	return text != "" && text[len(text)-1] != ';'
}

// startOf returns the outermost block around a place that its thread runs as a whole, and the place's side of what opens it.
func startOf(place repair.Place) (*ir.Block, source.Span) {
	depth, opening := 0, place.Routine.Span
	for index, node := range place.Path[:len(place.Path)-1] {
		_, isLambda := node.(*ir.Lambda)
		if directive, isDirective := node.(*ir.Directive); isLambda || isDirective && repair.StartsThreads(directive) {
			depth = index + 1
		}
	}
	_, inDirective := place.Path[max(0, depth-1)].(*ir.Directive)
	inSections := false
	for ; depth < len(place.Path)-1; depth++ {
		if directive, isDirective := place.Path[max(0, depth-1)].(*ir.Directive); isDirective {
			inSections = directive.Traits.Has(ir.Sections)
		}
		block, isBlock := place.Path[depth].(*ir.Block)
		if !isBlock {
			continue
		}
		if inDirective && (inSections && depth+1 < len(place.Path)-1 || len(block.Stmts) == 1 && isShell(block.Stmts[0], place)) {
			continue
		}
		if depth > 0 {
			opening = place.Path[depth-1].Pos()
			if _, isDirective := place.Path[depth-1].(*ir.Directive); isDirective || !place.IsFortran() && block.Scoped {
				// The block is there in builds without its directive too.
				opening = fixes.Extent(block.Stmts[len(block.Stmts)-1]).Through(block.Span)
				opening.Start = opening.End
			}
		}
		return block, opening
	}
	return nil, opening
}

// isShell reports whether a statement only shares out or wraps the work in it.
func isShell(statement ir.Stmt, around repair.Place) bool {
	if statement == around.Node() {
		return false
	}
	switch x := statement.(type) {
	case *ir.Block, *ir.Loop:
		return true
	case *ir.Directive:
		return x.Family == ir.OpenMP
	}
	return false
}
