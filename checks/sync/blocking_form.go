package sync

import (
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/internal/ir"
	"offlint/internal/link"
	"offlint/internal/lists"
	"offlint/internal/runtimes"
)

// checkBlockingForms finds a SYCL routine that has an asynchronous form beside it, and so is the one that
// callers take to wait, but that ends by throwing away the event of its work.
func checkBlockingForms(pass *checks.Pass, unit *ir.Unit) {
	twins := map[string][]*ir.Routine{}
	for _, routine := range unit.Routines {
		if blocking, is := runtimes.BlockingName(routine.Name); is && unit.Marks.Has(ir.MarkSYCL) {
			twins[blocking] = append(twins[blocking], routine)
		}
	}
	for _, routine := range unit.Routines {
		index := slices.IndexFunc(twins[routine.Name], func(twin *ir.Routine) bool { return areCounterparts(routine, twin) })
		if index < 0 {
			continue
		}
		if call := lastDroppedEvent(pass.Binder, routine); call != nil {
			twin := twins[routine.Name][index]
			pass.Report(&checks.Finding{
				Level:   checks.Warning,
				Message: fmt.Sprintf("`%s` is the blocking form of `%s`, but returns while this work may still be using its caller's data", routine.Name, twin.Name),
				Span:    call.Span,
				Related: []checks.Location{{Span: twin.Span, Label: "the form that does not wait"}},
				Help:    "Wait for that work first, with `.wait()` on its event.",
			})
		}
	}
}

// areCounterparts reports whether a routine with no result takes data, and as many arguments as another of its class or namespace.
func areCounterparts(routine, twin *ir.Routine) bool {
	if routine.Scope.Parent.Name != twin.Scope.Parent.Name || !slices.Equal(routine.Qualifier, twin.Qualifier) {
		return false
	}
	own := routine.Scope.Declarations()
	return (own.Result == nil || own.Result.Type.Kind == ir.Void) && len(own.Params) == len(twin.Scope.Declarations().Params) &&
		slices.ContainsFunc(own.Params, func(param *ir.Variable) bool { return param.Type.Kind == ir.Pointer })
}

// lastDroppedEvent returns the call that is a routine's last statement, if it gives a SYCL event; else nil.
func lastDroppedEvent(binder *link.Binder, routine *ir.Routine) *ir.Call {
	last, isEval := lists.Last(binder.Bind(routine).Body.Stmts).(*ir.Eval)
	if !isEval {
		return nil
	}
	call, isCall := last.X.(*ir.Call)
	if !isCall {
		return nil
	}
	if call.Receiver != nil && lists.Last(binder.TypeOf(call.Receiver).Path) == "queue" {
		row := runtimes.Builtin().Find(runtimes.Query{Name: call.External, Method: true, Class: "queue", Args: len(call.Args), SYCL: true})
		if row != nil && (row.Does == runtimes.Copies || row.Does == runtimes.Fills) {
			return call
		}
	}
	if result := binder.TypeOf(call); result.Record == nil && lists.Last(result.Path) == "event" {
		return call
	}
	return nil
}
