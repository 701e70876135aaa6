package mapping

import (
	_ "embed"
	"slices"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

//go:embed mixed_address_arithmetic.md
var mixedAddressArithmeticPage string

// MixedAddressArithmetic finds differences between a host and a device address.
var MixedAddressArithmetic = &checks.Rule{
	Name: "mixed-address-arithmetic", Group: checks.Mapping, Level: checks.Error, Page: mixedAddressArithmeticPage,
	Flow: true, OffloadOnly: true, Trace: checkMixedAddresses,
}

func checkMixedAddresses(pass *checks.Pass, trace *flow.Trace) {
	for _, event := range trace.Events {
		if event.Kind != flow.Subtract || event.Partly || event.InKernel() {
			continue
		}
		device, host, message := event.Target, event.Other, "a host address is subtracted from a device address"
		if !device.IsDeviceAddress() {
			device, host, message = host, device, "a device address is subtracted from a host address"
		}
		if !device.IsDeviceAddress() || !isHostAddress(trace, host, device) || trace.DeviceReaches(host.Object()) && trace.Model != flow.Separate {
			continue
		}
		related := checks.Origin(device.Object(), "device memory")
		if device.Copy != nil {
			related = []checks.Location{{Span: device.Copy.Span, Label: "this gives the device address"}}
		}
		pass.ReportUnless(checks.Excuse{UnifiedMemory: true}, &checks.Finding{
			Message: message + ", which gives the gap between two memories and not an offset",
			Span:    event.Span,
			Related: slices.Concat(related, checks.Calls(event.Via)),
			Help:    "Take both addresses on the same side: both inside one `host_data` region, or both outside. For MPI, pack the data into one device buffer.",
		})
	}
}

// isHostAddress needs evidence, since a pointer of unknown origin may be a device address already.
func isHostAddress(trace *flow.Trace, address, device *flow.Value) bool {
	if address.IsDeviceAddress() {
		return false
	}
	object := address.Object()
	if object.Space == runtimes.HostSpace || object.Space == runtimes.PinnedSpace || mappingOf(trace, object) != nil {
		return true
	}
	if device.Copy != nil && isPlainDummy(trace, object) {
		return true
	}
	// What has a device copy is on the host, and so is the record that points to it.
	for inner := device.Place; inner != nil && device.Copy != nil; inner = inner.Object.Holder() {
		if inner.Object == object {
			return true
		}
	}
	return false
}

// isPlainDummy reports whether an object is a Fortran dummy argument or allocatable that nothing says is on the device.
func isPlainDummy(trace *flow.Trace, object *flow.Object) bool {
	holder := object.Holder()
	if trace.Routine.Unit().Language != ir.Fortran || object.Space != runtimes.UnknownSpace || holder == nil || holder.Var == nil ||
		!holder.Var.Attributes.Has(ir.ByReference|ir.Allocatable) || holder.Var.Attributes.Has(ir.FortranPointer) {
		return false
	}
	return !slices.ContainsFunc(trace.Events, func(event *flow.Event) bool { return event.Kind == flow.Claim && event.Object() == object })
}
