package cpp

import (
	"slices"
	"sync"

	"offlint/internal/ir"
	"offlint/internal/preprocess"
	"offlint/internal/source"
)

// A lexing is what the scan takes from a text alone. Readings of a file that differ only in their headers share it.
type lexing struct {
	list    []token
	folds   []fold
	dialect dialect
	signs   signs
	externs []ir.NameKey
	bodies  []bodyScan // of its routines, in order
}

type bodyScan struct {
	text        extent
	names       []nameUse
	folds       []fold
	calls       []ir.NameKey
	marks       ir.Marks
	fingerprint uint64
}

func (o *outliner) scanBody(whole run, h head) bodyScan {
	text := o.extent(whole)
	if next := len(o.bodies); next < len(o.earlier) && o.earlier[next].text == text {
		return o.earlier[next]
	}
	names, folds := o.namesUsed(whole, h.name), o.foldsIn(run{h.end, whole.to})
	return bodyScan{text, names, folds, o.calls(names, folds), o.file.marksOf(o.signsIn(whole)), fingerprint(o.text[text.start:text.end])}
}

// repeats keeps the lexing of a text until its last reading has been scanned.
type repeats struct {
	mutex   sync.Mutex
	awaited map[*source.Text]int
	lexings map[*source.Text]*lexing
}

// Expect tells the parser which readings it is about to scan, so that it lexes each text once.
func (p *Parser) Expect(outputs []*preprocess.Output) {
	p.repeats.awaited, p.repeats.lexings = map[*source.Text]int{}, map[*source.Text]*lexing{}
	for _, out := range outputs {
		p.repeats.awaited[out.Text]++
	}
}

// take returns an earlier lexing of a text, or nil.
func (r *repeats) take(text *source.Text) *lexing {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	earlier := r.lexings[text]
	if r.awaited[text] > 1 {
		r.awaited[text]--
	} else {
		delete(r.awaited, text)
		delete(r.lexings, text)
	}
	return earlier
}

// offer keeps a lexing, with tokens of its own, if its text is to come again.
func (r *repeats) offer(text *source.Text, l *lexing) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.awaited[text] > 0 {
		l.list, r.lexings[text] = slices.Clone(l.list), l
	}
}
