package flow

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// A routine that picks an instance of a template ends, on each of many paths, in the same call but for the
// template's arguments. One summary serves all instances, so the call is made once, where those paths meet.

// jointCall is such a call.
type jointCall struct {
	call  *ir.Call
	stmts []ir.Stmt
	// first is the first of them that has been reached, and when the condition that any has.
	first ir.Stmt
	when  Cond
}

// closingCall is one statement of a jointCall.
type closingCall struct {
	*jointCall
	// locals are those of the inner blocks around it, whose lives would end before the joint call.
	locals []*ir.Variable
}

// instances holds the joint calls of a routine's body.
type instances struct {
	body    *ir.Block
	joints  []*jointCall
	closing map[ir.Stmt]closingCall
}

// way says whether nothing is left to do after a statement, and after a break in it.
type way struct {
	ends, breakEnds bool
	locals          []*ir.Variable
}

func (e *evaluator) findJointCalls(body *ir.Block) {
	if e.fortran || e.EachInstance {
		return
	}
	e.instances.body = body
	e.findClosingCalls(body, way{ends: true})
	for _, joint := range e.instances.joints {
		if len(joint.stmts) == 1 {
			delete(e.instances.closing, joint.stmts[0])
		}
	}
}

func (e *evaluator) findClosingCalls(block *ir.Block, after way) {
	if block == nil || block != e.instances.body && !e.addLocals(block, &after) {
		return
	}
	for _, stmt := range slices.Backward(block.Stmts) {
		ends := false
		switch s := stmt.(type) {
		case *ir.Return:
			e.noteClosingCall(s, s.X, after)
			ends = s.X == nil
		case *ir.Jump:
			ends = s.Kind == ir.Break && after.breakEnds
		case *ir.Eval:
			if after.ends {
				e.noteClosingCall(s, s.X, after)
			}
		case *ir.Block:
			e.findClosingCalls(s, after)
			ends = len(s.Stmts) == 0 && after.ends
		case *ir.If:
			e.findClosingCalls(s.Then, after)
			e.findClosingCalls(s.Else, after)
		case *ir.Switch:
			for index, branch := range s.Cases {
				e.findClosingCalls(branch.Body, way{after.ends && index == len(s.Cases)-1, after.ends, after.locals})
			}
		}
		after.ends = ends
	}
}

// addLocals reports false if one of a block's variables may have a destructor.
func (e *evaluator) addLocals(block *ir.Block, to *way) bool {
	for _, stmt := range block.Stmts {
		if declare, declares := stmt.(*ir.Declare); declares {
			for _, item := range declare.Items {
				if e.Binder.VarType(item.Var).Kind == ir.Named {
					return false
				}
				to.locals = append(slices.Clip(to.locals), item.Var)
			}
		}
	}
	return true
}

func (e *evaluator) noteClosingCall(stmt ir.Stmt, expr ir.Expr, after way) {
	call, isCall := expr.(*ir.Call)
	if !isCall || !e.callsInstance(call) {
		return
	}
	all := &e.instances
	index := slices.IndexFunc(all.joints, func(joint *jointCall) bool {
		return joint.call.Callee == call.Callee && isReturn(joint.stmts[0]) == isReturn(stmt) && ir.Same(joint.call, call)
	})
	if index < 0 {
		index, all.joints = len(all.joints), append(all.joints, &jointCall{call: call})
	}
	if all.closing == nil {
		all.closing = map[ir.Stmt]closingCall{}
	}
	joint := all.joints[index]
	joint.stmts, all.closing[stmt] = append(joint.stmts, stmt), closingCall{joint, after.locals}
}

func isReturn(stmt ir.Stmt) bool {
	_, is := stmt.(*ir.Return)
	return is
}

// callsInstance reports whether a call is of a project's function template, and names no type but in the template's arguments.
func (e *evaluator) callsInstance(call *ir.Call) bool {
	name, isName := call.Fun.(*ir.Name)
	if !isName || len(name.TypeArgs()) == 0 || call.Callee == nil || call.Launch != nil || e.rowOf(call, nil) != nil {
		return false
	}
	plain := true
	for _, arg := range call.Args {
		ir.Inspect(arg.Value, func(node ir.Syntax) bool {
			switch x := node.(type) {
			case *ir.Cast, *ir.Call:
				plain = false
			case *ir.Name:
				plain = plain && len(x.TypeArgs()) == 0
			}
			return plain
		})
	}
	return plain
}

// postpones reports whether a statement is left to a joint call.
func (e *evaluator) postpones(stmt ir.Stmt) bool {
	closing, isClosing := e.instances.closing[stmt]
	if !isClosing || slices.ContainsFunc(closing.locals, func(local *ir.Variable) bool { return e.variables.Get(local) != nil && e.variables.Get(local).onDevice }) {
		return false
	}
	if closing.first == nil {
		closing.first = stmt
	}
	closing.when, e.when = e.Or(closing.when, e.when), Never
	return true
}

// mustRepeatApart reports whether joint calls have been made in a routine whose text the rules compare with its events:
// one that calls a runtime itself, or that reaches MPI.
func (e *evaluator) mustRepeatApart() bool {
	return len(e.instances.closing) > 0 && slices.ContainsFunc(e.events, func(event *Event) bool {
		return event.Kind == Communicate || event.Via == nil && event.Runtime != runtimes.Host
	})
}

// makeJointCalls must follow the last statement of the body.
func (e *evaluator) makeJointCalls() {
	ended := e.when
	for _, joint := range slices.Backward(e.instances.joints) {
		if e.when = joint.when; e.when != Never {
			e.reachedStatement(joint.first)
			ended = e.Or(ended, e.when)
		}
	}
	e.when = ended
}
