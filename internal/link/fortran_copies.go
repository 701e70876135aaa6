package link

import (
	"slices"
	"sync"

	"offlint/internal/ir"
)

// copies sorts the definitions of a name in a tree of many programs, so that a file need not go through all the others' for its own.
type copies[T comparable] struct {
	once     sync.Once
	byFolder map[*folder][]T
}

// near returns those in a file's own folder if it can use one of them, since no others are as near. Otherwise it returns all.
func (c *copies[T]) near(from *file, all []T, fileOf func(T) *file) []T {
	c.once.Do(func() {
		c.byFolder = map[*folder][]T{}
		for _, item := range all {
			folder := fileOf(item).folder
			c.byFolder[folder] = append(c.byFolder[folder], item)
		}
	})
	if own := c.byFolder[from.folder]; slices.ContainsFunc(own, func(item T) bool { return from.linksWith(fileOf(item)) }) {
		return own
	}
	return all
}

// namesakes are the definitions under one key, in groups that have one name in modules of one name.
type namesakes struct {
	few     []definition
	crowds  [][]definition
	indexes []copies[definition]
}

// definitionsFor leaves out the procedures of other programs that repeat, by the dozen, one of the file's own folder.
func (p *Program) definitionsFor(from *file, all []definition) []definition {
	if len(all) <= maxTies {
		return all
	}
	p.copiesLock.Lock()
	n := remember(&p.namesakes, &all[0], func() *namesakes { return groupNamesakes(all) })
	p.copiesLock.Unlock()
	near := slices.Clip(n.few)
	for i, crowd := range n.crowds {
		near = append(near, n.indexes[i].near(from, crowd, func(d definition) *file { return p.files[d.file] })...)
	}
	return near
}

func groupNamesakes(all []definition) *namesakes {
	n, groups := new(namesakes), map[uint64][]definition{}
	for _, d := range all {
		groups[d.qualified] = append(groups[d.qualified], d)
	}
	for _, d := range all {
		if group := groups[d.qualified]; len(group) <= maxTies {
			n.few = append(n.few, d)
		} else if group[0] == d {
			n.crowds = append(n.crowds, group)
		}
	}
	n.indexes = make([]copies[definition], len(n.crowds))
	return n
}

// modulesFor is definitionsFor for modules.
func (p *Program) modulesFor(from *file, name string) []*ir.Scope {
	all := p.modules[name]
	if len(all) <= maxTies {
		return all
	}
	p.copiesLock.Lock()
	index := remember(&p.moduleCopies, name, func() *copies[*ir.Scope] { return new(copies[*ir.Scope]) })
	p.copiesLock.Unlock()
	return index.near(from, all, func(module *ir.Scope) *file { return p.fileOf[module.Unit] })
}
