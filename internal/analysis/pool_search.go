package analysis

import (
	"cmp"
	"slices"

	"offlint/internal/ir"
)

// firstNamerBytes is how much C++ the search for assignments reads before it first looks at what it has found.
const firstNamerBytes = 32 << 10

// maxNamerBytes is how much further code is read for one pointer, in much C++. Nothing is concluded of one that more code names.
const maxNamerBytes = 128 << 10

// searched says which of the routines that name a pointer have been analysed.
type searched uint8

const (
	deviceNamers searched = iota + 1 // those with offload code of their own
	allNamers
)

// completePools analyses the routines that name the pointers of open pools, since each may assign one or use it.
// It goes in rounds of growing size: one assignment often shows that no more need be read for a pointer.
func (r *run) completePools() *pools {
	read := map[*ir.Variable]searched{}
	for budget := firstNamerBytes; ; budget *= 4 {
		all := r.gatherPools()
		var onHost, wanted []*ir.Variable
		for _, p := range all.inOrder {
			switch {
			case !r.isOpen(all, p):
			case !all.staysOnHost(p):
				wanted = append(wanted, slices.DeleteFunc(all.withSources(p), func(pointer *ir.Variable) bool { return read[pointer] == allNamers || r.isWidespread(pointer) })...)
			case read[p.pointer] < deviceNamers:
				onHost, read[p.pointer] = append(onHost, p.pointer), deviceNamers
			}
		}
		if len(onHost)+len(wanted) == 0 || r.ctx.Err() != nil {
			return all
		}
		next, complete := likeliest(r.unreadNamers(wanted), wanted, budget)
		for _, pointer := range wanted {
			if complete {
				read[pointer] = allNamers
			}
		}
		r.analyseAll(append(next, slices.DeleteFunc(r.unreadNamers(onHost), func(n *node) bool { return !n.usesDevice })...), nil)
	}
}

// isWidespread keeps its first answer for a pointer.
func (r *run) isWidespread(pointer *ir.Variable) bool {
	if _, known := r.widespread[pointer]; !known && r.graph.muchCpp {
		size := 0
		for _, n := range r.unreadNamers([]*ir.Variable{pointer}) {
			size += int(n.size())
		}
		r.widespread[pointer] = size > maxNamerBytes
	}
	return r.widespread[pointer]
}

func (r *run) unreadNamers(pointers []*ir.Variable) []*node {
	return slices.DeleteFunc(r.graph.naming(pointers), func(n *node) bool { return r.tasks[n.number] != nil })
}

// likeliest picks the Fortran namers, and as much C++ as a budget allows: first the short routines that name a pointer and not only its class.
func likeliest(namers []*node, pointers []*ir.Variable, budget int) (picked []*node, all bool) {
	names := make([]ir.NameKey, len(pointers))
	for i, pointer := range pointers {
		names[i] = ir.KeyOf(pointer.Name)
	}
	slices.Sort(names)
	var direct, indirect []*node
	slices.SortStableFunc(namers, func(a, b *node) int { return cmp.Compare(a.size(), b.size()) })
	for _, n := range namers {
		switch {
		case !n.isCpp():
			picked = append(picked, n)
		case n.mentionsAny(names):
			direct = append(direct, n)
		default:
			indirect = append(indirect, n)
		}
	}
	for _, n := range append(direct, indirect...) {
		if budget < 0 {
			return picked, false
		}
		picked, budget = append(picked, n), budget-int(n.size())
	}
	return picked, true
}
