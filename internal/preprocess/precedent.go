package preprocess

import (
	"slices"

	"offlint/internal/lists"
)

// precedents are the uses of macros in a file's first reading. Most mean the same in each further one, which copies their text.
type precedents struct {
	uses      []precedent // in the file's order
	consulted []binding   // by all of them
}

type precedent struct {
	start, end           int32 // in the file
	from, to             int32 // in the reading's text
	firstAsked, endAsked int32 // in consulted
	work                 int32
	// before is the byte that its text follows.
	before byte
}

// precedentFor returns the first reading's use at an offset, if expanding it now would give the same.
func (p *pass) precedentFor(start int32) *precedent {
	for len(p.ahead) > 0 && p.ahead[0].start < start {
		p.ahead = p.ahead[1:]
	}
	if len(p.ahead) == 0 || p.expanded > maxFileTokens {
		return nil
	}
	use := &p.ahead[0]
	if use.start != start || use.before != p.out.last() {
		return nil
	}
	// Up to the first that differs, an expansion would ask for the same macros.
	for _, b := range p.first.precedents.consulted[use.firstAsked:use.endAsked] {
		if !sameMacro(p.value(b.symbol), b.value) {
			return nil
		}
	}
	return use
}

func (p *pass) follow(use *precedent) {
	p.out.flush()
	p.out.text.Copy(p.first.output.Text, int(use.from), int(use.to))
	p.at = int(use.end)
	p.expanded += int(use.work)
	p.spend(int(use.work))
}

// setPrecedent expands a use, and records it unless it reads on through a directive or passes a limit.
func (p *pass) setPrecedent(name token) {
	p.out.flush()
	all, next, expanded := &p.drafted, p.next, p.expanded
	use := precedent{start: name.start, from: int32(len(p.out.text.Bytes)), firstAsked: int32(len(all.consulted)), before: p.out.last()}
	p.noting, p.firstAsked = true, len(all.consulted)
	fits := p.expandUse(name)
	p.noting = false
	if fits && next == p.next {
		p.out.flush()
		use.end, use.to, use.endAsked, use.work = int32(p.at), int32(len(p.out.text.Bytes)), int32(len(all.consulted)), int32(p.expanded-expanded)
		all.uses = lists.Push(all.uses, use)
	}
}

// maxCompared bounds the search for a macro among those that one use has asked for already.
const maxCompared = 8

func (p *pass) noteAsked(asked binding) {
	all := p.drafted.consulted
	if !slices.Contains(all[max(p.firstAsked, len(all)-maxCompared):], asked) {
		p.drafted.consulted = lists.Push(all, asked)
	}
}
