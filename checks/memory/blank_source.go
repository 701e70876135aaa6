package memory

import (
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/link"
	"offlint/internal/runtimes"
)

// sendsNothing reports whether a copy's source was never written, its destination may have been, and the source's values are then needed.
// Package state finds the same for device memory.
func sendsNothing(binder *link.Binder, trace *flow.Trace, index int) bool {
	move := trace.Events[index]
	dest, source := move.Object(), move.Other.Object()
	if source == nil || source.Space == runtimes.DeviceSpace || source.Lost || source.Rebound || source.Registered ||
		!source.StartsBlank() && !isUnsetVariable(binder, trace, source, move) || trace.MayBeFilled(source, index) || dest != nil && !trace.MayBeFilled(dest, index) {
		return false
	}
	for _, next := range trace.Events[index+1:] {
		// Another copy from it needs no values either.
		if next.Object() == source && (next.Kind == flow.Write || next.Kind == flow.Pass || next.Kind == flow.Read && (next.Work == nil || next.InKernel())) {
			return next.Kind != flow.Write && (next.Work == nil || next.InKernel())
		}
	}
	return false
}

// isUnsetVariable reports whether an object is a local number or array of them with no initialiser, which a copy is the first to name.
func isUnsetVariable(binder *link.Binder, trace *flow.Trace, object *flow.Object, move *flow.Event) bool {
	if object.Kind != flow.Own || object.Var == nil || move.Via != nil || move.Loop != nil || !flow.IsPlainData(binder.VarType(object.Var).Element()) {
		return false
	}
	uses := usesAround(trace.Body, object.Var, move.Call)
	return uses.declared && uses.init == nil && !uses.before
}

// variableUses says where the statements of a routine name a local variable, apart from one call.
type variableUses struct {
	init                    ir.Expr
	declared, before, after bool
}

func usesAround(body *ir.Block, variable *ir.Variable, call *ir.Call) (uses variableUses) {
	named := &uses.before
	ir.Inspect(body, func(node ir.Syntax) bool {
		switch x := node.(type) {
		case *ir.Call:
			if x == call {
				named = &uses.after
				return false
			}
		case *ir.Declare:
			for _, item := range x.Items {
				if item.Var == variable {
					uses.declared, uses.init = true, item.Init
				}
			}
		case *ir.Name:
			*named = *named || x.Var == variable
		}
		return true
	})
	return uses
}
