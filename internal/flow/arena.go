package flow

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// carve makes the result of an arena's allocator an allocation of its own. Such a routine returns a base
// plus a cursor, and moves the cursor on by a size that it is given.
func (e *evaluator) carve(body *ir.Block) {
	declarations := e.routine.Scope.Declarations()
	if e.fortran || e.frame.result == nil || declarations.Result == nil || declarations.Result.Type.Kind != ir.Pointer || e.frame.byReference {
		return
	}
	var cursor ir.Expr
	var piece *ir.Variable
	moved := false
	for _, stmt := range body.Stmts {
		switch s := stmt.(type) {
		case *ir.Declare:
			for _, item := range s.Items {
				if offset := cursorIn(item.Init); offset != nil && !moved {
					cursor, piece = offset, item.Var
				}
			}
		case *ir.Eval:
			step, assigns := s.X.(*ir.Assign)
			moved = moved || assigns && cursor != nil && step.Op == ir.Add && ir.Same(step.Target, cursor) && slices.Contains(declarations.Params, VariableOf(step.Value))
		case *ir.Return:
			if moved && VariableOf(ir.WithoutCasts(s.X)) == piece && e.isUntouched(e.frame.result) {
				e.escape(e.target(e.frame.result), e.siteOf(s.X)) // the piece and the base are no longer known to overlap
				object := e.allocate(e.siteOf(s.X), runtimes.UnknownSpace, Unknown, false)
				object.carved, e.frame.result = true, object.address()
			}
		}
	}
}

// cursorIn returns the member that an expression adds to a base, or nil.
func cursorIn(address ir.Expr) ir.Expr {
	if sum, isSum := ir.WithoutCasts(address).(*ir.Binary); isSum && sum.Op == ir.Add {
		if member, isMember := sum.Y.(*ir.Member); isMember {
			return member
		}
	}
	return nil
}

// isUntouched reports whether the routine neither uses the memory behind a pointer nor knows where that is.
func (e *evaluator) isUntouched(pointer *Value) bool {
	return !e.target(pointer).Any(func(address *Value) bool {
		object := address.Object()
		return object != nil && (object.Kind != Pointee || object.Space != runtimes.UnknownSpace ||
			slices.ContainsFunc(e.events, func(event *Event) bool { return event.Object() == object }))
	})
}
