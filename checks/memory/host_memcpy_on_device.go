package memory

import (
	_ "embed"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/runtimes"
)

//go:embed host_memcpy_on_device.md
var hostMemcpyOnDevicePage string

// HostMemcpyOnDevice finds the host's copy and fill routines used on device memory.
var HostMemcpyOnDevice = &checks.Rule{
	Name: "host-memcpy-on-device", Group: checks.Memory, Level: checks.Error, Page: hostMemcpyOnDevicePage,
	Flow: true, Pooled: true, OffloadOnly: true, Trace: checkHostMemcpyOnDevice,
}

func checkHostMemcpyOnDevice(pass *checks.Pass, trace *flow.Trace) {
	for _, use := range hostCopies(trace, func(event *flow.Event) bool { return isDeviceOnly(trace, event.Target) }) {
		excuse := checks.Excuse{UnifiedMemory: use.Target.Copy != nil, Names: spaceTests(use)}
		pass.ReportUnless(excuse, hostCopyFinding(trace, use, "device memory", ""))
	}
}

func isDeviceOnly(trace *flow.Trace, address *flow.Value) bool {
	if address.Copy != nil {
		return !trace.DeviceReaches(address.Object())
	}
	// Unified shared memory opens what OpenMP allocates on the device to the host as well.
	return address.Object().Space == runtimes.DeviceSpace && (trace.Model != flow.Unified || address.Object().Runtime != runtimes.OpenMP)
}
