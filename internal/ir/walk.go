package ir

import "offlint/internal/source"

// Syntax is an Expr or a Stmt.
type Syntax interface {
	Pos() source.Span
}

// Inspect calls visit for a node and then, if that returns true, for everything
// in it, in the order of evaluation. It enters lambdas and clauses, but not types.
func Inspect(node Syntax, visit func(Syntax) bool) {
	var w walker
	w.onExpr = func(slot *Expr) {
		if visit(*slot) {
			w.inExpr(*slot)
		}
	}
	w.onStmt = func(stmt Stmt) {
		if visit(stmt) {
			w.inStmt(stmt)
		}
	}
	if visit(node) {
		Children(node, w.onExpr, w.onStmt)
	}
}

// InspectStatements is Inspect for statements alone. It is much quicker in Fortran, whose expressions hold none.
func InspectStatements(stmt Stmt, language Language, visit func(Stmt) bool) {
	w := walker{onExpr: func(*Expr) {}}
	if language != Fortran {
		w.onExpr = func(slot *Expr) { w.inExpr(*slot) }
	}
	w.onStmt = func(stmt Stmt) {
		if visit(stmt) {
			w.inStmt(stmt)
		}
	}
	w.onStmt(stmt)
}

// Children calls onExpr or onStmt for each direct child that is not nil. onExpr
// may replace the child, except for a Loop's Var, a New's Init and an Unparsed's Names.
func Children(node Syntax, onExpr func(*Expr), onStmt func(Stmt)) {
	w := walker{onExpr, onStmt}
	switch node := node.(type) {
	case Expr:
		w.inExpr(node)
	case Stmt:
		w.inStmt(node)
	}
}

type walker struct {
	onExpr func(*Expr)
	onStmt func(Stmt)
}

func (w walker) inExpr(expr Expr) {
	switch e := expr.(type) {
	case *Member:
		w.exprs(&e.Base)
	case *Index:
		w.exprs(&e.Base)
		w.list(e.Subscripts)
	case *Range:
		w.exprs(&e.Lower, &e.Upper, &e.Length, &e.Stride)
	case *Unary:
		w.exprs(&e.X)
	case *Binary:
		w.exprs(&e.X, &e.Y)
	case *Conditional:
		w.exprs(&e.Cond, &e.Then, &e.Else)
	case *Assign:
		w.exprs(&e.Value, &e.Target)
	case *Call:
		w.exprs(&e.Fun)
		w.list(e.Launch)
		w.args(e.Args)
	case *Construct:
		w.args(e.Args)
	case *Cast:
		w.exprs(&e.X)
	case *SizeOf:
		w.exprs(&e.X)
	case *New:
		w.list(e.Placement)
		w.exprs(&e.Count)
		if e.Init != nil {
			w.fixed(e.Init)
		}
	case *Delete:
		w.exprs(&e.X)
	case *Lambda:
		for i := range e.Captures {
			w.exprs(&e.Captures[i].Init)
		}
		w.blocks(e.Body)
	case *Opaque:
		w.list(e.Operands)
	}
}

func (w walker) inStmt(stmt Stmt) {
	switch s := stmt.(type) {
	case *Block:
		for _, inner := range s.Stmts {
			w.onStmt(inner)
		}
	case *Declare:
		for i := range s.Items {
			w.exprs(&s.Items[i].Init)
		}
	case *Eval:
		w.exprs(&s.X)
	case *If:
		w.exprs(&s.Cond)
		w.blocks(s.Then, s.Else)
	case *Loop:
		w.inLoop(s)
	case *Switch:
		w.exprs(&s.X)
		for _, branch := range s.Cases {
			w.list(branch.Values)
			w.blocks(branch.Body)
		}
	case *Return:
		w.exprs(&s.X)
	case *Stop:
		w.exprs(&s.X)
	case *Try:
		w.blocks(s.Body)
		w.blocks(s.Handlers...)
	case *Allocate:
		for i := range s.Items {
			item := &s.Items[i]
			for j := range item.Dims {
				w.exprs(&item.Dims[j].Lower, &item.Dims[j].Upper)
			}
			w.exprs(&item.Target)
		}
		w.args(s.Options)
	case *IO:
		w.list(s.Reads)
		w.list(s.Writes)
	case *Unparsed:
		for _, name := range s.Names {
			w.fixed(name)
		}
	case *Directive:
		if s.Argument != nil {
			w.clauses(s.Argument)
		}
		w.clauses(s.Clauses...)
		w.blocks(s.Body)
	}
}

// A counted C loop's From, To and Step are nodes of their own, not shared with Init, Cond and Post.
func (w walker) inLoop(loop *Loop) {
	if loop.Init != nil {
		w.onStmt(loop.Init)
	}
	if loop.Var != nil {
		w.fixed(loop.Var)
	}
	w.exprs(&loop.From, &loop.To, &loop.Step, &loop.Cond)
	w.clauses(loop.Locality...)
	w.blocks(loop.Body)
	w.exprs(&loop.Post)
}

func (w walker) exprs(slots ...*Expr) {
	for _, slot := range slots {
		if *slot != nil {
			w.onExpr(slot)
		}
	}
}

func (w walker) fixed(expr Expr) { w.onExpr(&expr) }

func (w walker) list(exprs []Expr) {
	for i := range exprs {
		w.exprs(&exprs[i])
	}
}

func (w walker) args(args []Arg) {
	for i := range args {
		w.exprs(&args[i].Value)
	}
}

func (w walker) clauses(clauses ...*Clause) {
	for _, clause := range clauses {
		w.exprs(&clause.Parameter)
		w.list(clause.Args)
	}
}

func (w walker) blocks(blocks ...*Block) {
	for _, block := range blocks {
		if block != nil {
			w.onStmt(block)
		}
	}
}
