package flow

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/source"
)

// GapsIn lists what could not be read of a routine, whether or not it can be reached.
func GapsIn(routine *ir.Routine, body *ir.Block) []source.Gap {
	declarations := routine.Scope.Declarations()
	gaps := slices.Clone(declarations.Gaps)
	unread := func(directive *ir.Directive) {
		if directive.Unread != nil && directive.Flaw == ir.NoFlaw {
			gaps = append(gaps, *directive.Unread)
		}
	}
	for _, directive := range declarations.Directives {
		unread(directive)
	}
	if body.Plain {
		return gaps
	}
	ir.InspectStatements(body, routine.Unit().Language, func(node ir.Stmt) bool {
		switch node := node.(type) {
		case *ir.Unparsed:
			gaps = append(gaps, source.Gap{Span: node.Span, Reason: node.Reason})
		case *ir.Directive:
			unread(node)
		case *ir.Block:
			if node.Scope != nil && node.Scope.Kind == ir.BlockScope {
				gaps = append(gaps, node.Scope.Declarations().Gaps...)
			}
		}
		return true
	})
	return gaps
}
