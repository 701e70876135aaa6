package sync

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/flow/state"
	"offlint/internal/runtimes"
)

//go:embed missing_wait.md
var missingWaitPage string

// MissingWait finds data that the host touches while a kernel or copy may still be using it.
var MissingWait = &checks.Rule{
	Name: "missing-wait", Group: checks.Sync, Level: checks.Error, Page: missingWaitPage,
	Flow: true, Pinned: true, Trace: checkMissingWait, Unit: checkBlockingForms,
}

func checkMissingWait(pass *checks.Pass, trace *flow.Trace) {
	for _, conflict := range pass.Conflicts(state.NotWaitedFor) {
		use, pending := conflict.Event, conflict.Cause
		if pending.Work.Runtime == runtimes.MPI {
			continue
		}
		name := checks.NameOf(cmp.Or(use.Expr, pending.Expr))
		pass.ReportUnless(checks.Excuse{InOrder: conflict.IfOutOfOrder}, weighed(conflict, &checks.Finding{
			Message: fmt.Sprintf("%s while %s may still be %s it%s", hostAction(use, name), workName(pending.Work), doing(pending), checks.OnLaterPass(conflict)),
			Span:    use.Span,
			Related: slices.Concat(pendingPlaces(pending), checks.Calls(use.Via)),
			Repair:  func(survey checks.Survey) *fixes.Fix { return newClash(survey, trace, conflict).waitOnHost() },
			Help:    fmt.Sprintf("Wait for that work first, with %s.", waitFor(pending.Work)),
		}))
	}
}

func hostAction(use *flow.Event, name string) string {
	switch use.Kind {
	case flow.Free:
		return name + " is freed"
	case flow.Expire:
		return name + " goes out of scope"
	case flow.Pass:
		return name + " is given to a routine that is out of sight"
	case flow.Unmap:
		return name + " is unmapped"
	case flow.Map:
		return name + " is copied"
	}
	return fmt.Sprintf("%s %s %s", checks.Reader(use), checks.Verb(use), name)
}

func waitFor(work *flow.Event) string {
	switch work.Runtime {
	case runtimes.SYCL:
		return "`.wait()` on its event or its queue"
	case runtimes.OpenACC:
		return "`acc wait` on its queue"
	case runtimes.OpenMP:
		return "`omp taskwait`"
	}
	return fmt.Sprintf("`%[1]sStreamSynchronize` or `%[1]sDeviceSynchronize`", work.Runtime.Prefix())
}
