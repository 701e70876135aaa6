package analysis

import (
	"cmp"
	"slices"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/lists"
	"offlint/internal/runtimes"
)

// pool is all that the analysed routines do with one static or member pointer.
// A library sets such a pointer in one entry point and uses it in another, with
// no caller in sight to join the two; but if every assignment to it gives the
// same kind of memory, that is what the uses get.
type pool struct {
	pointer *ir.Variable
	origins []flow.Origin
	setters []*node
	users   []*node
	// telling says that a use or an assignment involves the device or a host copy.
	telling bool
}

type pools struct {
	byPointer map[*ir.Variable]*pool
	inOrder   []*pool
}

func (p *pools) of(pointer *ir.Variable) *pool {
	if p.byPointer[pointer] == nil {
		p.byPointer[pointer] = &pool{pointer: pointer}
		p.inOrder = append(p.inOrder, p.byPointer[pointer])
	}
	return p.byPointer[pointer]
}

// openPointersOf lists the static and member pointers whose kind of memory matters to a routine that does not know it.
func openPointersOf(n *node, summary *flow.Summary) (pointers []*ir.Variable) {
	summary.OpenPointers(func(pointer *ir.Variable, use *flow.Event) {
		if use.Object().Space == runtimes.UnknownSpace && (use.TakesRawAddress() || use.Row != nil && n.isCpp()) {
			pointers = lists.AppendNew(pointers, pointer)
		}
	})
	return pointers
}

func (r *run) gatherPools() *pools {
	all := &pools{byPointer: map[*ir.Variable]*pool{}}
	for _, n := range r.graph.nodes {
		t := r.tasks[n.routine]
		if t == nil || t.result == nil {
			continue
		}
		for _, origin := range t.result.origins {
			p := all.of(origin.Pointer)
			p.origins, p.setters = append(p.origins, origin), append(p.setters, n)
			p.telling = p.telling || origin.Object != nil && origin.Object.Runtime != runtimes.Host && !origin.Pointer.Attributes.Has(ir.OnDevice|ir.Pinned|ir.Managed)
		}
		for _, pointer := range t.result.openPointers {
			p := all.of(pointer)
			p.telling, p.users = true, append(p.users, n)
		}
	}
	return all
}

// checkPools runs the rules on the uses of pointers whose assignments all agree.
func (r *run) checkPools() {
	all := r.gatherPools()
	// Every routine that names such a pointer may assign it, or use it.
	read := map[*ir.Variable]bool{}
	for {
		var names []*ir.Variable
		for _, p := range all.inOrder {
			if p.telling && r.mayBeWanted(p) && !r.isJudged(p) && !all.disagrees(p, map[*pool]bool{}) {
				names = all.appendSources(names, p, read)
			}
		}
		if len(names) == 0 || r.ctx.Err() != nil {
			break
		}
		r.analyseAll(r.namersOf(names), nil)
		all = r.gatherPools()
	}
	used := slices.DeleteFunc(slices.Clone(all.inOrder), func(p *pool) bool {
		return len(p.users) == 0 || !r.mayBeWanted(p) || r.isJudged(p) || all.disagrees(p, map[*pool]bool{})
	})
	inParallel(r.ctx, len(used), func(_ *worker, index int) {
		r.guard(used[index].users[0].routine.Unit().File, func() { r.checkPool(all, used[index]) })
	})
}

func (r *run) mayBeWanted(p *pool) bool {
	return slices.ContainsFunc(p.users, r.bearsOnFocus) || slices.ContainsFunc(p.setters, r.bearsOnFocus)
}

// disagrees reports whether the assignments that are known already differ, so that reading more is of no use.
func (p *pools) disagrees(from *pool, seen map[*pool]bool) bool {
	seen[from] = true
	var first *flow.Object
	return slices.ContainsFunc(from.origins, func(origin flow.Origin) bool {
		if origin.Object == nil {
			source := p.byPointer[origin.From]
			return origin.From == nil || source != nil && !seen[source] && p.disagrees(source, seen)
		}
		first = cmp.Or(first, origin.Object)
		return !agree(first, origin.Object)
	})
}

func agree(first, other *flow.Object) bool {
	return first == other || first.Space == other.Space && first.Runtime == other.Runtime && !other.Registered
}

// maxNamerBytes is how much further code is read for one pointer, in much C++. Nothing is concluded of one that more code names.
const maxNamerBytes = 128 << 10

func (r *run) namersOf(pointers []*ir.Variable) (namers []*node) {
	if !r.graph.muchCpp {
		return r.graph.naming(pointers)
	}
	for _, pointer := range pointers {
		own, size := r.graph.naming([]*ir.Variable{pointer}), int32(0)
		for _, n := range own {
			if r.resultOf(n) == nil {
				size += n.size()
			}
		}
		if size > maxNamerBytes {
			r.widespread[pointer] = true
		} else {
			namers = append(namers, own...)
		}
	}
	return namers
}

// isJudged reports whether, in much C++, an earlier configuration has seen all that this one has found of a pointer.
func (r *run) isJudged(p *pool) bool {
	isNew := func(n *node) bool { return !n.known }
	return r.graph.muchCpp && !slices.ContainsFunc(p.users, isNew) && !slices.ContainsFunc(p.setters, isNew)
}

// appendSources adds a pointer and those that it is copied from, unless they were added before.
func (p *pools) appendSources(names []*ir.Variable, from *pool, added map[*ir.Variable]bool) []*ir.Variable {
	if !added[from.pointer] {
		added[from.pointer] = true
		names = append(names, from.pointer)
	}
	for _, origin := range from.origins {
		if origin.From != nil && !added[origin.From] {
			names = p.appendSources(names, p.of(origin.From), added)
		}
	}
	return names
}

func (r *run) checkPool(all *pools, p *pool) {
	context := r.contextOf(p.users[0], func(*ir.Routine, bool) *flow.Summary { return nil })
	var target *flow.Object
	visited := map[*ir.Variable]bool{}
	var agrees func(*ir.Variable) bool
	agrees = func(pointer *ir.Variable) bool {
		if visited[pointer] || r.widespread[pointer] {
			return visited[pointer]
		}
		visited[pointer] = true
		origins := flow.InitialOrigins(pointer, p.users[0].routine, context)
		if known := all.byPointer[pointer]; known != nil {
			origins = append(origins, known.origins...)
		}
		for _, origin := range origins {
			switch {
			case origin.Object == nil:
				if origin.From == nil || !agrees(origin.From) {
					return false
				}
			case target == nil:
				target = origin.Object
			case !agree(target, origin.Object):
				return false
			}
		}
		return len(origins) > 0
	}
	if !agrees(p.pointer) || target == nil {
		return
	}
	var summaries []*flow.Summary
	for _, user := range p.users {
		summaries = append(summaries, r.tasks[user.routine].result.summary.Load())
	}
	trace := flow.Assume(summaries, p.pointer, target, context)
	for _, rule := range r.options.Rules {
		if rule.Pooled {
			pass := &checks.Pass{Rule: rule, Binder: context.Binder}
			rule.Trace(pass, trace)
			r.add(slices.Concat(p.users, p.setters), pass.Reports)
		}
	}
}
