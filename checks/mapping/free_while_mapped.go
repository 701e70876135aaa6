package mapping

import (
	_ "embed"
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/flow/state"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

//go:embed free_while_mapped.md
var freeWhileMappedPage string

// FreeWhileMapped finds host memory that is freed while it still has a device copy.
var FreeWhileMapped = &checks.Rule{
	Name: "free-while-mapped", Group: checks.Mapping, Level: checks.Warning, Page: freeWhileMappedPage,
	Flow: true, Trace: checkFreeWhileMapped,
}

func checkFreeWhileMapped(pass *checks.Pass, trace *flow.Trace) {
	for _, conflict := range pass.Conflicts(state.FreedWhileMapped) {
		if event := conflict.Event; event.Kind == flow.Expire && event.Via == nil && event.Span.End == trace.Body.Span.End && trace.Routine.Traits.Has(ir.Main) {
			continue // the program ends
		}
		reportFreedWhileMapped(pass, trace, conflict.Event, conflict.Cause, "mapped here")
	}
	// A routine that leaves a static array mapped finds it so when it is called again.
	for index, mapped := range trace.Events {
		if mapped.Kind != flow.Map || !mapped.Motion.Maps() || mapped.Motion.Structured || mapped.Via != nil {
			continue
		}
		if variable := flow.VariableOf(flow.WithoutSubscripts(mapped.Expr)); variable != nil && variable.Storage == ir.Static && mapped.Object().Kind == flow.Allocation {
			if free := freeOfEarlier(trace, variable); free != nil && free.Via == nil && trace.Overlap(free.When, mapped.When) && !isUndone(mapped, trace.Events[index:]) {
				reportFreedWhileMapped(pass, trace, free, mapped, "an earlier call left it mapped here")
			}
		}
	}
}

func isUndone(mapped *flow.Event, later []*flow.Event) bool {
	return slices.ContainsFunc(later, func(event *flow.Event) bool {
		return event.Object() == mapped.Object() && (event.Kind == flow.Unmap && !event.Motion.Structured || event.Kind == flow.Free)
	})
}

// freeOfEarlier returns the free of what a variable held on entry, unless something may have unmapped that first.
func freeOfEarlier(trace *flow.Trace, variable *ir.Variable) *flow.Event {
	for _, event := range trace.Events {
		if object := event.Object(); object != nil && object.Holder() != nil && object.Holder().Var == variable {
			if event.Kind == flow.Free {
				return event
			} else if event.Kind == flow.Unmap {
				break
			}
		}
	}
	return nil
}

func reportFreedWhileMapped(pass *checks.Pass, trace *flow.Trace, free, mapped *flow.Event, label string) {
	name, what := checks.NameOf(mapped.Expr), "is freed"
	if free.Kind == flow.Expire {
		what = "goes out of scope"
		if via := mapped.Via; via != nil && via.Argument != nil {
			name = checks.NameOf(via.Argument)
		}
	}
	exit := "acc exit data delete"
	if mapped.Runtime == runtimes.OpenMP {
		exit = "omp target exit data map(delete:)"
	}
	pass.Report(&checks.Finding{
		Message: fmt.Sprintf("%s %s while it is still mapped, so the next data at its address is taken to be present", name, what),
		Span:    free.Span,
		Related: slices.Concat(checks.Event(mapped, label), checks.Calls(free.Via)),
		Repair:  func(survey checks.Survey) *fixes.Fix { return unmapBeforeFree(survey, trace, free, mapped) },
		Help:    fmt.Sprintf("Unmap it first, with `%s`.", exit),
	})
}
