// Package suppress reads and writes the comments that silence findings.
package suppress

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"offlint/fixes"
	"offlint/internal/ir"
	"offlint/internal/source"
)

// Comment is one suppression.
type Comment struct {
	Span      source.Span // from "offlint" to the closing bracket
	Names     []Name      // of rules and groups; empty if it is malformed
	WholeFile bool
	Covers    Lines // unless WholeFile

	alone source.Span // the comment that holds it, if that holds nothing but it and its reason
}

// Name is a rule or group as a suppression names it.
type Name struct {
	Text string // in lower case
	Span source.Span
}

// A marker opens its comment, or follows the leader of a comment within it; prose may mention one.
var (
	marker     = regexp.MustCompile(`(?im)(^c?|[!/*#;])[ \t<>-]*(offlint[ \t]*:[ \t]*ignore(-file)?\b(?:[ \t]*\[([^\]\n]*)\])?)`)
	markerName = regexp.MustCompile(`[^,\s]+`)
)

// MayHold reports, quickly, whether a file can hold a suppression.
func MayHold(file *source.File) bool { return mentionsTool(file.Content) }

func mentionsTool(text []byte) bool {
	return bytes.Contains(text, []byte("fflint")) || bytes.Contains(text, []byte("FFLINT")) || bytes.Contains(text, []byte("OffLint"))
}

// Find returns a file's suppressions, in every #if branch.
func Find(file *source.File, syntax Syntax) []*Comment {
	layout := layoutOf(file, syntax)
	var found []*Comment
	for _, holder := range layout.comments {
		text, base := file.Content[holder.Start:holder.End], int(holder.Start)
		if !mentionsTool(text) {
			continue
		}
		covers := layout.covered(holder)
		matches := marker.FindAllSubmatchIndex(text, -1)
		for _, match := range matches {
			comment := &Comment{Span: file.Span(base+match[4], base+match[5]), WholeFile: match[6] >= 0, Covers: covers}
			if list := match[8]; list >= 0 {
				for _, name := range markerName.FindAllIndex(text[list:match[9]], -1) {
					span := file.Span(base+list+name[0], base+list+name[1])
					comment.Names = append(comment.Names, Name{Text: strings.ToLower(span.Text()), Span: span})
				}
			}
			if len(matches) == 1 && match[0] <= 1 && !bytes.ContainsRune(text, '\n') {
				comment.alone = holder
			}
			found = append(found, comment)
		}
	}
	return found
}

// Remove returns the edit that takes some of the comment's names out of it, or
// the comment itself with the last of them. It fails if that would take other text along.
func (c *Comment) Remove(names []Name) (fixes.Edit, bool) {
	var kept []string
	for _, name := range c.Names {
		if !slices.Contains(names, name) {
			kept = append(kept, name.Span.Text())
		}
	}
	if len(kept) > 0 {
		return fixes.Edit{Span: c.Names[0].Span.Through(c.Names[len(c.Names)-1].Span), Text: strings.Join(kept, ", ")}, true
	}
	if !c.alone.IsValid() {
		return fixes.Edit{}, false
	}
	file, line := c.alone.File, c.alone.From().Line
	start, next := file.LineStart(line), file.LineStart(line+1)
	before := bytes.TrimRight(file.Content[start:c.alone.Start], " \t")
	switch {
	case len(bytes.TrimSpace(file.Content[c.alone.End:next])) > 0:
		return fixes.Edit{Span: c.alone, Text: " "}, true
	case len(before) == 0 && !spliced(bytes.TrimSuffix(file.Content[:start], []byte{'\n'})):
		return fixes.Edit{Span: file.Span(start, next)}, true
	}
	return fixes.Edit{Span: file.Span(start+len(before), int(c.alone.End))}, true
}

// Add returns the edit that silences a rule at a place: a comment above the
// whole statement, directive or macro definition, where it cannot split one.
func Add(place source.Span, rule string, syntax Syntax) fixes.Edit {
	file, layout := place.File, layoutOf(place.File, syntax)
	number := place.From().Line
	if extent := layout.lines[number].extent; extent.First > 0 {
		number = extent.First
	}
	line, text := file.Line(number), "offlint: ignore["+rule+"]"
	indent := len(line) - len(bytes.TrimLeft(line, " \t"))
	lead := string(line[:indent]) + "// "
	switch {
	case syntax.Form == ir.FixedForm:
		lead = "! "
	case syntax.Language == ir.Fortran:
		lead = string(line[:indent]) + "! "
	case syntax.Language == ir.Shell && number == 1 && bytes.HasPrefix(line, []byte("#!")):
		// Nothing may stand above this line, and a finding on it is about the whole file.
		number, lead, text = 2, "# ", "offlint: ignore-file["+rule+"]"
	case syntax.Language == ir.Shell:
		lead = string(line[:indent]) + "# "
	case layout.lines[number].joined:
		return fixes.Edit{Span: file.Span(int(place.Start), int(place.Start)), Text: "/* " + text + " */ "}
	}
	start := file.LineStart(number)
	return fixes.Edit{Span: file.Span(start, start), Text: lead + text + fixes.LineEnding(file)}
}
