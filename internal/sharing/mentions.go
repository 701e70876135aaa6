package sharing

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/link"
	"offlint/internal/runtimes"
)

// use is what a mention does with a variable.
type use uint8

const (
	reads use = iota
	writes
	updates // reads and writes, in one accumulation
	passes  // may do either
	hides   // a clause gives the construct a copy of its own
)

// mention is one place where a routine names a variable.
type mention struct {
	use      use
	name     *ir.Name
	operator Operator
	value    ir.Expr // that it is assigned
	// comparedWith is the other side of the test for equality that reads it.
	comparedWith ir.Expr
	at           *nesting
}

// nesting is a chain of the constructs and branches around a statement.
type nesting struct {
	outer *nesting
	stmt  ir.Stmt // a Directive, an If, a Switch or a Loop
	body  *ir.Block
}

func (n *nesting) find(stmt ir.Stmt) *nesting {
	for n != nil && n.stmt != stmt {
		n = n.outer
	}
	return n
}

// excludes reports whether two statements are in different branches of one If or Switch.
func (n *nesting) excludes(other *nesting) bool {
	for ; n != nil; n = n.outer {
		if theirs := other.find(n.stmt); theirs != nil {
			return theirs.body != n.body
		}
	}
	return false
}

// branchesWithin reports whether a statement is in a branch inside a construct.
func (n *nesting) branchesWithin(d *ir.Directive) bool {
	for ; n != nil && n.stmt != ir.Stmt(d); n = n.outer {
		switch n.stmt.(type) {
		case *ir.If, *ir.Switch:
			return true
		}
	}
	return false
}

// mentionsOf lists the mentions of a variable in the routine, in the order in which they run.
func (a *analysis) mentionsOf(v *ir.Variable) []mention {
	if a.mentions == nil {
		a.mentions = map[*ir.Variable][]mention{}
		(&indexer{analysis: a}).stmt(a.body)
	}
	return a.mentions[v]
}

type indexer struct {
	*analysis
	at *nesting
}

func (x *indexer) stmt(stmt ir.Stmt) {
	switch s := stmt.(type) {
	case *ir.Directive:
		x.within(s, s.Body, func() {
			for _, clause := range s.Clauses {
				for _, item := range clause.Args {
					switch clause.Role {
					case ir.Private:
						x.note(item, mention{use: hides})
					case ir.Reduction, ir.LastPrivate:
						x.note(item, mention{use: passes})
					}
				}
			}
		})
	case *ir.Loop:
		if s.Init != nil {
			x.stmt(s.Init)
		}
		x.read(s.From, s.To, s.Step)
		if s.Var != nil {
			x.note(s.Var, mention{use: writes})
		}
		x.within(s, s.Body, func() { x.read(s.Cond) })
		x.read(s.Post)
	case *ir.If, *ir.Switch:
		ir.Children(s, func(e *ir.Expr) { x.read(*e) }, func(body ir.Stmt) { x.within(s, body.(*ir.Block), func() {}) })
	case *ir.Declare:
		for _, item := range s.Items {
			if item.Var.Attributes.Has(ir.ByReference) {
				x.note(item.Init, mention{use: passes})
			} else if x.read(item.Init); item.Init != nil {
				x.note(&ir.Name{Node: ir.Node{Span: item.Var.Span}, Var: item.Var}, mention{use: writes, value: item.Init})
			}
		}
	case *ir.IO:
		x.read(s.Reads...)
		for _, item := range s.Writes {
			x.note(item, mention{use: writes})
		}
	case *ir.Allocate:
	case *ir.Unparsed:
		for _, name := range s.Names {
			x.note(name, mention{use: passes})
		}
	default:
		ir.Children(s, func(e *ir.Expr) { x.read(*e) }, x.stmt)
	}
}

func (x *indexer) within(stmt ir.Stmt, body *ir.Block, first func()) {
	if body != nil {
		x.at = &nesting{x.at, stmt, body}
		first()
		x.stmt(body)
		x.at = x.at.outer
	}
}

func (x *indexer) read(exprs ...ir.Expr) {
	for _, expr := range exprs {
		switch e := expr.(type) {
		case nil, *ir.SizeOf:
		case *ir.Name:
			x.note(e, mention{use: reads})
		case *ir.Assign:
			x.assignment(e)
		case *ir.Call:
			x.call(e)
		case *ir.Binary:
			if _, isName := e.X.(*ir.Name); isName && (e.Op == ir.Equal || e.Op == ir.NotEqual) {
				x.note(e.X, mention{use: reads, comparedWith: e.Y})
			} else {
				x.read(e.X)
			}
			x.read(e.Y)
		case *ir.Opaque:
			// An implied do sets its own counter.
			for _, operand := range e.Operands {
				x.note(operand, mention{use: passes})
			}
		default:
			if unary, isUnary := e.(*ir.Unary); isUnary && unary.Op == ir.AddressOf {
				x.note(unary.X, mention{use: passes})
			} else {
				ir.Children(e, func(operand *ir.Expr) { x.read(*operand) }, x.stmt)
			}
		}
	}
}

func (x *indexer) assignment(e *ir.Assign) {
	operator, _ := accumulationOf(e)
	root := rootOf(e.Target)
	earlier := len(x.mentions[root])
	if e.Points || root != nil && x.binder.VarType(root).Kind == ir.Pointer {
		x.note(e.Value, mention{use: passes})
	} else {
		x.read(e.Value)
	}
	switch {
	case operator != NoOperator && root != nil:
		x.mentions[root] = x.mentions[root][:earlier]
		fallthrough
	case e.Op != ir.NoOp:
		x.note(e.Target, mention{use: updates, operator: operator})
	default:
		x.note(e.Target, mention{use: writes, value: e.Value})
	}
}

func (x *indexer) call(call *ir.Call) {
	word := wordOf(call)
	pure := word >= runtimes.Uniform || !call.Statement && call.Callee == nil && x.routine.Unit().Language == ir.Fortran && link.IsIntrinsic(call.External)
	var inputs []ir.Expr
	if call.Interface != nil {
		params := call.Interface.Scope.Declarations().Params
		for i, arg := range link.ArgumentsOf(call.Args, params) {
			if params[i].Intent == ir.In {
				inputs = append(inputs, arg)
			}
		}
	}
	x.note(call.Receiver, mention{use: passes})
	for _, arg := range call.Args {
		byValue := x.routine.Unit().Language != ir.Fortran && x.binder.TypeOf(arg.Value).IsBuiltIn() && !takesReferences(call.Interface)
		switch {
		case word == runtimes.Inquires:
		case pure || byValue || slices.Contains(inputs, arg.Value):
			x.read(arg.Value)
		default:
			x.note(arg.Value, mention{use: passes})
		}
	}
}

func takesReferences(routine *ir.Routine) bool {
	return routine != nil && slices.ContainsFunc(routine.Scope.Declarations().Params, func(p *ir.Variable) bool { return p.Attributes.Has(ir.ByReference) })
}

// note records a mention of the variable that a designator starts from. Its subscripts are read.
func (x *indexer) note(expr ir.Expr, m mention) {
	switch e := expr.(type) {
	case *ir.Name:
		if m.name, m.at = e, x.at; e.Var != nil {
			x.mentions[e.Var] = append(x.mentions[e.Var], m)
		}
	case *ir.Member:
		x.note(e.Base, m)
	case *ir.Index:
		x.read(e.Subscripts...)
		x.note(e.Base, m)
	case *ir.Cast:
		x.note(e.X, m)
	case *ir.Unary:
		x.note(e.X, m)
	default:
		x.read(expr)
	}
}

// around splits the mentions of a variable into those before a construct, in it, and after it.
func (a *analysis) around(v *ir.Variable, d *ir.Directive) (before, inside, after []mention) {
	all := a.mentionsOf(v)
	start := slices.IndexFunc(all, func(m mention) bool { return m.at.find(d) != nil })
	if start < 0 {
		return nil, nil, nil
	}
	end := start
	for end < len(all) && all[end].at.find(d) != nil {
		end++
	}
	return all[:start], all[start:end], all[end:]
}

// neededAfter returns the first read after a construct, if nothing may have written the variable by then.
func (a *analysis) neededAfter(v *ir.Variable, d *ir.Directive) *ir.Name {
	_, inside, after := a.around(v, d)
	var hidden ir.Stmt
	for at, m := range after {
		switch {
		case hidden != nil && m.at.find(hidden) != nil || m.at.excludes(inside[0].at):
		case m.use == hides:
			hidden = m.at.stmt
		case (m.use == reads || m.use == updates) && !followsEarlierPass(m, after[at+1:], inside[0].at):
			return m.name
		default:
			return nil
		}
	}
	return nil
}

// followsEarlierPass reports whether a read is in a branch of a later loop that also sets the variable, for its next pass.
func followsEarlierPass(read mention, later []mention, from *nesting) bool {
	inBranch := false
	for n := read.at; n != nil && from.find(n.stmt) == nil; n = n.outer {
		switch n.stmt.(type) {
		case *ir.If, *ir.Switch:
			inBranch = true
		case *ir.Loop:
			if inBranch && slices.ContainsFunc(later, func(m mention) bool { return m.use == writes && m.at.find(n.stmt) != nil }) {
				return true
			}
		}
	}
	return false
}
