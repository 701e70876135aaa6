package flow

import (
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// argumentList is the variables whose addresses an array of void pointers was declared with.
type argumentList struct {
	variables []ir.Arg
	stored    *Value // the array's content then
}

// listArguments notes the initialiser of an array that may hold a kernel's arguments.
func listArguments(array *Object, typ *ir.Type, init ir.Expr) {
	list, isList := init.(*ir.Construct)
	if !isList || typ.Kind != ir.Array || typ.Elem.Kind != ir.Pointer || typ.Elem.Elem.Kind != ir.Void {
		return
	}
	listed := &argumentList{stored: array.value}
	for _, item := range list.Args {
		address, taken := ir.WithoutCasts(item.Value).(*ir.Unary)
		if !taken || address.Op != ir.AddressOf || !isPlainPath(address.X) {
			return
		}
		listed.variables = append(listed.variables, ir.Arg{Value: address.X})
	}
	array.listed = listed
}

// launchListed evaluates cudaLaunchKernel and its kin.
func (c *runtimeCall) launchListed() {
	kernel, array := c.valueOf(runtimes.Callable), c.subject().Object()
	if kernel.Kind != Closure || kernel.detail.routine == nil || array == nil || array.listed == nil || array.listed.stored != array.value {
		c.unreadCall(c.site, nil, c.args)
		c.hide(c.site)
		return
	}
	args := c.arguments(array.listed.variables)
	for index := range args {
		args[index].operand = operand{expr: args[index].expr, value: c.read(args[index].operand)}
	}
	routine := kernel.detail.routine
	c.launch(c.work(), func() { c.callRoutine(callee{routine: routine, declared: routine}, c.site, args) })
}
