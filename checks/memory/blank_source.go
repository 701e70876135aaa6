package memory

import (
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// sendsNothing reports whether a copy's source was never written, its destination may have been, and the source's values are then needed.
// Package state finds the same for device memory.
func sendsNothing(trace *flow.Trace, index int) bool {
	move := trace.Events[index]
	dest, source := move.Object(), move.Other.Object()
	if source == nil || source.Space == runtimes.DeviceSpace || source.Lost || source.Rebound || source.Registered ||
		!source.StartsBlank() && !isUnsetVariable(trace, source, move) || trace.MayBeFilled(source, index) || dest != nil && !trace.MayBeFilled(dest, index) {
		return false
	}
	next := nextUse(trace, index)
	return next != nil && next.Kind != flow.Write && (next.Work == nil || next.InKernel())
}

// isUnsetVariable reports whether an object is a local number with no initialiser, which a copy is the first to name.
func isUnsetVariable(trace *flow.Trace, object *flow.Object, move *flow.Event) bool {
	variable := object.Var
	if object.Kind != flow.Own || variable == nil || move.Via != nil || move.Loop != nil || variable.Type.Kind != ir.Integer && variable.Type.Kind != ir.Real {
		return false
	}
	declared, named := false, false
	ir.Inspect(trace.Body, func(node ir.Syntax) bool {
		switch x := node.(type) {
		case *ir.Declare:
			for _, item := range x.Items {
				declared = declared || item.Var == variable && item.Init == nil
			}
		case *ir.Name:
			named = named || x.Var == variable && (x.Span.Macro || x.Span.Start < move.Span.Start)
		}
		return !named
	})
	return declared && !named
}
