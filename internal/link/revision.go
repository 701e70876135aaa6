package link

import (
	"slices"

	"offlint/internal/ir"
)

// Revises reports whether p is an earlier program with only the insides of routines and declarations edited.
// Its units and their routines then match the earlier ones by position, and
// for a routine whose unit is in both programs, AppendCallees gives the matching answer.
func (p *Program) Revises(earlier *Program) bool {
	matching := func(now, before []*ir.Unit) bool {
		return slices.EqualFunc(now, before, func(a, b *ir.Unit) bool { return p.fileOf[a].number == earlier.fileOf[b].number })
	}
	return matching(p.units, earlier.units) && matching(p.alternates, earlier.alternates) &&
		slices.EqualFunc(p.files, earlier.files, func(a, b *file) bool {
			return matching(a.unit.Includes, b.unit.Includes) && (a.unit == b.unit || sameOutline(a.unit, b.unit))
		})
}

// sameOutline compares all that AppendCallees reads of a unit on behalf of another.
func sameOutline(a, b *ir.Unit) bool {
	return a.File.Path == b.File.Path && a.Language == b.Language && len(a.Modules) == len(b.Modules) &&
		slices.Equal(a.Aliases, b.Aliases) && slices.Equal(a.Holdings, b.Holdings) && slices.Equal(a.Prototypes, b.Prototypes) &&
		slices.EqualFunc(a.Routines, b.Routines, sameHeading)
}

func sameHeading(a, b *ir.Routine) bool {
	return a.Name == b.Name && a.Label == b.Label && a.Traits == b.Traits && slices.Equal(a.Qualifier, b.Qualifier) &&
		a.Scope.Parent.Kind == b.Scope.Parent.Kind && a.Scope.Parent.Name == b.Scope.Parent.Name
}
