// Package config reads offlint.toml, and lays the command line over it.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"offlint/checks"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/preprocess"
	"offlint/internal/project/discover"
	"offlint/internal/runtimes"
)

// Version is the newest format of offlint.toml that this package reads.
const Version = 1

// Config is the settings of one project. Its paths are absolute.
type Config struct {
	Rules       Catalogue // those that are on
	FailOn      checks.Level
	Baseline    string // empty if there is none
	Exclude     []discover.Glob
	Suffixes    discover.Suffixes
	Preprocess  preprocess.Options
	MemoryModel flow.MemoryModel
	Calls       []runtimes.Row

	SourceForm      ir.Form
	FixedLineLength int // 0 to guess
	DefaultReal     int // bytes; 0 if not known
	DefaultInteger  int // bytes; 0 if not known

	root        string
	levels      map[Selector]checks.Level
	fileIgnores []fileIgnore
}

type fileIgnore struct {
	files discover.Glob
	rules Selector
}

// Overrides is what the command line says. Its paths are absolute, and what is zero is left to the file.
type Overrides struct {
	File        string // to read in place of the project's own
	Selection   Selection
	FailOn      checks.Level
	Baseline    string
	Exclude     []discover.Glob
	Defines     []preprocess.Define
	IncludeDirs []string
	MemoryModel *flow.MemoryModel
	Eager       bool // analyse every routine; only tests ask for it
}

// Load returns the settings of the project in a folder, which need not have a file.
// A fault in the file is an *Error.
func Load(root string, catalogue Catalogue, overrides Overrides) (*Config, error) {
	path := cmp.Or(overrides.File, filepath.Join(root, discover.ConfigName))
	content, err := discover.ReadFile(path)
	if err != nil && (overrides.File != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	c, err := Parse(path, content, root, catalogue)
	if err != nil {
		return nil, err
	}
	c.Rules = overrides.Selection.Apply(catalogue, c.Rules)
	c.FailOn = cmp.Or(overrides.FailOn, c.FailOn)
	c.Baseline = cmp.Or(overrides.Baseline, c.Baseline)
	c.Exclude = append(c.Exclude, overrides.Exclude...)
	c.Preprocess.Defines = append(c.Preprocess.Defines, overrides.Defines...)
	c.Preprocess.IncludeDirs = slices.Concat(overrides.IncludeDirs, c.Preprocess.IncludeDirs)
	if overrides.MemoryModel != nil {
		c.MemoryModel = *overrides.MemoryModel
	}
	return c, nil
}

// LevelOf returns the level that the user gave a finding's rule or group, or else its own.
func (c *Config) LevelOf(finding *checks.Finding) checks.Level {
	return cmp.Or(c.levels[Selector(finding.Rule.Name)], c.levels[Selector(finding.Rule.Group)], c.levels[Everything], finding.Level)
}

// IgnoresIn reports whether a rule is turned off for a file.
func (c *Config) IgnoresIn(path string, rule *checks.Rule) bool {
	return slices.ContainsFunc(c.fileIgnores, func(ignore fileIgnore) bool {
		return ignore.rules.Covers(rule) && ignore.files.Matches(c.root, path)
	})
}
