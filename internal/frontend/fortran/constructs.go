package fortran

import (
	"offlint/internal/frontend/fortran/syntax"
	"offlint/internal/ir"
	"offlint/internal/source"
)

// A construct is a statement whose end has not come yet. It joins its parent's body when it closes.
type construct struct {
	closer syntax.Kind
	opener *syntax.Statement
	span   source.Span // of the opener
	stmt   ir.Stmt
	body   *ir.Block // where statements go
	// node and those in growing reach to the end statement.
	node    *ir.Node
	growing []*ir.Node

	branch   *ir.If // the last of an if or where construct, until its else
	branches int
	choice   *ir.Switch
	hidden   []hiddenName
	isExited bool
	// unknownAt is one more than the indentation of the latest statement in the body that was not understood.
	unknownAt int
}

// A hiddenName is what a name meant before a construct gave it to a variable of its own.
type hiddenName struct {
	name  string
	outer *ir.Variable
}

func (l *lowerer) top() *construct { return &l.open[len(l.open)-1] }

func (l *lowerer) push(closer syntax.Kind, stmt ir.Stmt, node *ir.Node, body *ir.Block) *construct {
	l.open = append(l.open, construct{closer: closer, opener: l.statement, span: l.whole, stmt: stmt, body: body, node: node})
	return l.top()
}

// newBlock returns an empty block that starts after the statement in hand.
func (l *lowerer) newBlock() *ir.Block {
	span := l.whole
	if !span.Macro {
		span.Start = span.End
	}
	return &ir.Block{Node: ir.Node{Span: span}}
}

// show makes a name stand for a variable until the open construct, or its branch, ends.
func (l *lowerer) show(v *ir.Variable) {
	if l.visible == nil {
		l.visible = map[string]*ir.Variable{}
	}
	l.top().hidden = append(l.top().hidden, hiddenName{v.Name, l.visible[v.Name]})
	l.visible[v.Name] = v
}

func (l *lowerer) unhide() {
	c := l.top()
	for i := len(c.hidden) - 1; i >= 0; i-- {
		if name := c.hidden[i]; name.outer == nil {
			delete(l.visible, name.name)
		} else {
			l.visible[name.name] = name.outer
		}
	}
	c.hidden = nil
}

// close ends the open construct at the statement in hand.
func (l *lowerer) close() {
	l.unhide()
	c := *l.top()
	l.open = l.open[:len(l.open)-1]
	c.node.Span = c.node.Span.Through(l.whole)
	for _, node := range c.growing {
		node.Span = node.Span.Through(l.whole)
	}
	if block, ok := c.stmt.(*ir.Block); ok && block.Scope != nil {
		l.scope = block.Scope.Parent
	}
	if c.isExited && (c.closer == syntax.EndIf || c.closer == syntax.EndSelect) { // only loops and blocks have names
		c.stmt = &ir.Block{Node: ir.Node{Span: c.stmt.Pos()}, Name: c.opener.Name(), Stmts: []ir.Stmt{c.stmt}}
	}
	l.add(c.stmt)
}

// abandonDownTo closes the constructs above an index, which have no end statement.
func (l *lowerer) abandonDownTo(index int) {
	for len(l.open)-1 > index {
		l.mismatches++
		l.add(&ir.Unparsed{Node: ir.Node{Span: l.top().span}, Reason: missingEnd})
		l.close()
	}
}

func indentation(s *syntax.Statement) int { return s.From - s.Start }

// reach makes the construct that the statement in hand belongs to the open one, and returns nil if there is none.
func (l *lowerer) reach(closer syntax.Kind) *construct {
	s := l.statement
	index := l.innermost(func(c *construct) bool { return c.closer == closer })
	if l.trustIndentation {
		aligned := l.innermost(func(c *construct) bool { return c.closer == closer && indentation(c.opener) == indentation(s) })
		switch top := l.top(); {
		case aligned > 0:
			index = aligned
		case top.unknownAt == indentation(s)+1 && s.Kind == closer:
			top.unknownAt = 0 // the opener is a macro, and has been reported
			return nil
		case index > 0 && indentation(s) > indentation(l.open[index].opener):
			index = 0
		}
	}
	if index == 0 {
		l.mismatches++
		l.add(l.unparsed(missingOpener))
		return nil
	}
	l.abandonDownTo(index)
	return l.top()
}

// innermost returns the index of the innermost construct that fits, or 0.
func (l *lowerer) innermost(fits func(*construct) bool) int {
	index := len(l.open) - 1
	for index > 0 && !fits(&l.open[index]) {
		index--
	}
	return index
}

func (l *lowerer) end(s *syntax.Statement) {
	reached := l.reach(s.Kind) != nil
	l.addLabel()
	if reached {
		l.close()
	}
}

// endLabelledLoops closes the loops whose last statement has just been lowered.
func (l *lowerer) endLabelledLoops(s *syntax.Statement) {
	for index := len(l.open) - 1; index > 0 && s.Label != 0; index-- {
		if opener := l.open[index].opener; opener.DoLabel == s.Label && opener != s {
			l.abandonDownTo(index)
			l.close()
		}
	}
}

// lower takes one statement, with whatever it guards.
func (l *lowerer) lower(s *syntax.Statement) {
	switch s.Kind {
	case syntax.EndIf, syntax.EndWhere, syntax.EndForall, syntax.EndDo, syntax.EndSelect, syntax.EndAssociate,
		syntax.EndBlock, syntax.EndCritical:
		l.end(s)
		return
	default:
		l.addLabel()
	}
	switch s.Kind {
	case syntax.If, syntax.Where, syntax.IfThen, syntax.WhereConstruct:
		l.openIf(s)
	case syntax.ElseIf, syntax.Else, syntax.ElseWhere:
		l.nextBranch(s)
	case syntax.Do, syntax.DoWhile:
		l.openLoop(s)
	case syntax.DoConcurrent, syntax.Forall, syntax.ForallConstruct:
		l.openConcurrent(s)
	case syntax.SelectCase, syntax.SelectType:
		l.openSelect(s)
	case syntax.Case, syntax.TypeGuard, syntax.RankGuard, syntax.Default:
		l.nextCase(s)
	case syntax.Associate, syntax.Block, syntax.Critical:
		l.openBlock(s)
	default:
		l.action(s)
		return
	}
	if s.Kind == syntax.If || s.Kind == syntax.Where || s.Kind == syntax.Forall {
		l.guarded()
	}
}

// guarded lowers the statement that a one-line if, where or forall guards, and closes that.
func (l *lowerer) guarded() {
	switch action := l.advance(); action.Kind {
	case syntax.Where, syntax.Forall:
		l.lower(action)
	default:
		l.action(action)
	}
	l.close()
}

// noteFault adds an Unparsed for a construct's statement that could not be read. The construct stands all the same.
func (l *lowerer) noteFault() {
	if fault := l.statement.Fault; fault != "" {
		l.add(l.unparsed(fault))
	}
}

// condition lowers the one expression in the brackets of the statement in hand.
func (l *lowerer) condition() ir.Expr {
	first := l.statement.First()
	if inside := first.Child(); inside.Count() == 1 && !first.Next().Exists() {
		return l.expr(inside)
	}
	if l.statement.Fault == "" {
		l.statement.Fault = syntax.NotUnderstood
	}
	return &ir.Opaque{Node: l.here()}
}

func (l *lowerer) openIf(s *syntax.Statement) {
	branch := &ir.If{Node: l.here(), Cond: l.condition()}
	l.noteFault()
	closer := syntax.EndIf
	if s.Kind == syntax.Where || s.Kind == syntax.WhereConstruct {
		closer, branch.Masked = syntax.EndWhere, true
	}
	if s.Kind == syntax.IfThen || s.Kind == syntax.WhereConstruct {
		branch.Then = l.newBlock()
	} else {
		branch.Then = &ir.Block{Node: ir.Node{Span: l.text.Span(l.statements[l.next].From, s.To)}}
	}
	l.push(closer, branch, &branch.Node, branch.Then).branch = branch
}

func (l *lowerer) nextBranch(s *syntax.Statement) {
	closer := syntax.EndIf
	if s.Kind == syntax.ElseWhere {
		closer = syntax.EndWhere
	}
	c := l.reach(closer)
	switch {
	case c == nil:
		return
	case c.branch == nil:
		l.add(l.unparsed(misplaced))
		return
	case c.branches == MaxBranches:
		l.add(l.unparsed(tooManyBranches))
		return
	}
	last := c.branch
	last.Else, c.branches = l.newBlock(), c.branches+1
	if s.Kind == syntax.Else || s.Kind == syntax.ElseWhere && len(s.Tokens) == 0 {
		c.branch, c.body = nil, last.Else
		return
	}
	c.branch = &ir.If{Node: l.here(), Cond: l.condition(), Then: l.newBlock(), Masked: last.Masked}
	last.Else.Node, last.Else.Stmts = l.here(), []ir.Stmt{c.branch}
	c.body, c.growing = c.branch.Then, append(c.growing, &c.branch.Node, &last.Else.Node)
	l.noteFault()
}
