package flow

import (
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// isLibraryCall reports whether some code is one call of a library that has a variant for devices, such as BLAS.
func (e *evaluator) isLibraryCall(body *ir.Block) bool {
	if body == nil || len(body.Stmts) != 1 {
		return false
	}
	statement, isEval := body.Stmts[0].(*ir.Eval)
	if !isEval {
		return false
	}
	call, isCall := statement.X.(*ir.Call)
	if !isCall || call.Receiver != nil {
		return false
	}
	row := e.rowOf(call, nil)
	return row != nil && row.Does == runtimes.Processes
}

// dispatch evaluates such a call under OpenMP's dispatch, which runs it on the device copies of its data.
func (e *evaluator) dispatch(site *Site) {
	e.launch(e.workOf(site), func() { e.block(site.Directive.Body) })
}
