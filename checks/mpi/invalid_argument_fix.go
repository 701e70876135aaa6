package mpi

import (
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes/mpi"
)

func (u use) swap(first, second ir.Expr) *fixes.Fix {
	b := fixes.NewBuilder("Swap the two arguments")
	b.Replace(u.unit(), first.Pos(), b.Code(u.unit(), second.Pos()))
	b.Replace(u.unit(), second.Pos(), b.Code(u.unit(), first.Pos()))
	return b.Unsafe()
}

// addIerror passes the variable that the routine's other calls use, or a new one.
func (u use) addIerror() *fixes.Fix {
	b := fixes.NewBuilder("Pass `ierror`")
	name := ""
	for other := range usesIn(u.pass, u.trace) {
		if args := other.Site.Call.Args; other.direct() && len(other.Args) > 0 && len(args) == len(other.keywords()) && !other.Is(mpi.NoIerror) && name == "" {
			if variable, isName := args[len(args)-1].Value.(*ir.Name); isName && variable.Var != nil && variable.Var.Scope.Kind != ir.BlockScope {
				name = b.Code(u.unit(), variable.Span)
			}
		}
	}
	if name == "" {
		if name = "mpi_ierror"; u.Site.Routine.Body.Mentions(ir.KeyOf(name)) {
			return nil
		}
		b.Declare(u.Site.Routine.Scope, "integer "+name)
	}
	args := u.Site.Call.Args
	switch {
	case len(args) > 0 && args[len(args)-1].Keyword != "":
		b.Append(u.unit(), args[len(args)-1].Value.Pos(), ", ierror="+name)
	case len(args) > 0:
		b.Append(u.unit(), args[len(args)-1].Value.Pos(), ", "+name)
	default:
		b.Replace(u.unit(), u.nameSpan().Through(u.Site.Span), b.Code(u.unit(), u.nameSpan())+"("+name+")")
	}
	return b.Unsafe()
}

func ignoredStatus(status *flow.MPIArg) string {
	if status.Array {
		return "MPI_STATUSES_IGNORE"
	}
	return "MPI_STATUS_IGNORE"
}

func (u use) addStatus(status *flow.MPIArg) *fixes.Fix {
	b := fixes.NewBuilder("Pass `" + ignoredStatus(status) + "`")
	if !provide(b, u.Site.Routine, ignoredStatus(status)) {
		return nil
	}
	b.Prepend(u.unit(), status.Expr.Pos(), ignoredStatus(status)+", ")
	return b.Unsafe()
}

// repairStatus ignores a status that is too small, if nothing but MPI's calls name it.
func (u use) repairStatus(status *flow.MPIArg) *fixes.Fix {
	l := u.layout()
	for _, name := range l.Mentions(flow.VariableOf(status.Expr)) {
		if call, isCall := l.Parent(name).(*ir.Call); !isCall || mpi.Find(call.External) == nil || !l.maySet(name) {
			return nil
		}
	}
	return u.replaceWith(status.Expr, ignoredStatus(status))
}
