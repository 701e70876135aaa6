package link

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/lists"
)

// appendFortranCallees is AppendCallees for a Fortran routine.
func (p *Program) appendFortranCallees(callees []*ir.Routine, caller *ir.Routine) []*ir.Routine {
	from, start := p.file(caller.Unit()), len(callees)
	for _, key := range caller.Calls {
		if p.aliases.has(key) {
			callees = append(callees, p.aliasedFromFortran(from, key)...)
		} else {
			callees = p.appendReachableFromFortran(callees, from, key)
		}
	}
	return callees[:start+len(slices.DeleteFunc(callees[start:], func(callee *ir.Routine) bool { return hiddenInHost(callee, caller) }))]
}

// aliasedFromFortran returns what a generic name, a binding or a rename may reach. For most, all files get the same answer.
func (p *Program) aliasedFromFortran(from *file, key ir.NameKey) []*ir.Routine {
	known := &p.aliasedEverywhere
	if from.primary {
		known = &p.aliasedInPrimaries
	}
	if shared := known.get(key, func() []*ir.Routine { return p.aliasedInLibraries(key, from.primary) }); shared != nil {
		return shared
	}
	return from.aliased.get(key, func() (routines []*ir.Routine) {
		for _, key := range lists.Closure([]ir.NameKey{key}, func(key ir.NameKey) []ir.NameKey { return p.aliasesOf(from, key) }) {
			routines = p.appendReachableFromFortran(routines, from, key)
		}
		return routines
	})
}

// aliasedInLibraries returns nil unless a name leads only through modules that every file can use, to definitions that have no rivals.
// For primary files the alternates do not count, since those cannot refer to them.
func (p *Program) aliasedInLibraries(key ir.NameKey, forPrimary bool) (routines []*ir.Routine) {
	isLibrary := func(number int32) bool { return p.files[number].primary && !p.files[number].hasMain }
	isUnseen := func(number int32) bool { return forPrimary && !p.files[number].primary }
	everywhere := true
	keys := lists.Closure([]ir.NameKey{key}, func(key ir.NameKey) (next []ir.NameKey) {
		for _, a := range p.aliases.all(key) {
			if !isUnseen(a.file) {
				everywhere = everywhere && isLibrary(a.file) && len(p.files[a.file].unit.Modules) > 0
				next = append(next, a.reaches)
			}
		}
		return next
	})
	for _, key := range keys {
		definitions := p.routines.all(key)
		if len(definitions) <= maxTies {
			definitions = lists.Where(definitions, func(d definition) bool { return !isUnseen(d.file) })
		}
		for _, d := range definitions {
			r := d.routine
			if !everywhere || !isLibrary(d.file) || r.Scope.Parent.Kind != ir.ModuleScope && (len(definitions) > 1 || linkName(r) == "") {
				return nil
			}
			routines = append(routines, r)
		}
	}
	return routines
}

// appendReachableFromFortran spares the usual name, with one definition or none, the file's memory.
func (p *Program) appendReachableFromFortran(routines []*ir.Routine, from *file, key ir.NameKey) []*ir.Routine {
	switch definitions := p.routines.all(key); len(definitions) {
	case 0:
		return routines
	case 1:
		if r, to := definitions[0].routine, p.files[definitions[0].file]; from.linksWith(to) && (isContainedInSight(r, from, to) || linkName(r) != "") {
			return append(routines, r)
		}
		return routines
	}
	return append(routines, p.reachable(from, key)...)
}

// isContainedInSight reports whether a routine is a Fortran module's, or is contained in another of the same file.
func isContainedInSight(r *ir.Routine, from, in *file) bool {
	return isFortran(r.Scope) && r.Scope.Parent.Kind != ir.FileScope && (in == from || r.Scope.Parent.Kind == ir.ModuleScope)
}
