package memory

import (
	_ "embed"
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/runtimes"
)

//go:embed shared_never_on_host.md
var sharedNeverOnHostPage string

// SharedNeverOnHost finds shared memory that only the device touches.
var SharedNeverOnHost = &checks.Rule{
	Name: "shared-never-on-host", Group: checks.Memory, Level: checks.Note, Page: sharedNeverOnHostPage,
	Flow: true, Trace: checkSharedNeverOnHost,
}

func checkSharedNeverOnHost(pass *checks.Pass, trace *flow.Trace) {
	for _, uses := range usesByObject(trace, func(event *flow.Event) bool { return isPrivateShared(event.Object()) }) {
		kernel := slices.IndexFunc(uses, (*flow.Event).InKernel)
		if kernel < 0 || !staysOnDevice(trace, uses[0].Object()) {
			continue
		}
		object := uses[0].Object()
		pass.Report(&checks.Finding{
			Message: fmt.Sprintf("%s is shared memory, but host code never touches it", checks.NameOf(uses[kernel].Expr)),
			Span:    object.Site.Span,
			Related: slices.Concat(checks.Calls(object.Via), checks.Event(uses[kernel], "only the device uses it, as here")),
			Help:    "Device memory does the same job without the cost of migration.",
			Repair:  func(survey checks.Survey) *fixes.Fix { return fixSharedNeverOnHost(survey, object) },
		})
	}
}

// isPrivateShared reports whether an object is shared memory that only the traced routine and its callees can reach.
func isPrivateShared(object *flow.Object) bool {
	return object.Space == runtimes.SharedSpace && object.Kind == flow.Allocation && object.Site != nil && object.Site.Row != nil && isPrivate(object)
}

func isPrivate(object *flow.Object) bool {
	return !object.Escapes && !object.Lost && !object.Container && !object.Rebound
}

func staysOnDevice(trace *flow.Trace, object *flow.Object) bool {
	return !hasHiddenCode(trace) && !slices.ContainsFunc(trace.Events, func(use *flow.Event) bool { return use.Object() == object && mayBeOnHost(use) })
}

func mayBeOnHost(use *flow.Event) bool {
	switch use.Kind {
	case flow.Allocate, flow.Free, flow.Move:
		return use.Partly
	case flow.Read, flow.Write:
		return use.Work == nil || use.Work.Runtime == runtimes.MPI || use.Partly
	}
	return !use.InKernel() || use.ByName
}

// hasHiddenCode reports whether a lambda may have run that was not followed.
func hasHiddenCode(trace *flow.Trace) bool {
	return len(trace.Gaps) > 0 || trace.Unfollowed
}
