package launch

import (
	_ "embed"
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/internal/ir"
	"offlint/internal/runtimes/jobs"
)

//go:embed pin_count.md
var pinCountPage string

// PinCount reports a list of CPUs for progress threads that is not as long as a node needs.
var PinCount = &checks.Rule{
	Name: "launch-pin-count", Group: checks.Launch, Level: checks.Warning, Page: pinCountPage,
	Job: checkPinCount,
}

const (
	progressPin     = progress + "_PIN"
	progressThreads = progress + "_THREADS"
)

func checkPinCount(pass *checks.Pass, job *jobs.Job) {
	if job.Fragment || len(job.SettingsOf(progressPin)) == 0 && job.Starter == nil {
		return
	}
	for _, launch := range job.Launches {
		for _, segment := range launch.Segments {
			checkSegmentPins(pass, job, launch, segment)
		}
	}
}

func checkSegmentPins(pass *checks.Pass, job *jobs.Job, launch *jobs.Launch, segment *jobs.Segment) {
	pin, state := launch.Sees(segment, progressPin), launch.Sees(segment, progress)
	if pin == nil || pin.Setting == nil || piecesOf(pin.Setting) != nil || state == nil || jobs.IsOff(state.Value.Text) || launch.Unread {
		return
	}
	threads, ranks := jobs.Count{N: 1}, job.RanksOnNode(launch, segment)
	if given := launch.Sees(segment, progressThreads); given != nil {
		threads = jobs.Count{N: given.Value.Count(), Word: given.Value}
	} else if !launch.SeesAll(segment) || slices.ContainsFunc(job.SettingsOf(progressThreads), missesLaunch) {
		return
	}
	listed, needed := jobs.CountCPUs(pin.Value.Text), ranks.N*threads.N
	if listed == 0 || needed == 0 || listed == needed {
		return
	}
	pass.Report(&checks.Finding{
		Message: fmt.Sprintf("`%s` lists %s, but a node runs %s", progressPin, checks.Counted(listed, "CPU"), checks.Counted(needed, "progress thread")),
		Span:    pin.Setting.Value.Span,
		Related: []checks.Location{
			{Span: ranks.Word.Span, Label: checks.Counted(ranks.N, "rank") + " on a node"},
			{Span: threads.Word.Span, Label: checks.Counted(threads.N, "progress thread") + " for each rank"},
		},
		Help: "The list is read anew on each node: give one CPU for each progress thread of one node. Lists that differ by node need `:` segments with `-env`.",
	})
}

// missesLaunch reports whether a setting has a fault of its own that keeps it from the launch.
func missesLaunch(setting *ir.Setting) bool {
	return setting.Form == ir.Assigned || piecesOf(setting) != nil
}
