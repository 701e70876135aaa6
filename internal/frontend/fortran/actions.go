package fortran

import (
	"strings"

	"offlint/internal/frontend/fortran/syntax"
	"offlint/internal/ir"
)

// action lowers a statement that opens and closes nothing.
func (l *lowerer) action(s *syntax.Statement) {
	if s.Fault != "" {
		l.add(l.unparsed(s.Fault))
		if s.Kind == syntax.Unknown {
			l.top().unknownAt = indentation(s) + 1
		}
		return
	}
	switch first := s.First(); s.Kind {
	case syntax.Assignment:
		l.evaluate(&ir.Assign{Node: l.here(), Target: l.expr(first), Value: l.expr(first.Next()), Points: s.TextOf(first.Following()) == "=>"})
	case syntax.Elided:
		l.evaluate(&ir.Opaque{Node: l.here()})
	case syntax.Call:
		l.call(first)
	case syntax.Directive:
		l.addDirective(s.Directive)
	case syntax.Allocate, syntax.Deallocate:
		l.allocate(withoutTypePrefix(first), s.Kind == syntax.Deallocate)
	case syntax.Nullify:
		for pointer := range first.Child().Onward {
			null := &ir.Literal{Node: l.at(pointer), Kind: ir.NullLiteral}
			l.evaluate(&ir.Assign{Node: l.here(), Target: l.expr(pointer), Value: null, Points: true})
		}
	case syntax.Read, syntax.Write, syntax.Inquire, syntax.ShortRead, syntax.ShortWrite:
		l.inputOutput(s)
	case syntax.Return:
		l.add(&ir.Return{Node: l.here()})
	case syntax.Stop:
		l.add(&ir.Stop{Node: l.here(), X: l.expr(first)})
	case syntax.Exit, syntax.Cycle:
		l.leave(s)
	case syntax.Goto, syntax.ComputedGoto, syntax.ArithmeticIf, syntax.AssignedGoto, syntax.AssignLabel:
		l.branch(s)
	case syntax.Continue, syntax.Entry, syntax.Contains:
	default:
		if !s.Kind.IsEnd() {
			l.add(l.unparsed(misplaced))
		}
	}
}

func (l *lowerer) evaluate(x ir.Expr) { l.add(&ir.Eval{Node: l.here(), X: x}) }

func (l *lowerer) call(callee syntax.Node) {
	if !callee.Exists() {
		l.add(l.unparsed(syntax.NotUnderstood))
		return
	}
	tokens := l.statement.Tokens
	call := &ir.Call{Node: ir.Node{Span: l.between(&tokens[0], &tokens[len(tokens)-1])}, Statement: true}
	var first syntax.Node
	if launch := callee.Next(); launch.Exists() {
		call.Launch, first = l.list(launch.Child()), launch.Next().Child()
	} else if callee.Rule() == syntax.Reference {
		callee, first = callee.Child(), callee.Child().Next()
	}
	call.Fun, call.Args = l.expr(callee), l.arguments(first)
	l.evaluate(call)
	for argument := range first.Onward {
		if argument.Rule() == syntax.AlternateReturn {
			l.add(l.maybeJump(l.at(argument), labelOf(argument.Child().Word())))
		}
	}
}

func (l *lowerer) allocate(first syntax.Node, free bool) {
	allocate := &ir.Allocate{Node: l.here(), Free: free}
	for n := range first.Onward {
		if n.Rule() == syntax.Coindexed {
			n = n.Child()
		}
		switch n.Rule() {
		case syntax.Keyword:
			allocate.Options = append(allocate.Options, l.argument(n))
		case syntax.Reference:
			allocate.Items = append(allocate.Items, ir.Allocated{Target: l.expr(n.Child()), Dims: l.dims(n.Child().Next())})
		default:
			allocate.Items = append(allocate.Items, ir.Allocated{Target: l.expr(n)})
		}
	}
	l.add(allocate)
}

// leave lowers exit and cycle.
func (l *lowerer) leave(s *syntax.Statement) {
	jump := &ir.Jump{Node: l.here(), Kind: ir.Break}
	if s.Kind == syntax.Cycle {
		jump.Kind = ir.Continue
	}
	if len(s.Tokens) > 0 {
		jump.Label = s.TextOf(&s.Tokens[0])
		for i := range l.open[1:] {
			c := &l.open[i+1]
			c.isExited = c.isExited || c.opener.Name() == jump.Label
		}
	}
	l.add(jump)
}

func labelOf(digits string) string { return strings.TrimLeft(digits, "0") }

// maybeJump returns a jump that is taken for reasons that the IR does not model.
func (l *lowerer) maybeJump(at ir.Node, label string, operands ...ir.Expr) *ir.If {
	return &ir.If{Node: at, Cond: &ir.Opaque{Node: at, Operands: operands}, Then: &ir.Block{Node: at, Stmts: []ir.Stmt{l.jump(at, label)}}}
}

// branch lowers the statements that name labels.
func (l *lowerer) branch(s *syntax.Statement) {
	first := s.First()
	switch {
	case s.Kind == syntax.Goto && first.Count() == 1:
		l.add(l.jump(l.here(), labelOf(first.Word())))
	case s.Kind == syntax.ComputedGoto && first.Count() == 2:
		operands := l.list(first.Next())
		for label := range first.Child().Onward {
			l.add(l.maybeJump(l.here(), labelOf(label.Word()), operands...))
			operands = nil
		}
	case s.Kind == syntax.ArithmeticIf && first.Count() == 4:
		negative := first.Next()
		l.add(l.maybeJump(l.here(), labelOf(negative.Word()), l.list(first.Child())...))
		l.add(l.maybeJump(l.here(), labelOf(negative.Next().Word())))
		l.add(l.jump(l.here(), labelOf(negative.Next().Next().Word())))
	case s.Kind == syntax.AssignLabel && len(s.Tokens) > 1:
		l.assigned = append(l.assigned, labelOf(s.TextOf(&s.Tokens[0])))
	case s.Kind == syntax.AssignedGoto && len(s.Tokens) > 0:
		choice := &ir.If{Node: l.here(), Cond: &ir.Opaque{Node: l.here()}, Then: &ir.Block{Node: l.here()}}
		l.assignedGotos = append(l.assignedGotos, choice)
		l.add(choice)
	default:
		l.add(l.unparsed(syntax.NotUnderstood))
	}
}

// addDirective binds the names that an associate or a block construct around the directive declares.
func (l *lowerer) addDirective(d *ir.Directive) {
	if len(l.visible) > 0 {
		ir.Inspect(d, func(node ir.Syntax) bool {
			if name, isName := node.(*ir.Name); isName {
				name.Var = l.visible[name.Name]
			}
			return true
		})
	}
	l.add(d)
}
