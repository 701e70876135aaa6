package cpp

import (
	"iter"
	"slices"

	"offlint/internal/ir"
)

// context says how readily "<" is taken to open template arguments.
type context bool

const (
	inType       context = false
	inExpression context = true
)

func (r *reader) startsName(i int) bool {
	if r.kind(i) == tScope {
		i++
	}
	return r.kind(i) == tName
}

// nameEnd returns the end of the qualified name at the start of in, with all its template arguments.
func (r *reader) nameEnd(in run, where context) int {
	i := in.from
	if r.kind(i) == tDecltype {
		if i = r.skipParens(i + 1); r.kind(i) != tScope {
			return i
		}
	}
	for {
		part := i
		if r.kind(part) == tScope {
			part++
		}
		if r.isAny(part, tTemplate, tTilde) {
			part++
		}
		if r.kind(part) != tName {
			return max(i, in.from+1)
		}
		if i = part + 1; r.opensArguments(i, in.to, where) {
			i = r.closer(i) + 1
		}
		if r.kind(i) != tScope {
			return i
		}
	}
}

func (r *reader) typeNameEnd(i int) int { return r.nameEnd(run{i, len(r.list)}, inType) }

// opensArguments tells "f<a>(b)" from "i < n && j > (m)".
func (r *reader) opensArguments(open, limit int, where context) bool {
	if r.kind(open) != tLess || r.closer(open) == 0 || r.closer(open) >= limit || r.variableAt(open-1) != nil {
		return false
	}
	after := r.closer(open) + 1
	if where == inType || after == limit {
		return true
	}
	switch next := r.kind(after); {
	case next.isWord() || next.isLiteral() || next == tNot || next == tTilde || next == tIncrement:
		return false
	case next == tGreater:
		return r.spaced(after)
	case next == tSign || next == tStar || next == tAmp:
		return !r.spaced(open) && !r.holdsLogic(r.inside(open))
	case next == tLParen || next == tScope:
		return !r.holdsLogic(r.inside(open)) || r.kind(after+1) == tRParen || !r.spaced(open) && !r.spaced(after-1) && r.startsWithType(open+1)
	}
	return true
}

// holdsLogic reports whether a run has an operator that can stand between two comparisons.
func (r *reader) holdsLogic(in run) bool {
	for i := in.from; i < in.to; i = r.skipAngles(r.skip(i)) {
		if r.isAny(i, tAndAnd, tOrOr) && !r.isAny(i+1, tGreater, tComma, tEllipsis) ||
			r.kind(i) == tQuestion && !r.contains(run{i, in.to}, tColon) {
			return true
		}
	}
	return false
}

func (r *reader) startsWithType(i int) bool {
	return r.kind(i).isTypeWord() || r.kind(i) == tName && r.isTypeName(one(i))
}

// step moves over one name, one group or one token.
func (r *reader) step(in run, where context) int {
	switch r.kind(in.from) {
	case tName:
		return r.nameEnd(in, where)
	case tCast, tTemplate:
		return r.skipAngles(in.from + 1)
	}
	return r.skip(in.from)
}

// seek is find that also passes over template arguments.
func (r *reader) seek(in run, where context, kinds ...tokenKind) int {
	for ; !in.empty(); in.from = r.step(in, where) {
		if r.isAny(in.from, kinds...) {
			return in.from
		}
	}
	return in.to
}

// split yields the parts of a list between its commas.
func (r *reader) split(list run, where context) iter.Seq[run] {
	return func(yield func(run) bool) {
		for !list.empty() {
			comma := r.seek(list, where, tComma)
			if !yield(run{list.from, comma}) {
				return
			}
			list.from = comma + 1
		}
	}
}

// qualified is a name taken apart.
type qualified struct {
	qualifier []string // with a leading "" for "::x"
	name      string
	last      run // its unqualified part
	arguments int // the "<" of the last part that has template arguments, or 0
}

func (q qualified) path() []string { return append(q.qualifier, q.name) }

func (r *reader) qualified(name run) qualified {
	q, named := qualified{last: name}, false
	add := func(part string) {
		if named {
			q.qualifier = append(q.qualifier, q.name)
		}
		q.name, named = part, true
	}
	for i := name.from; i < name.to; i = r.skip(i) {
		switch r.kind(i) {
		case tScope:
			named = named || i == name.from
		case tTilde:
			add("~" + r.word(i+1))
			q.last = run{i, i + 2}
			i++
		case tName, tDecltype:
			add(r.word(i))
			q.last = one(i)
		case tLess:
			q.arguments = i
			i = max(i, r.closer(i))
		}
	}
	q.qualifier = slices.Clip(q.qualifier)
	return q
}

// isTypeName reports whether a name is known to be a type.
func (r *reader) isTypeName(name run) bool {
	q := r.qualified(name)
	if meaning := r.local(q.name); q.qualifier == nil && meaning != (local{}) {
		return meaning.isType
	}
	_, standard := standardType(q.name)
	return standard || r.file.declaresType(q.name)
}

// name lowers a name in an expression.
func (r *reader) name(of run) *ir.Name {
	if of.to == of.from+1 {
		return &ir.Name{Node: r.node(of), Name: r.word(of.from), Var: r.variableAt(of.from)}
	}
	q := r.qualified(of)
	name := &ir.Name{Node: r.node(of), Name: q.name}
	name.Decorate(q.qualifier, r.typeArguments(q.arguments))
	return name
}

// namesIn returns each identifier of a run once.
func (r *reader) namesIn(in run) []*ir.Name {
	var names []*ir.Name
	seen := map[string]bool{}
	for i := in.from; i < in.to; i++ {
		if r.kind(i) == tName && !r.isAny(i-1, tDot, tArrow) && !seen[string(r.bytes(i))] {
			seen[string(r.bytes(i))] = true
			names = append(names, r.name(one(i)))
		}
	}
	return names
}
