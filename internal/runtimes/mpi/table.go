package mpi

import (
	_ "embed"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"offlint/internal/ir"
	"offlint/internal/lookup"
)

//go:embed procedures.txt
var table string

// rows yields each name of the table with the rest of its line.
func rows() iter.Seq2[string, string] {
	return func(yield func(name, rest string) bool) {
		for line := range strings.Lines(table) {
			names, rest, isRow := strings.Cut(line, " (")
			if !isRow || line[0] == '#' {
				continue
			}
			for name := range strings.SplitSeq(names, ",") {
				if !yield(name, rest) {
					return
				}
			}
		}
	}
}

// keys is all that a run without MPI needs of the table.
var keys = sync.OnceValue(makeKeys)

func makeKeys() *lookup.ByNumber[ir.NameKey, bool] {
	keys := new(lookup.ByNumber[ir.NameKey, bool])
	spelling := make([]byte, 0, 64)
	for name := range rows() {
		spelling = append(append(append(spelling[:0], "PMPI_"...), name...), "_c"...)
		for _, twin := range [...][]byte{spelling, spelling[:len(spelling)-len("_c")]} {
			keys.Set(ir.KeyOf(twin), true)
			keys.Set(ir.KeyOf(twin[1:]), true)
		}
	}
	return keys
}

// MayName reports whether a key may be that of a procedure.
func MayName(key ir.NameKey) bool { return keys().Get(key) }

var procedures = sync.OnceValue(func() map[string]*Procedure {
	byName := map[string]*Procedure{}
	for name, rest := range rows() {
		procedure := &Procedure{Name: "MPI_" + name}
		params, traits, _ := strings.Cut(rest, ")")
		for word := range strings.FieldsSeq(params) {
			procedure.Params = append(procedure.Params, parseParam(word))
		}
		for word := range strings.FieldsSeq(traits) {
			procedure.Traits |= 1 << indexOf(traitWords, word)
		}
		byName[strings.ToLower(name)] = procedure
	}
	return byName
})

func parseParam(word string) Param {
	var param Param
	word, changed := strings.CutPrefix(word, "<")
	word, param.Out = strings.CutPrefix(word, ">")
	param.In = changed || !param.Out
	word, param.COnly = strings.CutSuffix(word, "?")
	word, param.RootOnly = strings.CutSuffix(word, "!")
	word, param.PerRank = strings.CutSuffix(word, "*")
	word, param.Array = strings.CutSuffix(word, "[]")
	keyword, role, given := strings.Cut(word, ":")
	param.Keyword, param.Role = keyword, Role(max(0, slices.Index(roleWords, keyword)))
	if given {
		param.Role = Role(indexOf(roleWords, role))
	}
	return param
}

func indexOf(words []string, word string) int {
	index := slices.Index(words, word)
	if index < 0 {
		panic(fmt.Sprintf("unknown word %q in the table of MPI", word))
	}
	return index
}

// Find returns the procedure of a name in any case, or nil.
func Find(name string) *Procedure {
	if name != "" && name[0]|0x20 == 'p' {
		name = name[1:]
	}
	if !hasPrefix(name) {
		return nil
	}
	return procedures()[strings.TrimSuffix(strings.ToLower(name[len("MPI_"):]), "_c")]
}

func hasPrefix(name string) bool {
	return len(name) > len("MPI_") && name[3] == '_' && strings.EqualFold(name[:3], "MPI")
}

// Canonical spells a name that may be one of MPI's constants as C does, and leaves any other alone.
func Canonical(name string) string {
	if hasPrefix(name) {
		return strings.ToUpper(name)
	}
	return name
}

// MayBeConstant reports whether a canonical name may be one of MPI's constants.
func MayBeConstant(name string) bool { return hasPrefix(name) }
