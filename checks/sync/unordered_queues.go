package sync

import (
	_ "embed"
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/flow/state"
	"offlint/internal/runtimes"
)

//go:embed unordered_queues.md
var unorderedQueuesPage string

// UnorderedQueues finds device work on the same data with nothing to order it.
var UnorderedQueues = &checks.Rule{
	Name: "unordered-queues", Group: checks.Sync, Level: checks.Error, Page: unorderedQueuesPage,
	Flow: true, Trace: checkUnorderedQueues,
}

func checkUnorderedQueues(pass *checks.Pass, trace *flow.Trace) {
	for _, conflict := range pass.Conflicts(state.Unordered) {
		use, pending := conflict.Event, conflict.Cause
		pass.ReportUnless(checks.Excuse{InOrder: conflict.IfOutOfOrder}, weighed(conflict, &checks.Finding{
			Message: fmt.Sprintf("%s uses %s, but nothing makes it wait for %s that is %s it%s",
				workName(use.Work), checks.NameOf(use.Expr), workName(pending.Work), doing(pending), checks.OnLaterPass(conflict)),
			Span:    use.Span,
			Related: slices.Concat([]checks.Location{{Span: use.Work.Start(), Label: "this work may start first"}}, pendingPlaces(pending), checks.Calls(use.Via)),
			Repair:  func(survey checks.Survey) *fixes.Fix { return newClash(survey, trace, conflict).order() },
			Help:    orderHelp(use.Work.Runtime),
		}))
	}
}

func orderHelp(runtime runtimes.Runtime) string {
	switch runtime {
	case runtimes.SYCL:
		return "The queue is out of order. Pass the earlier event as a dependency, or make the queue `in_order`."
	case runtimes.OpenACC:
		return "Put both on one queue, or add a `wait` clause for the earlier queue."
	case runtimes.OpenMP:
		return "Give both regions a `depend` clause on the data, or put `omp taskwait` between them."
	}
	return fmt.Sprintf("Put both on one stream, or order the streams with `%[1]sEventRecord` and `%[1]sStreamWaitEvent`.", runtime.Prefix())
}
