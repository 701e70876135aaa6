package project

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"offlint/internal/project/discover"
	"offlint/internal/source"
)

// A fileSet is the files of a project, on disk and under overlays.
type fileSet struct {
	finder *discover.Finder

	listed      map[string]bool // sources
	asked       map[string]bool // paths that the user named, and that a walk may not reach
	others      []string
	subprojects []string
	unlistable  map[string]error // folders
	crowded     bool
	beside      map[string]bool // the folders of a crowded root that were listed all the same
	sorted      []string        // the sources; nil when out of date

	onDisk   map[string]*content // every file that was read, source or not
	overlays map[string]*content
	revision int // rises with each change
}

func newFileSet(finder *discover.Finder, overlays map[string]*content) *fileSet {
	s := &fileSet{finder: finder, asked: map[string]bool{}, onDisk: map[string]*content{}, overlays: map[string]*content{}}
	for path, overlay := range overlays {
		s.overlays[path] = &content{file: overlay.file, refusal: overlay.refusal, maySuppress: overlay.maySuppress}
	}
	s.relist()
	return s
}

func (s *fileSet) relist() {
	before, others := s.listed, s.others
	listing := s.finder.Walk(s.finder.Root.Folder)
	s.listed, s.unlistable, s.crowded = map[string]bool{}, map[string]error{}, listing.Crowded
	s.others, s.subprojects, s.beside = nil, nil, map[string]bool{}
	s.add(listing)
	for _, path := range slices.Sorted(maps.Keys(s.asked)) {
		s.reach(path)
	}
	if !maps.Equal(before, s.listed) || !slices.Equal(others, s.others) {
		s.changed()
	}
}

func (s *fileSet) add(listing discover.Listing) {
	for _, path := range listing.Sources {
		s.listed[path] = true
	}
	maps.Copy(s.unlistable, listing.Unreadable)
	s.others = sortedUnion(s.others, listing.Others)
	s.subprojects = sortedUnion(s.subprojects, listing.Projects)
}

func sortedUnion(a, b []string) []string {
	union := slices.Concat(a, b)
	slices.Sort(union)
	return slices.Compact(union)
}

func (s *fileSet) changed() {
	s.revision++
	s.sorted = nil
}

// resolve returns the name under which the project knows a path that may go through links.
func (s *fileSet) resolve(path string) string {
	if s.listed[path] || path == s.finder.Root.Folder {
		return path
	}
	if canonical := s.finder.Root.Canonical(path); s.listed[canonical] || isFolder(canonical) || s.finder.Excludes(canonical) {
		return canonical
	}
	return path
}

// ask adds a file or folder that the user named, even if it is hidden or ignored by git.
func (s *fileSet) ask(path string) {
	if s.listed[path] || s.asked[path] || path == s.finder.Root.Folder {
		return
	}
	s.asked[path] = true
	count := len(s.listed)
	if s.reach(path); len(s.listed) != count {
		s.changed()
	}
}

func (s *fileSet) reach(path string) {
	if isFolder(path) {
		s.add(s.finder.Walk(path))
		return
	}
	if !s.isSource(path) {
		return
	}
	if folder := filepath.Dir(path); s.crowded && !s.beside[folder] {
		s.beside[folder] = true
		s.add(s.finder.List(folder))
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		s.listed[path] = true
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (s *fileSet) isSource(path string) bool {
	return discover.Within(s.finder.Root.Folder, path) && !s.finder.Excludes(path) &&
		(s.finder.Suffixes.KindOf(path) != discover.NotSource || s.finder.Suffixes.MayBeScript(path) && s.startsAsScript(path))
}

// sources lists the source files in order.
func (s *fileSet) sources() []string {
	if s.sorted == nil {
		s.sorted = slices.AppendSeq([]string{}, maps.Keys(s.listed))
		for path := range s.overlays {
			if !s.listed[path] && s.isSource(path) {
				s.sorted = append(s.sorted, path)
			}
		}
		s.sorted = slices.DeleteFunc(s.sorted, func(path string) bool { return s.overlays[path] == absent })
		slices.Sort(s.sorted)
	}
	return s.sorted
}

// setOverlay drops the overlay if given nil. Bytes that are already there keep their
// content, and with it all the work that was done on them.
func (s *fileSet) setOverlay(path string, overlay *content) {
	before, covered := s.content(path), s.overlays[path] != nil
	switch {
	case overlay == nil:
		delete(s.overlays, path)
	case overlay.sameAs(before):
		s.overlays[path] = before
	default:
		s.overlays[path] = overlay
	}
	if before == absent || overlay == absent || !s.listed[path] && (covered != (overlay != nil) || s.isScript(path) && s.content(path) != before) {
		s.changed()
	} else if s.content(path) != before {
		s.revision++
	}
}

func (s *fileSet) refresh(paths []string) {
	for _, path := range paths {
		before, known := s.onDisk[path]
		if !known {
			continue
		}
		now := readContent(path)
		switch overlay := s.overlays[path]; {
		case now.sameAs(before):
		case now.sameAs(overlay):
			s.onDisk[path] = overlay
		default:
			s.onDisk[path] = now
			s.revision++
		}
	}
}

// content returns nil for a file that has not been read yet.
func (s *fileSet) content(path string) *content {
	if overlay := s.overlays[path]; overlay != nil {
		return overlay
	}
	return s.onDisk[path]
}

// load reads the sources that have not been read yet.
func (s *fileSet) load() {
	var unread []string
	for _, path := range s.sources() {
		if s.content(path) == nil {
			unread = append(unread, path)
		}
	}
	contents, copies := make([]*content, len(unread)), newBytePool()
	inParallel(len(unread), func(i int) {
		if contents[i] = readContent(unread[i]); contents[i].file != nil {
			contents[i].file = source.NewFile(unread[i], copies.share(contents[i].file.Content))
			contents[i].languageAs(s.finder.Suffixes.KindOf(unread[i]))
		}
	})
	for i, path := range unread {
		s.onDisk[path] = contents[i]
	}
}

// Paths implements preprocess.Files.
func (s *fileSet) Paths() []string { return s.others }

// Open implements preprocess.Files.
func (s *fileSet) Open(path string) *source.File {
	c := s.content(path)
	if c == nil {
		c = readContent(path)
		s.onDisk[path] = c
	}
	if c.refusal != "" {
		return nil
	}
	return c.file
}
