package analysis

import (
	"slices"

	"offlint/internal/ir"
)

// naming returns the routines that may name one of the variables.
func (g *graph) naming(variables []*ir.Variable) []*node { return g.where(g.mayName(variables)) }

func (g *graph) mayName(variables []*ir.Variable) func(*node) bool {
	own := map[*ir.Unit][]ir.NameKey{}
	var everywhere, globals []ir.NameKey
	for _, variable := range variables {
		scope, names := variable.Scope, []ir.NameKey{ir.KeyOf(variable.Name)}
		if scope.Record != nil {
			names = append(names, ir.KeyOf(scope.Record.Name)) // a braced list names no field
		}
		isLinked := variable.Storage == ir.Static && !variable.Attributes.Has(ir.Internal) && scope.Kind != ir.RoutineScope
		if scope.Unit.Language == ir.Fortran || isLinked && scope.Record != nil {
			everywhere = append(everywhere, names...)
		} else if own[scope.Unit] = append(own[scope.Unit], names...); isLinked {
			globals = append(globals, names...)
		}
	}
	globals = sortedSet(globals)
	visible := g.visibleNames(own, globals)
	return func(n *node) bool {
		mentions := n.routine.Body.Uses
		return !n.repeat && (slices.ContainsFunc(everywhere, mentions) || slices.ContainsFunc(visible[n.routine.Unit()], mentions))
	}
}

// visibleNames says which names each unit can use: its own, its headers', and the globals that it or an includer declares. Fortran can bind any global.
func (g *graph) visibleNames(own map[*ir.Unit][]ir.NameKey, globals []ir.NameKey) map[*ir.Unit][]ir.NameKey {
	isGlobal := func(name ir.NameKey) bool {
		_, found := slices.BinarySearch(globals, name)
		return found
	}
	visible := make(map[*ir.Unit][]ir.NameKey, len(g.units))
	var headersFirst []*ir.Unit
	var visit func(*ir.Unit) []ir.NameKey
	visit = func(unit *ir.Unit) []ir.NameKey {
		if unit.Language == ir.Fortran {
			visible[unit] = globals
		} else if _, known := visible[unit]; !known {
			names := appendWhere(slices.Clone(own[unit]), unit.Externs, isGlobal)
			for _, header := range unit.Includes {
				names = append(names, visit(header)...)
			}
			visible[unit], headersFirst = sortedSet(names), append(headersFirst, unit)
		}
		return visible[unit]
	}
	for _, unit := range g.units {
		visit(unit)
	}
	for _, unit := range slices.Backward(headersFirst) {
		if inherited := appendWhere(nil, visible[unit], isGlobal); inherited != nil {
			for _, header := range unit.Includes {
				visible[header] = sortedSet(slices.Concat(visible[header], inherited))
			}
		}
	}
	return visible
}

func appendWhere(names, more []ir.NameKey, matches func(ir.NameKey) bool) []ir.NameKey {
	for _, name := range more {
		if matches(name) {
			names = append(names, name)
		}
	}
	return names
}

func sortedSet(names []ir.NameKey) []ir.NameKey {
	slices.Sort(names)
	return slices.Compact(names)
}
