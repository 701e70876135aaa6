package link

import (
	"slices"

	"offlint/internal/ir"
)

// IsNamesake reports whether a Fortran definition takes other arguments than the caller expects,
// so that it belongs to another program.
func IsNamesake(call *ir.Call) bool {
	if call.Callee.Unit().Language != ir.Fortran {
		return false
	}
	params := call.Callee.Scope.Declarations().Params
	if call.Interface == nil || call.Interface == call.Callee {
		return call.Callee.Scope.Parent != nil && call.Callee.Scope.Parent.Parent == nil && len(call.Args) != len(params)
	}
	isArray := func(v *ir.Variable) bool { return v.Type != nil && v.Type.Kind == ir.Array }
	return !slices.EqualFunc(params, call.Interface.Scope.Declarations().Params, func(a, b *ir.Variable) bool { return isArray(a) == isArray(b) })
}
