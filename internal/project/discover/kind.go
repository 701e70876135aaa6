// Package discover finds a project's root and its source files.
package discover

import (
	"bytes"
	"maps"
	"path/filepath"
	"regexp"
	"strings"

	"offlint/internal/ir"
	"offlint/internal/runtimes/jobs"
)

// Kind is what a file's suffix says about it.
type Kind uint8

// The kinds.
const (
	NotSource Kind = iota
	Cpp
	Fortran // in a form that is still to be found out
	FreeFortran
	FixedFortran
	Header   // of either language
	Template // of Fortran, which another program expands
	Script   // for a shell
)

// Form returns the Fortran source form that the kind settles, if it does.
func (k Kind) Form() ir.Form {
	return map[Kind]ir.Form{FreeFortran: ir.FreeForm, FixedFortran: ir.FixedForm}[k]
}

// Suffixes maps suffixes, with their dot and in lower case, to kinds.
type Suffixes map[string]Kind

var defaultSuffixes = func() Suffixes {
	suffixes := Suffixes{}
	for kind, list := range map[Kind]string{
		Fortran:  ".f .for .ftn .f77 .f90 .f95 .f03 .f08 .f18 .fpp .cuf .fh .fi .h90",
		Cpp:      ".c .cc .cpp .cxx .c++ .cu .hip .sycl .hh .hpp .hxx .cuh .inl .ipp .tpp .txx .tcc",
		Header:   ".h .inc",
		Template: ".fypp",
		Script:   jobs.ScriptSuffixes,
	} {
		for suffix := range strings.FieldsSeq(list) {
			suffixes[suffix] = kind
		}
	}
	return suffixes
}()

// DefaultSuffixes returns a copy of the built-in table.
func DefaultSuffixes() Suffixes { return maps.Clone(defaultSuffixes) }

// KindOf looks up a file's suffix, in either case.
func (s Suffixes) KindOf(path string) Kind { return s[strings.ToLower(filepath.Ext(path))] }

// sampleSize is how much of a header is looked at to tell its language.
const sampleSize = 8 << 10

var fortranLine = regexp.MustCompile(`(?i)^(!|c\$|(end|call|use|do|real|integer|logical|character|complex|double +precision|` +
	`common|parameter|implicit|interface|subroutine|function|module|type|external|data|allocate)\b)`)

// LanguageOf returns the language of a file of some kind, going by the content of a Header.
func LanguageOf(kind Kind, content []byte) ir.Language {
	if kind == Cpp || kind == Header && !looksLikeFortran(content) {
		return ir.Cpp
	}
	return ir.Fortran
}

func looksLikeFortran(content []byte) bool {
	const decisive = 8
	lead, inComment := 0, false
	for line := range bytes.Lines(content[:min(len(content), sampleSize)]) {
		line = bytes.TrimSpace(line)
		switch opens := bytes.HasPrefix(line, []byte("/*")); {
		case inComment || opens:
			inComment = !bytes.Contains(line, []byte("*/"))
		case len(line) == 0 || line[0] == '#':
		case line[0] != '!' && bytes.ContainsAny(line, ";{}") || bytes.HasPrefix(line, []byte("//")):
			lead--
		case fortranLine.Match(line):
			lead++
		}
		if lead <= -decisive || lead >= decisive {
			break
		}
	}
	return lead > 0
}
