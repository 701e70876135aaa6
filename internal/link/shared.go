package link

import (
	"bytes"
	"cmp"
	"slices"

	"offlint/internal/ir"
)

// sharedQuery asks for the storage behind an extern declaration, a member of a
// common block or a bind(C) variable. The scan lists no Fortran variables, so those are searched for.
type sharedQuery struct {
	from     *ir.Unit
	variable *ir.Variable
}

func (p *Program) sharedVariable(q sharedQuery) *ir.Variable {
	p.sharedLock.Lock()
	v, known := p.shared[q]
	p.sharedLock.Unlock()
	if known {
		return v
	}
	if q.variable.Common != "" {
		v = p.commonMember(p.file(q.from), q.variable)
	} else {
		v = p.linkedVariable(p.file(q.from), q.variable)
	}
	p.sharedLock.Lock()
	defer p.sharedLock.Unlock()
	p.shared[q] = v
	return v
}

// linkedVariable prefers a definition in C to one in Fortran, from whichever side it is asked.
func (p *Program) linkedVariable(from *file, v *ir.Variable) *ir.Variable {
	name := cmp.Or(v.Label, v.Name)
	path := namespacePath(v.Scope)
	inCpp := func(unit *ir.Unit) *ir.Variable { return definedVariable(unit.Scope, path, name) }
	if from.unit.Language == ir.Cpp {
		for _, unit := range from.view().units {
			if defined := inCpp(unit); defined != nil {
				return defined
			}
		}
	}
	if defined := p.nearestInCpp(from, name, inCpp); defined != nil || v.Label != "" {
		return cmp.Or(defined, v)
	}
	inFortran := func(unit *ir.Unit) *ir.Variable { return labelledVariable(unit, name) }
	return cmp.Or(nearestVariable(from, p.fortranDefiners(name), inFortran), v)
}

// nearestVariable returns what the nearest of some files has.
func nearestVariable(from *file, files []*file, find func(*ir.Unit) *ir.Variable) *ir.Variable {
	for files = slices.DeleteFunc(files, func(f *file) bool { return !from.linksWith(f) }); len(files) > 0; {
		var nearest least[*file]
		for _, f := range files {
			nearest.offer(f, from.distance(f))
		}
		for _, f := range nearest.items {
			if v := find(f.unit); v != nil {
				return v
			}
		}
		files = slices.DeleteFunc(files, func(f *file) bool { return from.distance(f) == nearest.rank })
	}
	return nil
}

// nearestInCpp is nearestVariable for the C++ files that may define a name. Where they are many, those in the file's own folder come first.
func (p *Program) nearestInCpp(from *file, name string, find func(*ir.Unit) *ir.Variable) *ir.Variable {
	fileOf := func(number int32) *file { return p.files[number] }
	among := func(numbers []int32) *ir.Variable {
		files := make([]*file, len(numbers))
		for i, number := range numbers {
			files[i] = fileOf(number)
		}
		return nearestVariable(from, files, find)
	}
	all := p.statics().all(ir.KeyOf(name))
	if len(all) > maxTies {
		p.copiesLock.Lock()
		index := remember(&p.definerCopies, name, func() *copies[int32] { return new(copies[int32]) })
		p.copiesLock.Unlock()
		if v := among(index.near(from, all, fileOf)); v != nil {
			return v
		}
	}
	return among(all)
}

func (p *Program) indexStatics() *table[int32] {
	statics := new(table[int32])
	statics.reserve(len(p.files))
	for _, f := range p.files {
		for _, key := range f.unit.Statics {
			statics.add(key, f.number)
		}
	}
	statics.seal()
	return statics
}

// fortranDefiners lists the files with modules whose text holds a name.
func (p *Program) fortranDefiners(name string) []*file {
	p.mentionsLock.Lock()
	defer p.mentionsLock.Unlock()
	return slices.Clone(remember(&p.mentions, name, func() []*file {
		written, upper := []byte(name), bytes.ToUpper([]byte(name))
		return slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool {
			return len(f.unit.Modules) == 0 || !bytes.Contains(f.unit.File.Content, written) && !bytes.Contains(f.unit.File.Content, upper)
		})
	}))
}

func namespacePath(scope *ir.Scope) []string {
	var path []string
	for ; scope != nil; scope = scope.Parent {
		if scope.Kind == ir.NamespaceScope && scope.Name != "" {
			path = append(path, scope.Name)
		}
	}
	slices.Reverse(path)
	return path
}

func definedVariable(scope *ir.Scope, path []string, name string) *ir.Variable {
	symbols := scope.Declarations().Symbols
	if len(path) == 0 {
		for v := range each[*ir.Variable](symbols[name]) {
			if !v.Attributes.Has(ir.Extern | ir.Internal) {
				return v
			}
		}
		return nil
	}
	for inner := range each[*ir.Scope](symbols[path[0]]) {
		if v := definedVariable(inner, path[1:], name); v != nil {
			return v
		}
	}
	return nil
}

func labelledVariable(unit *ir.Unit, label string) *ir.Variable {
	for _, module := range unit.Modules {
		for _, v := range module.Declarations().Variables {
			if v.Label == label {
				return v
			}
		}
	}
	return nil
}

// commonMember returns the first declaration of a member. Files without a main
// program come first, so that a program and its library agree.
func (p *Program) commonMember(from *file, v *ir.Variable) *ir.Variable {
	return cmp.Or(p.commons()[commonKeyOf(v)], commonMemberIn(from.unit, v), v)
}

// commonKey is equal for the declarations of one member of a common block.
type commonKey struct {
	block, name string
	rank        int
}

func commonKeyOf(v *ir.Variable) commonKey { return commonKey{v.Common, v.Name, len(v.Type.Dims)} }

func (p *Program) indexCommons() map[commonKey]*ir.Variable {
	members := map[commonKey]*ir.Variable{}
	for _, f := range p.files {
		if !f.primary || f.hasMain {
			continue
		}
		for _, scope := range f.unit.Commons {
			for _, v := range scope.Declarations().Variables {
				if v.Common != "" && members[commonKeyOf(v)] == nil {
					members[commonKeyOf(v)] = v
				}
			}
		}
	}
	return members
}

func commonMemberIn(unit *ir.Unit, v *ir.Variable) *ir.Variable {
	for _, scope := range unit.Commons {
		other := first[*ir.Variable](scope.Declarations().Symbols[v.Name])
		if other != nil && commonKeyOf(other) == commonKeyOf(v) {
			return other
		}
	}
	return nil
}
