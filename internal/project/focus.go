package project

import (
	"path/filepath"
	"slices"

	"offlint/checks"
	"offlint/internal/project/discover"
	"offlint/internal/source"
)

// A focus is the part of the project that a request is about.
type focus struct {
	files *fileSet
	paths map[string]bool // files and folders
}

func (s *fileSet) focusOn(paths []string) focus {
	if len(paths) == 0 {
		paths = []string{s.finder.Root.Folder}
	}
	f := focus{files: s, paths: map[string]bool{}}
	for _, path := range paths {
		path = s.resolve(path)
		s.ask(path)
		f.paths[path] = true
	}
	return f
}

func (f focus) isWhole() bool { return f.paths[f.files.finder.Root.Folder] }

// covers reports whether a file or folder was asked for, and is this project's to report on.
func (f focus) covers(path string) bool {
	for above := path; !f.paths[above]; above = filepath.Dir(above) {
		if len(above) <= len(f.files.finder.Root.Folder) {
			return false
		}
	}
	return !slices.ContainsFunc(f.files.subprojects, func(folder string) bool { return discover.Within(folder, path) })
}

// holds is covers for a file that was read, which may have come in through an include.
func (f focus) holds(path string) bool { return f.covers(path) && f.files.owns(path) }

func (f focus) holdsAny(finding *checks.Finding) bool {
	return slices.ContainsFunc(finding.Places(), func(place source.Span) bool { return f.holds(place.File.Path) })
}

// sources lists the source files in the focus.
func (f focus) sources() []string {
	return slices.DeleteFunc(slices.Clone(f.files.sources()), func(path string) bool { return !f.covers(path) })
}

// contents returns the files in the focus that have been read: sources, and what they include.
func (f focus) contents(sources []string) []*content {
	var contents []*content
	for _, path := range slices.Concat(sources, f.files.others) {
		if c := f.files.content(path); c != nil && c.file != nil && f.covers(path) {
			contents = append(contents, c)
		}
	}
	return contents
}

// owns reports whether a file is the project's own: neither excluded, nor ignored, nor outside it.
func (s *fileSet) owns(path string) bool {
	_, isSource := slices.BinarySearch(s.sources(), path)
	_, isOther := slices.BinarySearch(s.others, path)
	return isSource || isOther
}
