package link

import (
	"slices"
	"sync"

	"offlint/internal/ir"
	"offlint/internal/lookup"
	"offlint/internal/source"
)

// sight is what a C++ unit can name: itself, its includes and, since a header
// often leans on what comes before it, what its nearest includer has read by then.
type sight struct {
	context []inclusion // all that it owes to the program
	units   []*ir.Unit
	has     map[*ir.Unit]bool
	files   map[*source.File]bool
	global  *namespace
}

// inclusion is one step from a header towards the file that is compiled.
type inclusion struct {
	includer *ir.Unit
	// shared: other files include the header too, so this one's own names are only a guess.
	shared bool
}

func (f *file) context() []inclusion {
	var context []inclusion
	for len(f.includers) > 0 && len(context) < maxDepth {
		nearest, shared := f.includers[0], false
		for _, other := range f.includers[1:] {
			if other.primary != nearest.primary {
				break
			}
			shared = shared || other.unit.File != nearest.unit.File
			if f.distance(other) < f.distance(nearest) {
				nearest = other
			}
		}
		context = append(context, inclusion{nearest.unit, shared})
		f = nearest
	}
	return context
}

func (f *file) view() *sight {
	f.sightOnce.Do(func() { f.sight = newSight(f.unit, f.context()) })
	return f.sight
}

func newSight(unit *ir.Unit, context []inclusion) *sight {
	s := &sight{context: context, has: map[*ir.Unit]bool{}, files: map[*source.File]bool{}, global: &namespace{}}
	s.addWithIncludes(unit)
	guessed := false
	for _, step := range context {
		for _, earlier := range step.includer.Includes {
			if earlier == unit {
				break
			}
			s.addWithIncludes(earlier)
		}
		if guessed = guessed || step.shared; guessed {
			s.global.importers = append(s.global.importers, step.includer.Scope)
		} else {
			s.add(step.includer)
		}
		unit = step.includer
	}
	return s
}

func (s *sight) add(unit *ir.Unit) bool {
	if s.has[unit] {
		return false
	}
	s.has[unit], s.files[unit.File] = true, true
	s.units = append(s.units, unit)
	s.global.scopes = append(s.global.scopes, unit.Scope)
	return true
}

func (s *sight) addWithIncludes(unit *ir.Unit) {
	if s.add(unit) {
		for _, header := range unit.Includes {
			s.addWithIncludes(header)
		}
	}
}

// namespace is all the openings of one namespace that are in a sight.
type namespace struct {
	parent    *namespace
	path      []string
	scopes    []*ir.Scope
	importers []*ir.Scope // only their using directives count

	load     sync.Once
	tables   []symbolTable
	imports  [][]string
	lock     sync.Mutex
	contents lookup.Table[string, content]
}

type symbolTable struct {
	ir.NameSieve
	symbols map[string][]ir.Symbol
}

// content is what one name stands for in a namespace.
type content struct {
	symbols []ir.Symbol
	inner   *namespace
}

// usingDirectives returns the paths that the namespace imports, each once.
func (n *namespace) usingDirectives() [][]string {
	n.load.Do(func() {
		for _, scope := range n.scopes {
			n.open(scope)
		}
		for _, scope := range n.importers {
			n.addImports(scope)
		}
	})
	return n.imports
}

func (n *namespace) open(scope *ir.Scope) {
	symbols := scope.Declarations().Symbols
	if len(symbols) > 0 {
		n.tables = append(n.tables, symbolTable{scope.Declarations().Sieve, symbols})
	}
	n.addImports(scope)
	for _, symbol := range symbols[""] {
		if unnamed, ok := symbol.(*ir.Scope); ok {
			n.open(unnamed)
		}
	}
}

func (n *namespace) addImports(scope *ir.Scope) {
	for _, imported := range scope.Declarations().Imports {
		if !slices.ContainsFunc(n.imports, func(path []string) bool { return slices.Equal(path, imported.Path) }) {
			n.imports = append(n.imports, imported.Path)
		}
	}
}

// own returns what the namespace itself declares under a name.
func (n *namespace) own(name string) content {
	n.usingDirectives()
	n.lock.Lock()
	defer n.lock.Unlock()
	key := ir.KeyOf(name)
	c, known := n.contents.Find(name, lookup.OfNumber(key))
	if known {
		return c
	}
	for i := range n.tables {
		if !n.tables[i].MayHave(key) {
			continue
		}
		for _, symbol := range n.tables[i].symbols[name] {
			switch s := symbol.(type) {
			case *ir.Scope:
				if c.inner == nil {
					c.inner = &namespace{parent: n, path: append(slices.Clip(n.path), name)}
				}
				c.inner.scopes = append(c.inner.scopes, s)
			case *ir.Routine:
				if len(s.Qualifier) == 0 {
					c.symbols = append(c.symbols, s)
				}
			default:
				c.symbols = append(c.symbols, s)
			}
		}
	}
	n.contents.Set(name, lookup.OfNumber(key), c)
	return c
}

// namespaceOf finds the namespace that a scope is, or is in.
func (s *sight) namespaceOf(scope *ir.Scope) *namespace {
	if scope == nil || scope.Kind == ir.FileScope {
		return s.global
	}
	outer := s.namespaceOf(scope.Parent)
	if scope.Kind == ir.NamespaceScope && scope.Name != "" {
		if inner := outer.own(scope.Name).inner; inner != nil {
			return inner
		}
	}
	return outer
}
