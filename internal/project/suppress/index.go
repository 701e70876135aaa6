package suppress

import (
	"slices"
	"sort"

	"offlint/internal/source"
)

// Index finds the comments of one file that speak for a place in it.
type Index struct {
	wholeFile []*Comment
	local     []*Comment // by the first line that they cover
	furthest  []int      // the last line that any of them covers, up to each
}

// NewIndex indexes the comments of one file.
func NewIndex(comments []*Comment) *Index {
	index := &Index{}
	for _, comment := range comments {
		if comment.WholeFile {
			index.wholeFile = append(index.wholeFile, comment)
		} else {
			index.local = append(index.local, comment)
		}
	}
	slices.SortStableFunc(index.local, func(a, b *Comment) int { return a.Covers.First - b.Covers.First })
	furthest := 0
	for _, comment := range index.local {
		furthest = max(furthest, comment.Covers.Last)
		index.furthest = append(index.furthest, furthest)
	}
	return index
}

// At returns the comments that speak for a place.
func (index *Index) At(place source.Span) []*Comment {
	found := slices.Clone(index.wholeFile)
	if len(index.local) == 0 {
		return found
	}
	line := place.From().Line
	for _, comment := range index.local[sort.SearchInts(index.furthest, line):] {
		if comment.Covers.First > line {
			break
		}
		if line <= comment.Covers.Last {
			found = append(found, comment)
		}
	}
	return found
}
