package launch

import (
	_ "embed"
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/internal/ir"
	"offlint/internal/runtimes/jobs"
)

//go:embed resource_mismatch.md
var resourceMismatchPage string

// ResourceMismatch reports a launch that does not fit what its job asks of the scheduler.
var ResourceMismatch = &checks.Rule{
	Name: "launch-resource-mismatch", Group: checks.Launch, Level: checks.Warning, Page: resourceMismatchPage,
	Job: checkResourceMismatch,
}

func checkResourceMismatch(pass *checks.Pass, job *jobs.Job) {
	if job.Allocation.Scheduler == nil || job.Fragment {
		return
	}
	for _, launch := range job.Launches {
		// Under a condition, a launch may be the one for another size of job.
		if !launch.Conditional && !checkFits(pass, &job.Allocation, launch) && launch == job.Launches[0] && isOnlyLaunch(job, launch) {
			checkFills(pass, &job.Allocation, launch)
		}
	}
}

func requestOf(a *jobs.Allocation) []checks.Location {
	var locations []checks.Location
	for _, count := range []jobs.Count{a.Nodes, a.Ranks, a.PerNode} {
		locations = append(locations, checks.Location{Span: count.Word.Span, Label: "asked for here"})
	}
	return locations
}

// checkFits reports a launch that needs more than the job has, and says whether it did.
func checkFits(pass *checks.Pass, a *jobs.Allocation, launch *jobs.Launch) bool {
	ranks, slots, nodes := launch.Ranks(), slotsFor(a, launch), a.NodeCount()
	finding := &checks.Finding{Span: launch.Segments[0].Ranks.Word.Span, Related: requestOf(a)}
	switch {
	case nodes > 0 && launch.Nodes.N > nodes:
		finding.Message = fmt.Sprintf("the launch needs %d nodes, but the job asks for %d", launch.Nodes.N, nodes)
		finding.Span = launch.Nodes.Word.Span
	case slots > 0 && ranks > slots && !launch.Overcommits && !launch.Unread:
		finding.Message = fmt.Sprintf("the launch starts %d ranks, but the job has room for %d", ranks, slots)
	default:
		return false
	}
	finding.Help = "Ask for more, or take the count from the scheduler so that the two cannot differ."
	pass.Report(finding)
	return true
}

// slotsFor returns how many ranks of a launch the job can hold, or 0 if that is unknown.
func slotsFor(a *jobs.Allocation, launch *jobs.Launch) int {
	switch slots := a.Slots(); {
	case slots == 0:
		return a.NodeCount() * launch.PerNode.N
	case !a.CPUsPerRank.Given():
		return slots
	case launch.CPUsPerRank.Given() && launch.CPUsPerRank.N == 0:
		return 0
	case launch.CPUsPerRank.Given():
		return max(slots, slots*a.CPUsPerRank.N/launch.CPUsPerRank.N)
	case slots <= max(a.NodeCount(), 1):
		// A job that asks for one task a node, with many CPUs, leaves it to the launch to divide them.
		return slots * a.CPUsPerRank.N
	default:
		return slots
	}
}

// isOnlyLaunch reports whether nothing else in a job can use its other nodes. A loop may repeat the launch at the same size.
func isOnlyLaunch(job *jobs.Job, launch *jobs.Launch) bool {
	differs := func(other *jobs.Launch) bool {
		return other.Ranks() != launch.Ranks() || other.Nodes.N != launch.Nodes.N || other.PerNode.N != launch.PerNode.N
	}
	mayUseNodes := func(command *ir.Command) bool {
		return command.Span != launch.Span && (!command.Words[0].Known() || command.Background || jobs.HasScriptSuffix(command.Name()) ||
			slices.Contains([]string{"ssh", "pdsh", "pbsdsh", "blaunch", "parallel", "bash", "sh"}, command.Name()) ||
			slices.ContainsFunc(command.Words, func(word ir.Word) bool { return jobs.Launches(word.Base()) }))
	}
	// Each pass of a loop may name other nodes.
	moves := launch.Repeated && (launch.HostFile.Text != "" || launch.NamesHosts())
	return !moves && !launch.Background && !jobs.IsTool(launch.Segments[0].Program.Base()) &&
		!slices.ContainsFunc(job.Launches, differs) && !slices.ContainsFunc(job.Runs, mayUseNodes)
}

func checkFills(pass *checks.Pass, a *jobs.Allocation, launch *jobs.Launch) {
	ranks, nodes := launch.Ranks(), a.NodeCount()
	used, span := ranks, launch.Segments[0].Ranks.Word.Span
	perNode := launch.PerNode.N
	if !launch.PerNode.Given() && !launch.Spreads && !launch.Placed && !launch.Unread && !launch.NamesHosts() &&
		launch.HostFile.Text == "" && launch.Env.Lookup("I_MPI_PERHOST") == nil {
		perNode = a.PerNode.N
	}
	switch {
	case launch.Nodes.Given():
		used, span = launch.Nodes.N, launch.Nodes.Word.Span
	case ranks == 1 && !launch.Spreads:
		// One rank may spawn the others.
		return
	case a.CPUsPerNode.N > 0 && perNode > a.CPUsPerNode.N:
		// PBS packs several such small chunks into one node.
		return
	case perNode > 0:
		used = (ranks + perNode - 1) / perNode
	}
	if used > 0 && used < nodes {
		pass.Report(&checks.Finding{
			Message: fmt.Sprintf("the job asks for %d nodes, but its only launch uses %d", nodes, used),
			Span:    span, Related: requestOf(a),
			Help: "The others stay idle, and are charged for. Take the count from the scheduler, or ask for fewer nodes.",
		})
	}
}
