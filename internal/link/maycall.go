package link

import (
	"slices"

	"offlint/internal/ir"
	"offlint/internal/lists"
)

// AppendCallees adds, from the scan alone, every definition that binding the routine can refer to. Some may come twice.
func (p *Program) AppendCallees(callees []*ir.Routine, r *ir.Routine) []*ir.Routine {
	if isFortran(r.Scope) {
		return p.appendFortranCallees(callees, r)
	}
	from := p.file(r.Unit())
	add := func(routines []*ir.Routine) { callees = append(callees, routines...) }
	class := ir.KeyOf(ownerName(r))
	named := r.Calls
	if r.Traits.Has(ir.Constructor | ir.Destructor) {
		named = slices.Concat(named, p.holdingsOf(from, class))
	}
	for _, key := range lists.Closure(named, func(key ir.NameKey) []ir.NameKey { return p.aliasesOf(from, key) }) {
		add(p.reachable(from, key))
	}
	add(p.operators(from, ir.Globals))
	add(p.operators(from, class))
	for _, key := range r.Calls {
		add(p.operators(from, key))
	}
	return callees
}

// operators returns the operator() and operator[] of every object that a name leads to.
func (p *Program) operators(from *file, name ir.NameKey) []*ir.Routine {
	leads := p.leadsToOperator()
	if !leads[name] {
		return nil
	}
	return from.operators.get(name, func() (operators []*ir.Routine) {
		next := func(key ir.NameKey) []ir.NameKey {
			return slices.DeleteFunc(slices.Concat(p.aliasesOf(from, key), p.holdingsOf(from, key)), func(key ir.NameKey) bool { return !leads[key] })
		}
		for _, class := range lists.Closure([]ir.NameKey{name}, next) {
			operators = append(operators, p.reachable(from, operatorsKey(class))...)
		}
		return operators
	})
}

func (p *Program) findOperatorLeads() map[ir.NameKey]bool {
	sources, seen := map[ir.NameKey][]ir.NameKey{}, map[ir.Alias]bool{}
	for _, f := range p.files {
		for _, steps := range [...][]ir.Alias{f.unit.Aliases, f.unit.Holdings} {
			for _, step := range steps {
				if f.unit.Language == ir.Cpp && !seen[step] {
					seen[step], sources[step.Reaches] = true, append(sources[step.Reaches], step.Called)
				}
			}
		}
	}
	leads := map[ir.NameKey]bool{}
	for _, key := range lists.Closure(p.operatorClasses, func(key ir.NameKey) []ir.NameKey { return sources[key] }) {
		leads[key] = true
	}
	return leads
}

func (p *Program) aliasesOf(from *file, key ir.NameKey) []ir.NameKey {
	return p.heeded(from, &p.aliases, &from.aliases, key)
}

func (p *Program) holdingsOf(from *file, key ir.NameKey) []ir.NameKey {
	return p.heeded(from, &p.holdings, &from.holdings, key)
}

func (p *Program) heeded(from *file, aliases *table[alias], known *memo[[]ir.NameKey], key ir.NameKey) []ir.NameKey {
	if !aliases.has(key) {
		return nil
	}
	return known.get(key, func() (keys []ir.NameKey) {
		for _, a := range aliases.all(key) {
			if p.heeds(from, a.file) {
				keys = append(keys, a.reaches)
			}
		}
		slices.Sort(keys)
		return slices.Compact(keys)
	})
}

// heeds reports whether another file's aliases can apply in a file. Fortran's travel
// through modules, and the scan does not say who uses those.
func (p *Program) heeds(from *file, number int32) bool {
	if from.unit.Language != ir.Fortran {
		return p.circleOf(from).inSight.has(number)
	}
	other := p.files[number]
	return from == other || len(other.unit.Modules) > 0 && from.linksWith(other)
}

// hiddenInHost reports whether callee is an internal procedure that caller cannot see.
func hiddenInHost(callee, caller *ir.Routine) bool {
	host := callee.Scope.Parent
	return isFortran(host) && host.Kind == ir.RoutineScope && host != caller.Scope && host != caller.Scope.Parent
}
