package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/preprocess"
	"offlint/internal/project/discover"
	"offlint/internal/spelling"
)

// Choice is the words that a setting allows, with their meanings.
type Choice[T comparable] map[string]T

// Words lists the words in alphabetical order.
func (c Choice[T]) Words() []string { return slices.Sorted(maps.Keys(c)) }

// Parse returns the meaning of a word.
func (c Choice[T]) Parse(word string) (T, error) {
	value, known := c[word]
	if !known {
		return value, unknownWord("value", word, c.Words())
	}
	return value, nil
}

func unknownWord(kind, word string, known []string) error {
	return fmt.Errorf("%w (one of: %s)", spelling.Unknown(kind, word, known, ""), strings.Join(known, ", "))
}

// Never is a failing level that no finding reaches.
const Never = checks.Error + 1

// The settings that the command line shares with the file.
var (
	FailingLevels = Choice[checks.Level]{"note": checks.Note, "warning": checks.Warning, "error": checks.Error, "never": Never}
	MemoryModels  = Choice[flow.MemoryModel]{"separate": flow.Separate, "managed": flow.Managed, "unified": flow.Unified}
)

var (
	levels       = Choice[checks.Level]{"note": checks.Note, "warning": checks.Warning, "error": checks.Error}
	sourceForms  = Choice[ir.Form]{"auto": ir.GuessForm, "free": ir.FreeForm, "fixed": ir.FixedForm}
	realKinds    = Choice[int]{"4": 4, "8": 8, "16": 16}
	integerKinds = Choice[int]{"2": 2, "4": 4, "8": 8}
	fileKinds    = Choice[discover.Kind]{
		"c": discover.Cpp, "cpp": discover.Cpp, "header": discover.Header, "shell": discover.Script, "none": discover.NotSource,
		"fortran": discover.Fortran, "fortran-free": discover.FreeFortran, "fortran-fixed": discover.FixedFortran,
	}
)

var macroName = regexp.MustCompile(`^[A-Za-z_$][\w$]*(\([\w\s,.]*\))?$`)

// ParseDefine reads what follows -D: NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE.
func ParseDefine(text string) (preprocess.Define, error) {
	name, value, hasValue := strings.Cut(text, "=")
	if !hasValue {
		value = "1"
	}
	if !macroName.MatchString(name) || strings.ContainsAny(value, "\r\n") {
		return preprocess.Define{}, fmt.Errorf("`%s` does not define a macro; write NAME or NAME=VALUE", text)
	}
	return preprocess.Define{Name: name, Value: value}, nil
}

// ParseUndefine reads what follows -U.
func ParseUndefine(name string) (preprocess.Define, error) {
	if !macroName.MatchString(name) || strings.Contains(name, "(") {
		return preprocess.Define{}, fmt.Errorf("`%s` is not the name of a macro", name)
	}
	return preprocess.Define{Name: name, Undefined: true}, nil
}
