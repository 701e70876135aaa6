package source

import (
	"bytes"
	"slices"
)

// Holes returns what a preprocessed text leaves out of its file and of those pasted into it, in
// order by file: branches not taken, with the conditionals around them, definitions and C comments.
func (t *Text) Holes(file *File) []Span {
	files, kept := []*File{file}, map[*File][]Span{file: nil}
	for _, p := range t.pieces {
		origin := t.origin(p)
		if _, seen := kept[origin.File]; !seen {
			files = append(files, origin.File)
		}
		kept[origin.File] = append(kept[origin.File], origin)
	}
	var holes []Span
	for _, from := range files {
		if from == nil {
			continue
		}
		spans := kept[from]
		spans = append(spans, from.Span(len(from.Content), len(from.Content)))
		slices.SortFunc(spans, func(a, b Span) int { return int(a.Start - b.Start) })
		at := int32(from.LineStart(1))
		for _, span := range spans {
			if span.Start > at && len(bytes.TrimSpace(from.Content[at:span.Start])) > 0 {
				holes = append(holes, Span{File: from, Start: at, End: span.Start})
			}
			at = max(at, span.End)
		}
	}
	return holes
}
