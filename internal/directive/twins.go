package directive

import (
	"slices"

	"offlint/internal/ir"
)

// Twins are directives of two families on the same code, of which a build takes
// one: that of the model, and OpenACC or cuf before host OpenMP.

// reads reports whether the model leaves a directive in.
func (n *nester) reads(d *ir.Directive, flags leafFlags) bool {
	switch d.Family {
	case ir.OpenACC:
		return n.model != ir.MarkOpenMPTarget
	case ir.OpenMP:
		return n.model != ir.MarkOpenACC || flags&offload == 0 && !d.Traits.Has(ir.Compute|ir.Teams|ir.Distribute)
	default:
		return true
	}
}

// excludesOpenMP reports whether no OpenMP is read in what an entry governs: it
// is device code of another family, or a target region that has been dropped.
func (e *entry) excludesOpenMP() bool {
	if e.directive.Family == ir.OpenMP {
		return e.dropped && e.directive.Traits.Has(ir.Compute)
	}
	return !e.dropped && e.directive.Traits.Has(ir.Compute|ir.SharedLoop|ir.Atomic)
}

// markTwins drops the twins among one block's directives, except for parallel regions: see descend.
func (n *nester) markTwins(entries []entry) {
	dropTwinKernels(entries)
	coveredUntil := -1
	for i := range entries {
		e := &entries[i]
		e.covered = n.noOpenMP || i <= coveredUntil
		if e.directive != nil && e.excludesOpenMP() {
			coveredUntil = max(coveredUntil, e.last)
		}
	}
	for i := range entries {
		e := &entries[i]
		if e.directive == nil || e.directive.Family != ir.OpenMP || e.dropped {
			continue
		}
		e.dropped = e.covered
		if e.governs == loopNest || e.directive.Traits.Has(ir.SharedLoop|ir.Atomic) {
			for j := i + 1; j <= e.last && !e.dropped; j++ {
				e.dropped = entries[j].covered && entries[j].isCode()
			}
			if e.dropped && !e.covered && e.flags&offload == 0 && e.directive.Traits.Has(ir.Threads) && n.model != ir.MarkOpenMPTarget {
				n.hostTwins = n.hostTwins || !n.inThreads && !isAmongThreads(entries, i)
			}
		}
	}
}

// isAmongThreads reports whether an entry lies in a parallel region of the same block.
func isAmongThreads(entries []entry, inner int) bool {
	return slices.ContainsFunc(entries[:inner], func(e entry) bool {
		return e.directive != nil && e.directive.Traits.Has(ir.Threads) && e.last > inner
	})
}

// dropTwinKernels drops a cuf kernel whose loop also lies in a compute region of another family.
func dropTwinKernels(entries []entry) {
	kernel, computeUntil := -1, -1
	for i := range entries {
		switch e := &entries[i]; {
		case e.isCode() && kernel >= 0:
			entries[kernel].dropped, kernel = i <= computeUntil, -1
		case e.directive == nil || e.dropped || !e.directive.Traits.Has(ir.Compute):
		case e.directive.Family == ir.CUF:
			kernel = i
		default:
			computeUntil = max(computeUntil, e.last)
		}
	}
}

// descend nests the inner blocks. A parallel region that shares out a twin loop,
// at any depth, is then dropped too: no build runs that loop on the device from its threads.
func (n *nester) descend(entries []entry) {
	noOpenMP, twinShare, inThreads := n.noOpenMP, n.twinShare, n.inThreads
	var around []*entry // the OpenMP regions that start threads, innermost last
	for i := range entries {
		e := &entries[i]
		for len(around) > 0 && around[len(around)-1].last < i {
			around = around[:len(around)-1]
		}
		n.noOpenMP, n.twinShare, n.inThreads = e.covered, false, inThreads || len(around) > 0
		switch d := e.directive; {
		case d == nil:
			n.onStmt(e.stmt)
		case d.Family != ir.OpenMP || d.IsEnd:
		case d.Traits.Has(ir.Threads | ir.Teams | ir.Compute):
			around = append(around, e)
		default:
			n.twinShare = e.dropped && d.Traits.Has(ir.SharedLoop)
		}
		switch {
		case !n.twinShare:
		case len(around) == 0:
			twinShare = true
		case !around[len(around)-1].directive.Traits.Has(ir.Compute):
			around[len(around)-1].dropped = true
		}
	}
	n.noOpenMP, n.twinShare, n.inThreads = noOpenMP, twinShare, inThreads
}

// dropHostThreads leaves of each parallel region on the host only its body.
func dropHostThreads(body *ir.Block) {
	ir.Inspect(body, func(node ir.Syntax) bool {
		block, isBlock := node.(*ir.Block)
		for i := 0; isBlock && i < len(block.Stmts); i++ {
			if d, found := block.Stmts[i].(*ir.Directive); found && d.Family == ir.OpenMP && d.Traits.Has(ir.Threads) && !d.Traits.Has(ir.Compute) && d.Body != nil {
				block.Stmts[i] = d.Body
			}
		}
		d, isDirective := node.(*ir.Directive)
		return !isDirective || !d.Traits.Has(ir.Compute)
	})
}
