package main

import (
	"regexp"
	"slices"
	"strings"
)

// edit replaces a range of a file's bytes.
type edit struct {
	start, end int
	text       string
}

// rewrite lists the ways to plant one kind of fault in a file.
type rewrite func(*file) []edit

func anyOf(rewrites ...rewrite) rewrite {
	return func(f *file) (edits []edit) {
		for _, r := range rewrites {
			edits = append(edits, r(f)...)
		}
		return edits
	}
}

// replace rewrites each match of a pattern; the template may refer to its groups.
func replace(pattern, template string) rewrite {
	compiled := regexp.MustCompile(pattern)
	return func(f *file) (edits []edit) {
		for _, m := range compiled.FindAllStringSubmatchIndex(f.text, -1) {
			edits = append(edits, edit{m[0], m[1], string(compiled.ExpandString(nil, template, f.text, m))})
		}
		return edits
	}
}

// directives matches one directive with its continuation lines, in C or in either form of Fortran.
var directives = regexp.MustCompile(`(?im)^[ \t]*#[ \t]*pragma[ \t]+(?:acc|omp)\b(?:.*\\\r?\n)*.*` +
	`|^(?:[ \t]*!|[c*])\$(?:acc|omp)\b(?:.*&[ \t]*\r?\n)*.*(?:\n(?:[ \t]*!|[c*])\$(?:acc|omp)[&+].*)*`)

// inDirectives applies a rewrite within the directives that are wanted, given their text and the text before them.
func inDirectives(wanted func(directive, before string) bool, r rewrite) rewrite {
	return func(f *file) (edits []edit) {
		for _, m := range directives.FindAllStringIndex(f.text, -1) {
			if text := f.text[m[0]:m[1]]; wanted(text, f.text[:m[0]]) {
				for _, e := range r(&file{path: f.path, text: text, fortran: f.fortran}) {
					edits = append(edits, edit{m[0] + e.start, m[0] + e.end, e.text})
				}
			}
		}
		return edits
	}
}

func matching(pattern string) func(directive, before string) bool {
	compiled := regexp.MustCompile(pattern)
	return func(directive, _ string) bool { return compiled.MatchString(directive) }
}

// call is a match of a pattern that ends at an opening parenthesis, with the arguments after it.
type call struct {
	file   *file
	groups []string // of the pattern
	args   []string
	after  string // the rest of the file
}

// calls rewrites each call whose head matches, and drops the first match of tail after it.
// change returns the new text, or nothing to leave the call alone.
func calls(head, tail string, change func(call) string) rewrite {
	heads, tails := regexp.MustCompile(head+`\s*\(`), regexp.MustCompile(`^(?:`+tail+`)?`)
	return func(f *file) (edits []edit) {
		for _, m := range heads.FindAllStringIndex(f.text, -1) {
			args, length := splitArguments(f.text[m[1]:])
			if args == nil {
				continue
			}
			end := m[1] + length
			if text := change(call{f, heads.FindStringSubmatch(f.text[m[0]:m[1]]), args, f.text[end:]}); text != "" {
				edits = append(edits, edit{m[0], end + len(tails.FindString(f.text[end:])), text})
			}
		}
		return edits
	}
}

// splitArguments reads up to and including the closing parenthesis. It returns nil if there is none.
func splitArguments(text string) (args []string, length int) {
	depth, start := 0, 0
	for i, c := range []byte(text) {
		switch {
		case c == ')' && depth == 0:
			return append(args, strings.TrimSpace(text[start:i])), i + 1
		case c == ',' && depth == 0:
			args, start = append(args, strings.TrimSpace(text[start:i])), i+1
		case strings.IndexByte("([{", c) >= 0:
			depth++
		case strings.IndexByte(")]}", c) >= 0:
			depth--
		}
	}
	return nil, 0
}

var fortranComment = regexp.MustCompile(`!(?:[^$@]|$)`)

func (f *file) inComment(offset int) bool {
	before := f.text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	if f.fortran {
		return fortranComment.MatchString(line)
	}
	return strings.Contains(line, "//") || strings.LastIndex(before, "/*") > strings.LastIndex(before, "*/")
}

var conditional = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(if[ \t]+0\b|if|el|endif)`)

// isDisabled reports whether a place is under #if 0.
func (f *file) isDisabled(offset int) bool {
	var off []bool // for each open group
	for _, m := range conditional.FindAllStringSubmatch(f.text[:offset], -1) {
		switch word := m[1]; {
		case strings.HasPrefix(word, "if"):
			off = append(off, word != "if")
		case len(off) == 0:
		case word == "el":
			off[len(off)-1] = false
		default:
			off = off[:len(off)-1]
		}
	}
	return slices.Contains(off, true)
}
