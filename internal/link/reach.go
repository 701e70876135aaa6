package link

import (
	"path/filepath"
	"slices"
	"strings"

	"offlint/internal/ir"
)

// reachable lists the definitions that a name may stand for in a file. Binding
// chooses among these, which is what makes AppendCallees cover it.
func (p *Program) reachable(from *file, key ir.NameKey) []*ir.Routine {
	if !p.routines.has(key) {
		return nil
	}
	return from.reachable.get(key, func() []*ir.Routine {
		if from.unit.Language == ir.Fortran {
			return p.reachableFromFortran(from, key)
		}
		return p.reachableFromCpp(from, key)
	})
}

func (p *Program) reachableFromFortran(from *file, key ir.NameKey) []*ir.Routine {
	var routines []*ir.Routine
	rivals := rivalry{from: from}
	for _, d := range p.routines.all(key) {
		r, to := d.routine, p.files[d.file]
		switch {
		case !from.linksWith(to):
		case isContainedInSight(r, from, to):
			routines = append(routines, r)
		case linkName(r) != "":
			rivals.enter(rivalGroup{name: linkName(r)}, r, to)
		}
	}
	return rivals.appendWinners(routines)
}

func (p *Program) reachableFromCpp(from *file, key ir.NameKey) []*ir.Routine {
	circle, definitions := p.circleOf(from), p.routines.all(key)
	var routines []*ir.Routine
	for _, d := range definitions {
		if circle.inSight.has(d.file) {
			routines = append(routines, d.routine)
		}
	}
	anyInSight := len(routines) > 0
	rivals := rivalry{from: from}
	for _, d := range definitions {
		related := circle.related.has(d.file)
		if d.linkage == fromNowhere || d.linkage == fromRelated && !related || circle.inSight.has(d.file) {
			continue
		}
		switch r, to := d.routine, p.files[d.file]; {
		case !from.linksWith(to):
		case to.unit.Language == ir.Fortran:
			if label := linkName(r); ir.KeyOf(label) == key {
				rivals.enter(rivalGroup{name: label}, r, to)
			}
		case related && from.view().hasHeaderOf(to.unit):
			routines = appendReading(routines, r)
		case related || !anyInSight || from.folder == to.folder:
			rivals.enter(rivalGroup{r.Name, ownerName(r), related}, r, to)
		}
	}
	return rivals.appendWinners(routines)
}

// circle is the files around a C++ file.
type circle struct {
	inSight fileSet
	related fileSet // they are, or they include, some reading of a file in sight
}

func (p *Program) circleOf(f *file) *circle {
	f.circleOnce.Do(func() {
		words := len(p.files)/64 + 1
		f.circle = circle{make(fileSet, words), make(fileSet, words)}
		for _, unit := range f.view().units {
			if seen := p.fileOf[unit]; seen != nil {
				f.circle.inSight.add(seen.number)
			}
			f.circle.relate(p.readings()[unit.File])
		}
	})
	return &f.circle
}

func (c *circle) relate(files []*file) {
	for _, f := range files {
		if !c.related.has(f.number) {
			c.related.add(f.number)
			c.relate(f.includers)
		}
	}
}

// hasHeaderOf reports whether a unit's own header is in sight, as solver.h is that of solver.cpp.
func (s *sight) hasHeaderOf(unit *ir.Unit) bool {
	own := stem(unit.File.Path)
	return slices.ContainsFunc(unit.Includes, func(header *ir.Unit) bool {
		return s.files[header.File] && stem(header.File.Path) == own
	})
}

func stem(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return name
}

// isMember is true of a qualified definition too, since the scan cannot tell a class from a namespace.
func isMember(r *ir.Routine) bool {
	return len(r.Qualifier) > 0 || r.Scope.Parent.Kind == ir.RecordScope
}

func ownerName(r *ir.Routine) string {
	if len(r.Qualifier) > 0 {
		return r.Qualifier[len(r.Qualifier)-1]
	}
	return r.Scope.Parent.Name
}

// appendReading adds a routine unless another reading of the same text is there.
func appendReading(routines []*ir.Routine, r *ir.Routine) []*ir.Routine {
	for _, other := range routines {
		if other.Span == r.Span && other.Unit() != r.Unit() {
			return routines
		}
	}
	return append(routines, r)
}

// rivalry keeps the nearest of the definitions that could not be linked into one program.
type rivalry struct {
	from    *file
	groups  []rivalGroup
	nearest map[rivalGroup]*least[*ir.Routine]
}

type rivalGroup struct {
	name, owner string
	related     bool
}

func (r *rivalry) enter(group rivalGroup, routine *ir.Routine, in *file) {
	if r.nearest == nil {
		r.nearest = map[rivalGroup]*least[*ir.Routine]{}
	}
	if r.nearest[group] == nil {
		r.nearest[group] = &least[*ir.Routine]{}
		r.groups = append(r.groups, group)
	}
	r.nearest[group].offer(routine, r.from.distance(in))
}

func (r *rivalry) appendWinners(routines []*ir.Routine) []*ir.Routine {
	for _, group := range r.groups {
		for _, winner := range r.nearest[group].items {
			routines = appendReading(routines, winner)
		}
	}
	return routines
}
