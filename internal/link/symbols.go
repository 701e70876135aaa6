package link

import (
	"iter"
	"slices"

	"offlint/internal/ir"
)

// each yields the symbols of one kind.
func each[T ir.Symbol](symbols []ir.Symbol) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, symbol := range symbols {
			if s, ok := symbol.(T); ok && !yield(s) {
				return
			}
		}
	}
}

// first returns the first symbol of one kind, or nil.
func first[T ir.Symbol](symbols []ir.Symbol) (none T) {
	for _, symbol := range symbols {
		if s, ok := symbol.(T); ok {
			return s
		}
	}
	return none
}

func routinesIn(symbols []ir.Symbol) []*ir.Routine { return slices.Collect(each[*ir.Routine](symbols)) }

func params(r *ir.Routine) []*ir.Variable { return r.Scope.Declarations().Params }

// scopedName is a name as it is written in a scope.
type scopedName struct {
	scope *ir.Scope
	name  string
}
