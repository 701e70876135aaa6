package state

import (
	"offlint/internal/flow"
	"offlint/internal/ir"
)

// noteUse follows which values that kernels wrote are still of no use to anything.
func (t *tracker) noteUse(event *flow.Event, d *data) {
	d.dropped = nil
	if event.Kind == flow.Write {
		// A callee's loop may read them on its next pass.
		if t.again == nil && (event.Via == nil || event.Work == nil || !event.Work.Looped) {
			t.establish(&d.unused, event)
		}
		return
	}
	// A kernel that adds to its own last result, pass after pass, makes no use of it.
	if last := len(d.unused) - 1; t.again == nil || last < 0 || d.unused[last].event.Work != event.Work {
		t.repair(&d.unused, event.Target.Place, flow.Always)
	}
}

// checkDropped reports results that went with their device copy, though the code at use, or else the caller, is given the data.
func (t *tracker) checkDropped(d *data, use *flow.Event) {
	if d.dropped == nil || t.again != nil {
		return
	}
	for _, f := range d.unused {
		if use == nil || use != nil && overlaps(f.event.Target.Place, use.Target.Place) && t.bites(f, use) {
			t.conflict(Conflict{Kind: Dropped, Event: d.dropped, Cause: f.event, Third: use, Unsure: d.past != inSight})
			return
		}
	}
}

// checkResults looks at the arguments and static variables at the routine's end.
func (t *tracker) checkResults() {
	for _, event := range t.Events {
		if event.Kind != flow.Unmap || t.Routine.Traits.Has(ir.Main) {
			continue
		}
		if d := t.data[event.Object()]; d != nil && d.dropped == event && mayBeResult(d.object) {
			t.checkDropped(d, nil)
		}
	}
}

func mayBeResult(object *flow.Object) bool {
	holder := object.Holder()
	return object.IsFromOutside() && (holder == nil || holder.Var == nil || holder.Var.Intent != ir.In)
}
