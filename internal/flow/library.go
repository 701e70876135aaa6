package flow

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// streamField is where a library's handle is taken to keep its stream, so that callers and callees see it as any other member.
var streamField = field{name: "stream of the handle"}

// makeLibrary evaluates the making of a handle, a plan or an engine. Fortran has other ways to choose their stream, and is not followed.
func (c *runtimeCall) makeLibrary() *Value {
	if c.fortran {
		c.unreadCall(c.site, nil, c.args)
		return Unknown
	}
	stream := zero
	if c.row.Runtime == runtimes.SYCL {
		stream = c.queueOrUnknown()
	}
	handle := newObject(Allocation, runtimes.UnknownSpace)
	handle.Site, handle.Size, handle.Element, handle.Static = &Site{Span: c.site.Span, Routine: c.routine}, Unknown, Unknown, c.initializing
	c.write(handle.field(streamField), stream, Always)
	return c.give(handle.address())
}

func isLibraryHandle(value *Value) bool {
	return value.Kind == Address && slices.ContainsFunc(value.Place.fields, func(member *Place) bool { return member.Name == streamField.name })
}

// streamSlot returns the address at which the call's handle keeps its stream.
func (c *runtimeCall) streamSlot() *Value {
	handle := c.receiver
	if arg := c.arg(runtimes.Library); arg != nil {
		handle = &arg.operand
	}
	if c.fortran || handle == nil {
		return Unknown
	}
	value := c.peek(*handle)
	if value.Kind == Aggregate { // a class that converts to its handle
		if index := slices.IndexFunc(value.detail.fields, func(part fieldValue) bool { return part.value.Any(isLibraryHandle) }); index >= 0 {
			value = value.detail.fields[index].value
		}
	}
	return fieldAt(c.target(value), streamField)
}

func (c *runtimeCall) setStream() {
	if stream := c.valueOf(runtimes.Queue); stream != nil {
		c.store(c.streamSlot(), stream)
	}
}

// libraryStream returns the stream that the call's handle was given, or nil for the default one.
func (c *runtimeCall) libraryStream() *Value {
	return streamOf(queueOf(c.load(c.streamSlot())))
}

// mayDifferFromRow reports whether a call may be one that works in place, only asks how much room it needs, or has a generator for the host.
func (c *runtimeCall) mayDifferFromRow() bool {
	const resultPosition = 3
	switch {
	case c.row.NeedsStorage() && len(c.args) > resultPosition && c.Binder.TypeOf(c.args[resultPosition].expr).Kind != ir.Pointer:
		return true
	case c.row.NeedsStorage():
		return c.narrow(c.dataOf(c.args[0].operand), c.when).Any(func(room *Value) bool { return !isOnDevice(room) })
	case c.row.TakesGenerator():
		return c.streamSlot().Any(func(slot *Value) bool { return slot.Kind != Address || slot.Object().Kind != Allocation })
	}
	return false
}
