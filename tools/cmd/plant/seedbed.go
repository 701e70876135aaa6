package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	fortranSuffix = regexp.MustCompile(`(?i)\.(f|for|ftn|f77|f90|f95|f03|f08|fpp|cuf)$`)
	otherSuffix   = regexp.MustCompile(`(?i)(\.(c|cc|cpp|cxx|cu|hip|sycl|h|hh|hpp|hxx|cuh|inc|inl|fh)|offlint\.toml)$`)
)

type file struct {
	path, text string
	fortran    bool
	bed        *seedbed
}

// fault is one edit of one file.
type fault struct {
	edit
	file  *file
	found bool
}

// copySources copies what offlint reads of the tree.
func (s *seedbed) copySources() ([]*file, error) {
	var files []*file
	err := fs.WalkDir(os.DirFS(s.tree), ".", func(name string, entry fs.DirEntry, err error) error {
		fortran := fortranSuffix.MatchString(name)
		if err != nil || !entry.Type().IsRegular() || !fortran && !otherSuffix.MatchString(name) {
			return err
		}
		text, err := os.ReadFile(filepath.Join(s.tree, name))
		if err != nil {
			return err
		}
		files = append(files, &file{name, string(text), fortran, s})
		target := filepath.Join(s.folder, name)
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, text, 0o600))
	})
	return files, err
}

func faultsOf(k kind, files []*file) []*fault {
	var faults []*fault
	for _, f := range files {
		for _, e := range k.edits(f) {
			if !f.inComment(e.start) && !f.isDisabled(e.start) {
				faults = append(faults, &fault{edit: e, file: f})
			}
		}
	}
	return faults
}

// batches groups faults that are unlikely to hide or reveal each other.
func batches(faults []*fault, size int, sameFolder bool) [][]*fault {
	var all [][]*fault
	for _, f := range faults {
		near := func(other *fault) bool {
			return other.file == f.file || !sameFolder && path.Dir(other.file.path) == path.Dir(f.file.path)
		}
		index := slices.IndexFunc(all, func(batch []*fault) bool { return len(batch) < size && !slices.ContainsFunc(batch, near) })
		if index < 0 {
			index, all = len(all), append(all, nil)
		}
		all[index] = append(all[index], f)
	}
	return all
}

// seedbed is the scratch copy of a tree, and the way to check it.
type seedbed struct {
	tree, folder, program string
	options               []string
}

// sighting is a finding as seen from one of the files that it touches.
type sighting struct {
	from, rule, level, path string
	line                    int
}

// try plants each batch in turn, and marks the faults that are found.
func (s *seedbed) try(k kind, all [][]*fault) error {
	if len(all) == 0 {
		return nil
	}
	before, err := s.check(k, slices.Concat(all...))
	if err != nil {
		return err
	}
	for _, batch := range all {
		if err := s.write(batch, (*fault).planted); err != nil {
			return err
		}
		after, err := s.check(k, batch)
		if err = errors.Join(err, s.write(batch, func(f *fault) string { return f.file.text })); err != nil {
			return err
		}
		for seen, count := range after {
			for _, f := range batch {
				f.found = f.found || seen.from == f.file.path && count > before[seen]
			}
		}
	}
	return nil
}

// planted returns the faulty file. Its lines keep their numbers, by which findings are compared.
func (f *fault) planted() string {
	text := f.file.text
	lost := strings.Count(text[f.start:f.end], "\n") - strings.Count(f.text, "\n")
	return text[:f.start] + f.text + strings.Repeat("\n", max(lost, 0)) + text[f.end:]
}

func (s *seedbed) write(batch []*fault, text func(*fault) string) error {
	for _, f := range batch {
		if err := os.WriteFile(filepath.Join(s.folder, f.file.path), []byte(text(f)), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (s *seedbed) check(k kind, faults []*fault) (map[sighting]int, error) {
	arguments := append([]string{"check", "--output-format=json", "--fail-on=never", "--select=" + strings.Join(k.rules, ",")}, s.options...)
	for _, f := range faults {
		arguments = append(arguments, "./"+f.file.path)
	}
	command := exec.Command(s.program, slices.Compact(arguments)...)
	var complaints strings.Builder
	command.Dir, command.Stderr = s.folder, &complaints
	output, err := command.Output()
	var report struct {
		Findings []struct {
			Rule, Level, Path string
			Start             struct{ Line int }
			Related           []struct{ Path string }
		}
	}
	if err == nil {
		err = json.Unmarshal(output, &report)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", s.program, err, &complaints)
	}
	sightings := map[sighting]int{}
	for _, finding := range report.Findings {
		if finding.Level == "note" && !k.notes {
			continue
		}
		touched := map[string]bool{finding.Path: true}
		for _, related := range finding.Related {
			touched[related.Path] = true
		}
		for from := range touched {
			sightings[sighting{from, finding.Rule, finding.Level, finding.Path, finding.Start.Line}]++
		}
	}
	return sightings, nil
}
