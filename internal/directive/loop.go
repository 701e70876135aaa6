package directive

import (
	"math"

	"offlint/internal/ir"
)

// unknownDepth is the depth of a nest that may be as deep as any clause asks.
const unknownDepth = math.MaxInt32

// checkLoop checks the statement that a loop directive governs.
func checkLoop(d *ir.Directive, stmt ir.Stmt) []Fault {
	depth := nestDepth(stmt)
	if depth == 0 {
		fault := faultIn(d, MissingLoop)
		fault.Governed = stmt.Pos()
		return []Fault{fault}
	}
	if loop, isLoop := stmt.(*ir.Loop); isLoop && isWhile(loop) && d.Clause(ir.Seq) == nil {
		fault := faultIn(d, UncountedLoop)
		fault.Governed = stmt.Pos()
		return []Fault{fault}
	}
	collapse := d.Clause(ir.Collapse)
	if d.Family == ir.CUF {
		collapse = d.Argument
	}
	if collapse == nil || len(collapse.Args) != 1 {
		return nil
	}
	if count, found := collapse.Args[0].(*ir.Literal); found && count.Int > int64(depth) {
		return []Fault{{Kind: CollapseTooDeep, Directive: d, Span: collapse.Span, Found: collapse.Name, Depth: depth, Governed: stmt.Pos()}}
	}
	return nil
}

// isWhile leaves out a C for with any part of a counter, and a loop whose head is a macro or was not read.
func isWhile(loop *ir.Loop) bool {
	switch loop.Cond.(type) {
	case *ir.Opaque, *ir.Call:
		return false
	}
	return loop.Kind == ir.DoWhile || loop.Kind == ir.While && loop.Init == nil && loop.Post == nil
}

// nestDepth counts the loops of the deepest nest, with whatever code between them.
func nestDepth(stmt ir.Stmt) (depth int) {
	switch s := stmt.(type) {
	case *ir.Loop:
		return min(unknownDepth-1, nestDepth(s.Body)) + 1
	case *ir.Block:
		for _, inner := range s.Stmts {
			depth = max(depth, nestDepth(inner))
		}
	case *ir.Directive:
		if name := constructOf(s); name.has(transforms) {
			return unknownDepth
		}
	case *ir.Unparsed:
		return unknownDepth
	case *ir.Eval:
		if isUnknownMacro(s) {
			return unknownDepth
		}
	}
	return depth
}

// isUnknownMacro recognises a C statement that lacks its semicolon, such as the head of a loop that a missing header defines.
func isUnknownMacro(stmt *ir.Eval) bool {
	switch x := stmt.X.(type) {
	case *ir.Call:
		return !x.Statement && !stmt.Span.Macro && x.Span == stmt.Span
	case *ir.Name:
		return true
	}
	return false
}
