package sync

import (
	"fmt"
	"slices"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/link"
	"offlint/internal/lists"
	"offlint/internal/runtimes"
)

// promise is the reason why callers take a routine to wait.
type promise struct {
	claim string
	shown checks.Location
}

// checkBlockingForms finds a SYCL routine that ends by throwing away the event of its work, although
// it has an asynchronous form beside it, or has been told by an argument not to be asynchronous.
func checkBlockingForms(pass *checks.Pass, unit *ir.Unit) {
	if !unit.Marks.Has(ir.MarkSYCL) {
		return
	}
	twins := map[string][]*ir.Routine{}
	for _, routine := range unit.Routines {
		if blocking, is := runtimes.BlockingName(routine.Name); is {
			twins[blocking] = append(twins[blocking], routine)
		}
	}
	for _, routine := range unit.Routines {
		var promised *promise
		if index := slices.IndexFunc(twins[routine.Name], func(twin *ir.Routine) bool { return areCounterparts(routine, twin) }); index >= 0 {
			twin := twins[routine.Name][index]
			promised = &promise{
				fmt.Sprintf("`%s` is the blocking form of `%s`", routine.Name, twin.Name),
				checks.Location{Span: twin.Span, Label: "the form that does not wait"},
			}
		}
		if promised != nil || routine.Body.Mentions(ir.KeyOf(runtimes.AsyncFlag)) {
			checkEnding(pass, pass.Binder.Bind(routine).Body, promised)
		}
	}
}

// checkEnding looks at each statement that can be the last of a routine.
func checkEnding(pass *checks.Pass, block *ir.Block, promised *promise) {
	if block == nil {
		return
	}
	switch last := lists.Last(block.Stmts).(type) {
	case *ir.Block:
		checkEnding(pass, last, promised)
	case *ir.If:
		if flag := flow.VariableOf(last.Cond); flag != nil && flag.Storage == ir.Param && flag.Name == runtimes.AsyncFlag {
			promised = &promise{"`" + flag.Name + "` is false here", checks.Location{Span: last.Cond.Pos(), Label: "the caller chooses whether to wait"}}
		} else {
			checkEnding(pass, last.Then, promised)
		}
		checkEnding(pass, last.Else, promised)
	case *ir.Eval:
		if call, isCall := last.X.(*ir.Call); isCall && promised != nil && givesEvent(pass.Binder, call) {
			pass.Report(&checks.Finding{
				Level:   checks.Warning,
				Message: promised.claim + ", but the routine returns while this work may still be using its caller's data",
				Span:    call.Span,
				Related: []checks.Location{promised.shown},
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

// givesEvent reports whether a call is a queue's copy or fill, or is declared to return a SYCL event.
func givesEvent(binder *link.Binder, call *ir.Call) bool {
	if call.Receiver != nil && lists.Last(binder.TypeOf(call.Receiver).Path) == "queue" {
		row := runtimes.Builtin().Find(runtimes.Query{Name: call.External, Method: true, Class: "queue", Args: len(call.Args), SYCL: true})
		return row != nil && (row.Does == runtimes.Copies || row.Does == runtimes.Fills)
	}
	result := binder.TypeOf(call)
	return result.Record == nil && lists.Last(result.Path) == "event"
}
