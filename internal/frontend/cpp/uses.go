package cpp

import (
	"bytes"
	"slices"

	"offlint/internal/ir"
	"offlint/internal/lists"
)

// nameUse is a name's key, with the ways in which some code uses it in the low bits. A list of them is sorted.
type nameUse uint64

const (
	asRoutine nameUse = 1 << iota // or as a type
	asValue
	asData

	useBits = iota
)

func useOf(name ir.NameKey) nameUse { return nameUse(name) << useBits }

func (u nameUse) key() ir.NameKey { return ir.NameKey(u >> useBits) }

func mentions(names []nameUse, name ir.NameKey) bool {
	index, _ := slices.BinarySearch(names, useOf(name))
	return index < len(names) && names[index].key() == name
}

// mentionsAny goes through the shorter of two sorted lists.
func mentionsAny(names []nameUse, wanted []ir.NameKey) bool {
	if len(wanted) < len(names) {
		return slices.ContainsFunc(wanted, func(name ir.NameKey) bool { return mentions(names, name) })
	}
	return slices.ContainsFunc(names, func(use nameUse) bool {
		_, found := slices.BinarySearch(wanted, use.key())
		return found
	})
}

// namesUsed lists the names in a run, but not those in its folds. Those of a routine's own head are only mentioned.
func (r *reader) namesUsed(in, head run) []nameUse {
	uses := r.uses[:0]
	var recent [128]nameUse // spares the sorting most repeats
	note := func(use nameUse) {
		if slot := &recent[(use^use>>useBits)%nameUse(len(recent))]; *slot != use {
			*slot, uses = use, append(uses, use)
		}
	}
	for i := in.from; i < in.to; i++ {
		switch kind := r.kind(i); {
		case kind == tPragma:
			for text := r.bytes(i); len(text) > 0; {
				end := wordEnd(text, 0)
				if end > 0 {
					note(useOf(ir.KeyOf(text[:end])))
				}
				text = text[max(end, 1):]
			}
		case kind != tName:
		case i >= head.from && i < head.to:
			note(useOf(ir.KeyOf(r.word(i))))
		default:
			note(useOf(ir.KeyOf(r.word(i))) | r.useAt(i))
		}
	}
	r.uses = uses
	slices.Sort(uses)
	return slices.Clone(joinUses(uses))
}

func (r *reader) useAt(i int) nameUse {
	switch before, next := r.kind(i-1), r.kind(i+1); {
	case next == tLParen || next == tLaunchOpen || next == tLBrace || next.isWord() || next == tScope ||
		r.skipAngles(i+1) > i+1 || next.isPointerOp() && !r.isAny(i-1, tDot, tArrow, tSign, tAssign, tLBracket) || before == tNew || before == tScope:
		return asRoutine
	case before == tBuiltin || before == tName || next == tAssign || next == tLBracket:
		return asData
	case before != tDot && before != tArrow && next != tDot && next != tArrow:
		return asValue
	}
	return 0
}

// merge adds one sorted list to another.
func merge(uses, more []nameUse) []nameUse {
	own := len(uses)
	uses = append(uses, more...)
	for own > 0 && len(more) > 0 {
		if last := &uses[own+len(more)-1]; uses[own-1] > lists.Last(more) {
			*last, own = uses[own-1], own-1
		} else {
			*last, more = lists.Last(more), more[:len(more)-1]
		}
	}
	copy(uses, more)
	return uses
}

// joinUses leaves one entry for each name of a sorted list, in place.
func joinUses(uses []nameUse) []nameUse {
	joined := uses[:0]
	for _, use := range uses {
		if last := len(joined) - 1; last >= 0 && joined[last].key() == use.key() {
			joined[last] |= use
		} else {
			joined = append(joined, use)
		}
	}
	return joined
}

// calls lists the names of a definition that may be routines or types. A routine may be
// named without a call, so a name is left out only where its use shows it to be data.
func (r *reader) calls(names []nameUse, folds []fold) []ir.NameKey {
	r.uses = append(r.uses[:0], names...)
	for _, fold := range folds {
		r.uses = merge(r.uses, fold.names)
	}
	uses := slices.DeleteFunc(joinUses(r.uses), func(use nameUse) bool { return use&asRoutine == 0 && use&(asValue|asData) != asValue })
	called := make([]ir.NameKey, len(uses))
	for i, use := range uses {
		called[i] = use.key()
	}
	return called
}

func (r *reader) externs() []ir.NameKey {
	var names []ir.NameKey
	for _, fold := range r.folds {
		names = append(names, fold.externs...)
	}
	for i := 0; i < len(r.list); i++ {
		if kind := r.list[i].kind; kind != tSpecifier && kind != tLinkage || !bytes.HasPrefix(r.bytes(i), []byte("extern")) {
			continue
		}
		for ; !r.isAny(i, tSemicolon, tLBrace, tEnd); i++ {
			if r.kind(i) == tName {
				names = append(names, ir.KeyOf(r.bytes(i)))
			}
		}
	}
	return sortedSet(names)
}

func sortedSet(keys []ir.NameKey) []ir.NameKey {
	slices.Sort(keys)
	return slices.Clone(slices.Compact(keys))
}
