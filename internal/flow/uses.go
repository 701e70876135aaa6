package flow

import (
	"slices"
	"sync"

	"offlint/internal/lookup"
)

// useIndex lists a trace's events by object, so that a question about each of many copies need not go through them all.
type useIndex struct {
	build    sync.Once
	byObject lookup.ByPointer[Object, *objectUses]
}

type objectUses struct {
	first   int // the index of its first event of any kind
	events  []*Event
	indexes []int
}

func (t *Trace) usesOf(object *Object) *objectUses {
	t.uses.build.Do(func() {
		for index, event := range t.Events {
			if event.Object() == nil {
				continue
			}
			uses := t.uses.byObject.Remember(event.Object(), func() *objectUses { return &objectUses{first: index} })
			if event.Kind <= Pass {
				uses.events, uses.indexes = append(uses.events, event), append(uses.indexes, index)
			}
		}
	})
	if uses := t.uses.byObject.Get(object); uses != nil {
		return uses
	}
	return &objectUses{first: len(t.Events)}
}

// UsesOf returns the reads, writes and passes of an object among Events[from:to]. The list must not be changed.
func (t *Trace) UsesOf(object *Object, from, to int) []*Event {
	uses := t.usesOf(object)
	from, _ = slices.BinarySearch(uses.indexes, from)
	to, _ = slices.BinarySearch(uses.indexes, to)
	return uses.events[from:to]
}
