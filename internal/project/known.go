package project

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"offlint/checks"
	"offlint/internal/project/baseline"
	"offlint/internal/project/discover"
	"offlint/internal/project/history"
)

// A Filter returns those of its findings that are new.
type Filter func([]*checks.Finding) []*checks.Finding

// BaselineNamer names files from the project's root. A root without a mark
// depends on the command line, so there the baseline's own folder takes its place.
func (w *Workspace) BaselineNamer(baselineFile string) baseline.Namer {
	base := w.root.Folder
	if w.root.Evidence != discover.Marked {
		base = filepath.Dir(baselineFile)
	}
	return func(path string) string { return checks.RelativePath(base, path) }
}

// NotInBaseline reads the configured baseline. Without one, every finding is new.
func (w *Workspace) NotInBaseline() (Filter, error) {
	file := w.config.Baseline
	if file == "" {
		return func(findings []*checks.Finding) []*checks.Finding { return findings }, nil
	}
	data, err := discover.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the baseline: %w", err)
	}
	known, err := baseline.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	name := w.BaselineNamer(file)
	return func(findings []*checks.Finding) []*checks.Finding { return known.Unknown(findings, name) }, nil
}

// NewSince checks the files of the current findings as they were at a git
// ref, under today's configuration, and filters out what was already there.
func (w *Workspace) NewSince(ctx context.Context, snapshot *history.Snapshot, current []*checks.Finding) (Filter, error) {
	paths := map[string]bool{}
	for _, finding := range current {
		for _, place := range finding.Places() {
			paths[place.File.Path] = w.files.owns(place.File.Path)
		}
	}
	maps.DeleteFunc(paths, func(_ string, owned bool) bool { return !owned })
	// Files that came and went share one name, so that a finding follows a rename whether or not git was told.
	moved := map[string]bool{}
	for _, path := range slices.Concat(w.files.sources(), w.files.others) {
		moved[path] = snapshot.Lacks(path)
	}
	for _, path := range snapshot.Changed {
		if !w.files.owns(path) && w.files.isSource(path) {
			moved[path], paths[path] = true, true
		}
	}
	name := func(path string) string {
		if moved[path] {
			return ""
		}
		return path
	}
	known := baseline.New()
	if len(current) > 0 {
		earlier, err := w.checkAt(ctx, snapshot, Request{Paths: slices.Sorted(maps.Keys(paths))})
		if err != nil {
			return nil, err
		}
		known.Add(earlier.Findings, name)
	}
	return func(findings []*checks.Finding) []*checks.Finding { return known.Unknown(findings, name) }, nil
}

func (w *Workspace) checkAt(ctx context.Context, snapshot *history.Snapshot, request Request) (*Result, error) {
	differing := slices.DeleteFunc(slices.Clone(snapshot.Changed), func(path string) bool {
		return w.files.content(path) == nil && !w.files.isSource(path)
	})
	contents, err := snapshot.Read(ctx, slices.AppendSeq(differing, maps.Keys(w.files.overlays)))
	if err != nil {
		return nil, err
	}
	replaced := map[string]*content{}
	replace := func(path string, earlier *content) {
		replaced[path] = w.files.overlays[path]
		w.files.setOverlay(path, earlier)
	}
	for _, path := range w.files.sources() {
		if snapshot.Lacks(path) {
			replace(path, absent)
		}
	}
	for path, data := range contents {
		replace(path, newContent(path, data))
	}
	defer func() {
		for path, overlay := range replaced {
			w.files.setOverlay(path, overlay)
		}
	}()
	return w.Check(ctx, request)
}
