package link

import (
	"path/filepath"
	"slices"

	"offlint/internal/ir"
	"offlint/internal/lists"
)

// maxSteps is the number of folders, up or down, past which files are equally far.
const maxSteps = 32

// sameFolder is the distance of another file in it.
const sameFolder = 1

// distance orders files by how likely they are to be built together with f: f
// itself, then by the folders to climb, then by those to descend.
func (f *file) distance(to *file) int {
	if f == to {
		return 0
	}
	return f.folder.distance(to.folder)
}

func (f *folder) distance(to *folder) int {
	common := f.commonWith(to)
	return sameFolder + maxSteps*min(f.depth-common.depth, maxSteps-1) + min(to.depth-common.depth, maxSteps-1)
}

// folder is one of a program's tree of folders.
type folder struct {
	parent *folder
	path   string // ends in a separator, unless it is empty
	depth  int
	// holdsMain says that it, or a folder below it, has a main program.
	holdsMain bool
	// isKept says that it is its program's one folder with its path.
	isKept bool
}

// folderOf returns the folder of a path. One that the program lacks is made, and kept only while the program is being built.
func (p *Program) folderOf(path string, keep bool) *folder {
	path, _ = filepath.Split(path)
	found := p.folders[path]
	if found == nil {
		if found = (&folder{path: path, isKept: keep}); path != "" {
			found.parent = p.folderOf(path[:len(path)-1], keep)
			found.depth = found.parent.depth + 1
		}
		if keep {
			p.folders[path] = found
		}
	}
	return found
}

func (f *folder) commonWith(other *folder) *folder {
	for f != other && (f.isKept && other.isKept || f.path != other.path) {
		if f.depth > other.depth {
			f = f.parent
		} else {
			other = other.parent
		}
	}
	return f
}

// inAnotherProgram reports whether the folder that leads away from one file to another holds a main program.
func inAnotherProgram(from, to *file) bool {
	common, branch := from.folder.commonWith(to.folder), to.folder
	for branch.depth > common.depth+1 {
		branch = branch.parent
	}
	return branch.depth > common.depth && branch.holdsMain
}

// linksWith reports whether code in f can refer to what another file defines, without including it.
func (f *file) linksWith(to *file) bool {
	return f == to || to.primary && (!f.hasMain || !to.hasMain || f.unit.File == to.unit.File)
}

// HoldsMain reports whether a unit has a main program, and so is linked with no other file that has one.
func (p *Program) HoldsMain(unit *ir.Unit) bool { return p.file(unit).hasMain }

// least keeps the items of the lowest rank that it is offered.
type least[T comparable] struct {
	rank  int
	items []T
}

func (l *least[T]) offer(item T, rank int) {
	switch {
	case len(l.items) == 0 || rank < l.rank:
		l.rank, l.items = rank, append(l.items[:0], item)
	case rank == l.rank:
		l.items = append(l.items, item)
	}
}

// nearestModules returns the module that a name means in a file, or several if they tie.
func (p *Program) nearestModules(from *file, name string) []*ir.Scope {
	modules := p.modulesFor(from, name)
	if len(modules) == 1 && from.linksWith(p.fileOf[modules[0].Unit]) {
		return slices.Clip(modules)
	}
	var nearest least[*ir.Scope]
	for _, module := range modules {
		if to := p.fileOf[module.Unit]; from.linksWith(to) {
			nearest.offer(module, from.distance(to))
		}
	}
	if len(nearest.items) < 2 {
		return nearest.items
	}
	// A library's module is likelier than the copy that another program keeps.
	libraries := slices.DeleteFunc(slices.Clone(nearest.items), func(module *ir.Scope) bool {
		return inAnotherProgram(from, p.fileOf[module.Unit])
	})
	if len(libraries) == 0 {
		return nearest.items
	}
	return libraries
}

// aliasUnits returns the Fortran units in which a name is an alias.
func (p *Program) aliasUnits(from *file, key ir.NameKey) []*ir.Unit {
	var units []*ir.Unit
	for _, a := range p.aliases.all(key) {
		if to := p.files[a.file]; to.unit.Language == ir.Fortran && from.linksWith(to) {
			units = lists.AppendNew(units, to.unit)
		}
	}
	return units
}
