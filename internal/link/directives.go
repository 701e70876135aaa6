package link

import (
	"offlint/internal/directive"
	"offlint/internal/ir"
)

// MayHoldDirectives goes by a routine's marks. Only Fortran has directives for CUDA.
func MayHoldDirectives(r *ir.Routine) bool {
	return r.Marks.Has(ir.MarkOpenACC|ir.MarkOpenMPTarget|ir.MarkOpenMPHost) || r.Marks.Has(ir.MarkCUDA) && isFortran(r.Scope)
}

// Placed is a directive and the scope in which its names are looked up. They may be unbound.
type Placed struct {
	*ir.Directive
	Scope *ir.Scope
}

// gatherDirectives lists those of a body that is not yet nested, and those among its declarations.
func (bound *Bound) gatherDirectives() {
	bound.addDeclared(bound.Routine.Scope)
	var gather func(*ir.Block, *ir.Scope)
	gather = func(block *ir.Block, scope *ir.Scope) {
		ir.InspectStatements(block, scope.Unit.Language, func(node ir.Stmt) bool {
			switch node := node.(type) {
			case *ir.Block:
				if node.Scope != nil && node.Scope != scope {
					bound.addDeclared(node.Scope)
					gather(node, node.Scope)
					return false
				}
			case *ir.Directive:
				bound.Directives = append(bound.Directives, Placed{node, scope})
				return false
			}
			return true
		})
	}
	gather(bound.Body, bound.Routine.Scope)
}

func (bound *Bound) addDeclared(scope *ir.Scope) {
	for _, d := range scope.Declarations().Directives {
		bound.Directives = append(bound.Directives, Placed{d, scope})
		bound.Faults = append(bound.Faults, directive.Check(d, scope.Unit.Language)...)
	}
}

// ReleaseStatements empties the bodies of the directives. A summary refers to those, and would keep most of the routine alive.
func (bound *Bound) ReleaseStatements() {
	for _, d := range bound.Directives {
		if d.Body != nil {
			d.Body.Stmts = nil
		}
	}
}

// Outside returns the directives of a unit that belong to no routine's body.
func Outside(unit *ir.Unit) *Bound {
	bound := &Bound{Unit: unit, Body: &ir.Block{}}
	seen := map[*ir.Scope]bool{}
	for _, scope := range unit.Directed {
		if !seen[scope] {
			seen[scope] = true
			bound.addDeclared(scope)
		}
	}
	return bound
}

// Omissions returns what this reading leaves out of the routine, or of the file where there is no routine.
func (bound *Bound) Omissions() (within directive.Omissions) {
	for _, hole := range bound.Unit.Text.Holes(bound.Unit.File) {
		if bound.Routine == nil || hole.File != bound.Routine.Extent.File || bound.Routine.Extent.Contains(hole) {
			within = append(within, hole)
		}
	}
	return within
}
