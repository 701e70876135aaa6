package mpi

import (
	_ "embed"
	"fmt"

	"offlint/checks"
	"offlint/internal/flow"
)

//go:embed derived_type_on_device.md
var derivedTypeOnDevicePage string

// DerivedTypeOnDevice finds datatypes with gaps that are applied to device memory.
var DerivedTypeOnDevice = &checks.Rule{
	Name: "mpi-derived-type-on-device", Group: checks.MPI, Level: checks.Note, Page: derivedTypeOnDevicePage, Flow: true, Trace: checkDeviceTypes,
}

func checkDeviceTypes(pass *checks.Pass, trace *flow.Trace) {
	for u := range usesIn(pass, trace) {
		for _, transfer := range u.Transfers() {
			if transfer.Type == nil || !transfer.Buffer.Address.Any((*flow.Value).IsDeviceAddress) {
				continue
			}
			trace.Alternatives(transfer.Type.Value, u.event.When, func(value *flow.Value, _ flow.Cond) {
				if described := u.describe(value); described.gaps {
					finding := u.finding(transfer.Type.Expr.Pos(),
						fmt.Sprintf("%s applies %s, a datatype with gaps, to the device memory of %s", u.title(), checks.Quote(transfer.Type.Expr.Pos()), nameOf(transfer.Buffer.Expr)),
						"Libraries often move such data one piece at a time. Pack it into a contiguous buffer with a kernel, and send that.",
						checks.Location{Span: described.builder.Site.Span, Label: "the datatype is built here"})
					pass.Report(finding)
				}
			})
		}
	}
}
