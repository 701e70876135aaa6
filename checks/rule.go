package checks

import (
	"strings"

	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/link"
	"offlint/internal/runtimes/jobs"
)

// Group is a family of rules that users can select by one name.
type Group string

// The groups.
const (
	Memory    Group = "memory"
	Mapping   Group = "mapping"
	Sync      Group = "sync"
	Kernel    Group = "kernel"
	Directive Group = "directive"
	MPI       Group = "mpi"
	Device    Group = "device"
	Launch    Group = "launch"
	Meta      Group = "meta"
)

// Groups lists every group.
var Groups = []Group{Memory, Mapping, Sync, Kernel, Directive, MPI, Device, Launch, Meta}

// Rule is one kind of fault.
type Rule struct {
	Name  string
	Group Group
	Level Level // the highest that it reports
	// Page is its manual page in Markdown: a title, a one-sentence summary, then sections.
	Page string
	// Flow says that its findings join facts from several places, and so can rest on a guessed mix of macros.
	Flow bool

	// Trace checks what one routine does. It may be nil.
	Trace func(*Pass, *flow.Trace)
	// Pooled says that Trace does not depend on the order of events, and so can also
	// check the uses of a static or member pointer, gathered from all over the program.
	Pooled bool
	// Pinned says that Trace also checks each routine that uses such a pointer, if that turns out to hold pinned memory.
	Pinned bool
	// Unsent checks a static variable that the host writes and a kernel reads, and that nothing in the program sends to the device. It may be nil.
	Unsent func(*Pass, flow.StaticUse)
	// OffloadOnly says that Trace needs neither MPI's calls nor what host code has done to mapped data.
	OffloadOnly bool
	// Unit checks a file that holds offload or MPI code. It may be nil.
	Unit func(*Pass, *ir.Unit)
	// Job checks one run of a job script. It may be nil.
	Job func(*Pass, *jobs.Job)
	// Directives checks each routine that has any, whose names may be unbound, and then what is outside the routines of a file. It may be nil.
	Directives func(*Pass, *link.Bound)
}

// Summary returns the page's first paragraph on one line.
func (r *Rule) Summary() string {
	_, text, _ := strings.Cut(r.Page, "\n\n")
	paragraph, _, _ := strings.Cut(text, "\n\n")
	return strings.Join(strings.Fields(paragraph), " ")
}
