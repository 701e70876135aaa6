package link

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"offlint/internal/ir"
	"offlint/internal/lists"
	"offlint/internal/source"
)

// Declares reports whether a name means anything that the project declares, or that a use statement lists.
func (b *Binder) Declares(scope *ir.Scope, name string) bool {
	if isFortran(scope) {
		m := b.meaningOf(scope, name)
		return len(m.symbols) > 0 || m.remote != ""
	}
	return b.lookup(scope, nil, name).exists()
}

// IsImplicit reports whether Fortran's implicit typing would make a variable of an undeclared name.
func IsImplicit(scope *ir.Scope, name string) bool {
	return isFortran(scope) && implicitType(scope, name) != nil
}

// MaySupply reports whether something out of sight could declare a name for a scope: a
// module, a header or a base class that was not seen, or a branch that this reading leaves out.
func (b *Binder) MaySupply(scope *ir.Scope, name string) bool {
	if hasRuntimePrefix(name) {
		return true
	}
	if isFortran(scope) {
		return b.meaningOf(scope, name).open || slices.ContainsFunc(b.fortranScopes(scope), func(s *ir.Scope) bool {
			return s.Routine != nil && s.Routine.Name == "" || omits(s, name)
		})
	}
	if slices.Contains(libraryNames, name) || isHeader(scope.Unit) {
		return true
	}
	for s := scope; s != nil; s = s.Parent {
		if s.Declarations().Incomplete || b.hasUnseenMembers(s) || s.Routine != nil && omits(s, name) {
			return true
		}
	}
	return slices.ContainsFunc(withHeaders(scope.Unit), func(unit *ir.Unit) bool {
		return unit.MissingHeader || len(unit.Gaps) > 0 || unit.Scope.Declarations().Incomplete || omits(unit.Scope, name)
	})
}

// NamesNear lists the variables that a scope sees, apart from those in the blocks of a C++ body.
func (b *Binder) NamesNear(scope *ir.Scope) []string {
	var scopes []*ir.Scope
	if isFortran(scope) {
		scopes = b.fortranScopes(scope)
	} else {
		for s := scope; s != nil; s = s.Parent {
			scopes = append(scopes, s)
		}
		for _, record := range b.lineage(b.enclosingRecord(scope)) {
			scopes = append(scopes, record.Scope)
		}
		for _, unit := range withHeaders(scope.Unit) {
			scopes = append(scopes, unit.Scope)
		}
	}
	names := map[string]bool{}
	for _, s := range scopes {
		for name, symbols := range s.Declarations().Symbols {
			if first[*ir.Variable](symbols) != nil {
				names[name] = true
			}
		}
		for _, use := range s.Declarations().Imports {
			for _, rename := range use.Names {
				names[rename.Local] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// fortranScopes lists a scope, its hosts, and the modules that they use whole.
func (b *Binder) fortranScopes(scope *ir.Scope) []*ir.Scope {
	scopes := []*ir.Scope{scope}
	for i := 0; i < len(scopes); i++ {
		s := scopes[i]
		if host := b.host(s); host != nil {
			scopes = lists.AppendNew(scopes, host)
		}
		for _, use := range s.Declarations().Imports {
			if !use.Only {
				scopes = lists.AppendNew(scopes, b.modules(s.Unit, use.Path[0])...)
			}
		}
	}
	return scopes
}

func withHeaders(unit *ir.Unit) []*ir.Unit {
	units, seen := []*ir.Unit{unit}, map[*ir.Unit]bool{unit: true}
	for i := 0; i < len(units); i++ {
		for _, header := range units[i].Includes {
			if !seen[header] {
				units, seen[header] = append(units, header), true
			}
		}
	}
	return units
}

// isHeader holds for a file whose includers may declare things for it.
func isHeader(unit *ir.Unit) bool {
	return !slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".sycl"}, strings.ToLower(filepath.Ext(unit.File.Path)))
}

// hasUnseenMembers holds for a class, or a member defined outside one, whose class or one of its bases is not the project's.
func (b *Binder) hasUnseenMembers(scope *ir.Scope) bool {
	record := scope.Record
	if r := scope.Routine; r != nil && len(r.Qualifier) > 0 {
		owner := b.owner(r)
		if record = b.recordOf(owner); record == nil {
			return owner.inner == nil
		}
	}
	return slices.ContainsFunc(b.lineage(record), func(ancestor *ir.Record) bool {
		return ancestor.Scope.Declarations().Incomplete ||
			slices.ContainsFunc(ancestor.Bases, func(base *ir.Type) bool { return b.Resolve(base).Record == nil })
	})
}

var (
	libraryPrefixes = strings.Fields("_ acc_async_ acc_device_ omp_ ompx_ llvm_ kmp_ cuda hipStream MPI_")
	libraryNames    = strings.Fields(`stdin stdout stderr errno environ optarg optind cin cout cerr clog npos true false this
		threadIdx blockIdx blockDim gridDim warpSize`)
)

func hasRuntimePrefix(name string) bool {
	return slices.ContainsFunc(libraryPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// omits reports whether the text that a reading leaves out could bring a name into a scope. The text
// is not parsed: any code with the name counts, and so does a use or an include that may bring in anything.
func omits(scope *ir.Scope, name string) bool {
	unit := scope.Unit
	if unit.Text == nil {
		return true
	}
	extent := scope.Span
	if scope.Routine != nil {
		extent = scope.Routine.Extent
	}
	for _, hole := range unit.Text.Holes(unit.File) {
		isOwn := hole.File != extent.File || extent.Contains(hole) && !slices.ContainsFunc(unit.Routines, func(inner *ir.Routine) bool {
			return inner.Extent != extent && extent.Contains(inner.Extent) && inner.Extent.Contains(hole)
		})
		if mayBring(hole, name, unit.Language, isOwn) {
			return true
		}
	}
	return false
}

// mayBring looks only at macros where the hole is outside the scope.
func mayBring(hole source.Span, name string, language ir.Language, inScope bool) bool {
	text, comment := hole.Text(), "//"
	if language == ir.Fortran {
		text, comment = strings.ToLower(text), "!"
	}
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "!$ ")
		line, _, _ = strings.Cut(line, comment)
		words := strings.FieldsFunc(line, func(c rune) bool { return c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') })
		switch {
		case len(words) < 2 && !slices.Contains(words, name), words[0] == "pragma", line[0] == '*', strings.HasPrefix(line, "/*"):
		case words[0] == "define":
			if len(words) > 1 && words[1] == name {
				return true
			}
		case !inScope:
		case slices.Contains(words, name), words[0] == "include" && !strings.Contains(line, "<") && !strings.Contains(line, "mpif.h"),
			language == ir.Fortran && words[0] == "use" && !slices.Contains(words, "only") && !excludes(words[len(words)-1], name):
			return true
		}
	}
	return false
}

// excludes reports whether a module is well known not to have a name.
func excludes(module, name string) bool {
	prefixes, known := wellKnownModules[module]
	return known && !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
