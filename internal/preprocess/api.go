package preprocess

import (
	"offlint/internal/ir"
	"offlint/internal/source"
)

// Define fixes a macro, as -D and -U do.
type Define struct {
	Name      string // may end in a parameter list
	Value     string // "1" for a bare -DNAME
	Undefined bool
}

// DefineSet is a configuration that the user has spelled out.
type DefineSet struct {
	Name    string
	Defines []Define
}

// Options are fixed for a Preprocessor's life.
type Options struct {
	Defines     []Define    // a later one wins
	IncludeDirs []string    // absolute
	Sets        []DefineSet // if any, they replace the planned configurations and the alternates
}

// Source is a file of the project, with the language that its suffix suggests.
// Headers and include files belong here too. Read works out which of them are
// only parts of other files, such as a .h that Fortran includes, and gives those no Output.
type Source struct {
	File     *source.File
	Language ir.Language // Cpp or Fortran
}

// Files gives access to included files that are not among the sources.
type Files interface {
	// Paths lists the project's other files that an include may name by a suffix
	// of their path, in a stable order. It may list the sources too.
	Paths() []string
	// Open returns nil unless path is a regular file that can be read. It returns
	// the same pointer while the file is unchanged, and is never called concurrently.
	Open(path string) *source.File
}

// Configuration is the whole project under one set of macro values.
type Configuration struct {
	Name       string
	Model      ir.Marks  // MarkOpenACC or MarkOpenMPTarget: the one to take where a file has both
	Outputs    []*Output // by path; closed under Includes, so a header may come in several readings
	Alternates []*Output // further readings, for branches that no configuration takes; their Includes may be listed nowhere
	// WithoutOpenACC lists the Alternates that are read as a compiler without OpenACC would.
	WithoutOpenACC []*Output

	guessed   map[string]bool
	varied    map[*Output][]string // the macros that each of the Alternates changes
	decisions map[*source.File]decisions
}
