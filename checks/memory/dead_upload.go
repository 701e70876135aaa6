package memory

import (
	"slices"

	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// upload is a copy from the host to the device, with its index in the trace.
type upload struct {
	*flow.Event
	trace        *flow.Trace
	index        int
	device, host *flow.Object
}

// uploadAt returns nil for any other event.
func uploadAt(trace *flow.Trace, index int) *upload {
	move := trace.Events[index]
	device, host := move.Object(), move.Other.Object()
	if host == nil || host.Space != runtimes.HostSpace && host.Space != runtimes.PinnedSpace && host.Kind != flow.Pointee || host.Space == runtimes.DeviceSpace ||
		device != nil && device.Space != runtimes.DeviceSpace && device.Space != runtimes.UnknownSpace {
		return nil
	}
	return &upload{move, trace, index, device, host}
}

// sendsNothing reports whether the source was never written, the destination may have been, and the host then reads the source.
func (u *upload) sendsNothing() bool {
	if !u.host.StartsBlank() || u.host.Lost || u.host.Rebound || u.host.Registered || u.trace.MayBeFilled(u.host, u.index) ||
		u.device != nil && !u.trace.MayBeFilled(u.device, u.index) {
		return false
	}
	next := u.nextOnHost()
	return next != nil && next.Work == nil && next.Kind != flow.Write
}

// nextOnHost returns the next use of the source, or nil.
func (u *upload) nextOnHost() *flow.Event {
	for _, event := range u.trace.Events[u.index+1:] {
		if event.Object() == u.host && event.Work != u.Work && (event.IsAccess() || event.Kind == flow.Pass) {
			return event
		}
	}
	return nil
}

// lostResult returns what made the result on the device that the copy replaces, where nothing has fetched that result,
// the device then has no use for the data and the host goes on with its own. Else it is nil.
func (u *upload) lostResult() *flow.Event {
	device := u.device
	if device == nil || u.Target.Part || device.Space != runtimes.DeviceSpace || device.Kind != flow.Allocation || device.Lost && !u.Target.Many || device.Rebound {
		return nil
	}
	var result *flow.Event
	for _, event := range u.trace.Events[:u.index] {
		switch {
		case event.Object() != device:
		case event.Kind == flow.Write && event.InKernel(), event.Kind == flow.Pass && !event.ByName:
			result = event
		case !event.InKernel():
			result = nil
		}
	}
	if result == nil || u.isUsedOnDevice() {
		return nil
	}
	if next := u.nextOnHost(); next == nil && u.host.Kind != flow.Pointee || next != nil && (next.Kind == flow.Write || next.Work != nil) {
		return nil
	}
	return result
}

// isUsedOnDevice reports whether anything may read the destination after the copy, in a later pass of a loop too.
func (u *upload) isUsedOnDevice() bool {
	allocated := slices.IndexFunc(u.trace.Events, func(event *flow.Event) bool { return event.Object() == u.device })
	start, live := u.trace.StartOfLoops(u.index), true
	if allocated >= start {
		start = u.index // each pass has its own
	}
	for index, event := range u.trace.Events[start:] {
		switch {
		case event.Object() != u.device:
			if event.Kind == flow.Hidden && u.device.Escapes && live {
				return true
			}
		case event.Kind == flow.Free && start+index > u.index:
			live = false
		case event.Work != u.Work && (event.Kind != flow.Write || !event.InKernel()):
			return true
		}
	}
	return live && u.device.Escapes
}

// isKeptOutOfSight reports whether a library that was given the destination may be called again before that is freed.
// It may have kept the pointer in a handle.
func (u *upload) isKeptOutOfSight() (called bool) {
	events := u.trace.Events
	if !slices.ContainsFunc(events[:u.index], func(event *flow.Event) bool {
		return event.Object() == u.device && event.Kind == flow.Pass && event.Work == nil
	}) {
		return false
	}
	free := slices.IndexFunc(events, func(event *flow.Event) bool { return event.Kind == flow.Free && event.Object() == u.device })
	if free < u.index || u.Via != nil || u.Loop != nil {
		return true
	}
	end := events[free].Span
	if via := events[free].Via; via != nil {
		end = via.Call
	}
	ir.Inspect(u.trace.Body, func(node ir.Syntax) bool {
		if call, isCall := node.(*ir.Call); isCall && call.Span.Start >= u.Span.End && call.Span.End <= end.Start && mayUseHandle(call) {
			called = true
		}
		return !called
	})
	return called
}

// mayUseHandle reports whether a call may be one into a library, or lead to one. What only checks the result of another does not.
func mayUseHandle(call *ir.Call) bool {
	row := runtimes.Builtin().Find(runtimes.Query{Name: call.External, Args: len(call.Args), Method: call.Receiver != nil, SYCL: true})
	if row != nil {
		return row.Takes(runtimes.Library) || row.Does == runtimes.Hides
	}
	if len(call.Args) > 0 && call.Receiver == nil {
		if _, checks := ir.WithoutCasts(call.Args[0].Value).(*ir.Call); checks && (len(call.Args) == 1 || call.Span.Macro) {
			return false
		}
	}
	return !runtimes.IsPlainLibrary(call.External) && !runtimes.IsQuery(call.External) && !runtimes.IsCommonC(call.External)
}
