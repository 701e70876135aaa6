package sync

import (
	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/flow/state"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

func workName(work *flow.Event) string {
	switch {
	case work.Row != nil && work.IsKernel() && work.Row.Takes(runtimes.Source):
		return "`" + work.Row.ShortName() + "`"
	case work.IsKernel():
		return "a kernel"
	}
	return "a copy"
}

// doing says what pending work does to some data.
func doing(use *flow.Event) string {
	if use.Kind == flow.Write || use.Kind == flow.Unmap || use.Motion.Role == ir.UpdateHost {
		return "writing"
	}
	return "using"
}

// pendingPlaces shows where pending work starts, and where it uses the data.
func pendingPlaces(use *flow.Event) []checks.Location {
	start := checks.Location{Span: use.Work.Start(), Label: "this work is started, and not waited for"}
	return append([]checks.Location{start}, checks.Event(use, "it uses the data here")...)
}

// weighed lowers a finding on work that is waited for on some paths, or whose data goes out of sight.
func weighed(conflict state.Conflict, finding *checks.Finding) *checks.Finding {
	if conflict.Event.Kind == flow.Pass && conflict.Event.Work == nil {
		finding.Level = checks.Warning
	}
	if conflict.Unsure {
		finding.Level = checks.Warning
		finding.Related = append(finding.Related, checks.Location{Span: conflict.Third.Span, Label: "this waits, but not on every path"})
	}
	return finding
}
