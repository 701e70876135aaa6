package analysis

import (
	"sync"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/link"
	"offlint/internal/lists"
)

// survey implements checks.Survey for the fixes of one routine's findings.
type survey struct {
	run    *run
	worker *worker
	binder *link.Binder
	bodies *boundBodies
	traces map[*ir.Routine]surveyed
}

type surveyed struct {
	trace   *flow.Trace
	origins []flow.Origin
}

// boundBodies is what the surveys of a run share.
type boundBodies struct {
	lock      sync.Mutex
	byRoutine map[*ir.Routine]func() *ir.Block
}

// repair returns the findings, each with its fix if it can make one.
// Those from one routine share its trace, which only one goroutine may use.
func (r *run) repair(reports []reported) []*checks.Finding {
	var findings []*checks.Finding
	var groups [][]int
	groupOf := map[*node]int{}
	for index, report := range reports {
		if findings = append(findings, report.Finding); report.Finding.Repair == nil {
			continue
		}
		from := lists.Last(report.from)
		if _, known := groupOf[from]; !known {
			groupOf[from], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[from]] = append(groups[groupOf[from]], index)
	}
	bodies := &boundBodies{byRoutine: map[*ir.Routine]func() *ir.Block{}}
	inParallel(r.ctx, len(groups), func(w *worker, group int) {
		s := &survey{run: r, worker: w, binder: r.program.NewBinder(), bodies: bodies, traces: map[*ir.Routine]surveyed{}}
		for _, index := range groups[group] {
			repaired := *findings[index]
			r.guard(repaired.Span.File, func() {
				r.stopIfCancelled()
				repaired.Fix = repaired.Repair(s)
			})
			findings[index] = &repaired
		}
	})
	return findings
}

func (s *survey) Binder() *link.Binder { return s.binder }

func (s *survey) Body(routine *ir.Routine) *ir.Block {
	s.bodies.lock.Lock()
	body := s.bodies.byRoutine[routine]
	if program := s.run.program; body == nil {
		body = sync.OnceValue(func() *ir.Block { return program.NewBinder().Bind(routine).Body })
		s.bodies.byRoutine[routine] = body
	}
	s.bodies.lock.Unlock()
	return body()
}

func (s *survey) Trace(routine *ir.Routine) (*flow.Trace, []flow.Origin) {
	known, found := s.traces[routine]
	if !found {
		n := s.run.graph.byName[routine]
		context := s.run.contextOf(n, func(callee *ir.Routine, tracked bool) *flow.Summary {
			return s.run.summaryFor(s.worker, n, callee, tracked)
		})
		context.Binder = s.binder
		trace, summary := flow.Analyze(routine, s.Body(routine), context)
		known = surveyed{trace, summary.Origins}
		s.traces[routine] = known
	}
	return known.trace, known.origins
}

func (s *survey) Callers(routine *ir.Routine) []*ir.Routine {
	return routinesOf(s.run.graph.byName[routine].callers)
}

func (s *survey) Naming(variable *ir.Variable) []*ir.Routine {
	return routinesOf(s.run.graph.naming([]*ir.Variable{variable}))
}

func (s *survey) Offloads(routine *ir.Routine) bool {
	n := s.run.graph.byName[routine]
	return n != nil && n.active
}

func routinesOf(nodes []*node) []*ir.Routine {
	var routines []*ir.Routine
	for _, n := range nodes {
		if !n.repeat {
			routines = append(routines, n.routine)
		}
	}
	return routines
}
