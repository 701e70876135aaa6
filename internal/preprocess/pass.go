package preprocess

import (
	"bytes"
	"fmt"
	"slices"

	"offlint/internal/ir"
	"offlint/internal/source"
)

// pass goes through one file once.
type pass struct {
	*reader
	file    *entry
	reading *reading
	out     emitter
	scope   scopeTracker
	serial  int32

	at       int     // in the file's content
	next     int     // the first directive from there
	queued   []token // of a pragma among a macro's arguments
	expanded int     // tokens so far
	saved    map[string][]*macro
	use      expander // of the macro at hand

	// first is the file's first reading, and ahead its uses of macros from here on. Without one, the pass drafts its own.
	first      *reading
	ahead      []precedent
	drafted    precedents
	noting     bool
	firstAsked int // by the use that is being noted

	includes      []*Output
	gaps          []source.Gap
	missingHeader bool
	failure       error
}

func (p *pass) run() *internedOutput {
	file := p.file
	p.out = emitter{file: file.File, text: p.lendText()}
	p.at, p.gaps, p.failure = file.start, slices.Clone(file.gaps), file.failure
	features := file.features(p.project.symbols)
	refused := file.refused || len(features) > maxFeatures
	if len(features) > maxFeatures {
		p.gap(file.Span(0, 0), fmt.Sprintf("the file has more than the limit of %d comments and uses of macros", maxFeatures))
	}
	for !refused {
		for len(features) > 0 && int(features[0].start) < p.at {
			features = features[1:]
		}
		limit := p.limit()
		if len(features) > 0 && int(features[0].start) < limit {
			p.handle(features[0])
			features = features[1:]
			continue
		}
		p.copyTo(limit)
		if p.next == len(file.directives) {
			break
		}
		p.obey(p.takeDirective())
	}
	out := &Output{File: file.File, Language: file.language, Includes: p.includes, Gaps: p.gaps, Refused: refused, MissingHeader: p.missingHeader, Failure: p.failure}
	p.reading.precedents = p.drafted
	return file.intern(out, p.out.finish(), &p.project.texts)
}

// limit is where the present stretch of text ends.
func (p *pass) limit() int {
	if p.next < len(p.file.directives) {
		return int(p.file.directives[p.next].start)
	}
	return len(p.file.Content)
}

func (p *pass) copyTo(end int) {
	p.out.copy(p.at, end)
	p.at = end
}

func (p *pass) gap(where source.Span, reason string) {
	p.gaps = addGap(p.gaps, source.Gap{Span: where, Reason: reason})
}

const templateReason = "it is part of a fypp template"

func (p *pass) handle(f feature) {
	start, end := int(f.start), int(f.end)
	switch f.kind {
	case commentFeature, spliceFeature:
		p.copyTo(start)
		p.at = end
		switch text := p.file.Content[start:end]; {
		case !hasAt(text, 0, "/*"):
		case !bytes.HasSuffix(text[2:], []byte("*/")):
			p.gap(p.file.Span(start, end), "this comment is not closed")
		case p.file.language == ir.Cpp:
			p.out.separate(p.file.Span(start, end))
		}
	case templateFeature:
		p.gap(p.file.Span(start, len(bytes.TrimRight(p.file.Content[:end], "\r"))), templateReason)
	default:
		m := p.value(f.symbol)
		if m == nil || m.kind == conditionMacro || f.kind == commentedNameFeature && !standsForSentinel(m) {
			return
		}
		p.copyTo(start)
		name := token{kind: tokenName, text: p.file.Content[start:end], start: f.start, end: f.end}
		if p.first == nil {
			p.setPrecedent(name)
		} else if use := p.precedentFor(f.start); use != nil {
			p.follow(use)
		} else {
			p.expandUse(name)
		}
	}
}

func standsForSentinel(m *macro) bool {
	body := m.parsed().body
	return len(body) > 0 && body[0].is("$")
}

func (p *pass) expandUse(name token) (fits bool) {
	p.at = int(name.end)
	next := p.next
	e := &p.use
	*e = expander{pass: p, readsOn: true, room: *p.room}
	tokens, fits := p.expandWithin(e, append(e.grow(nil, 1), name))
	if !fits && next == p.next {
		p.at = int(name.end)
	}
	isCpp := p.file.language == ir.Cpp
	p.out.tokens(tokens, isCpp)
	if isCpp && p.at < p.limit() && p.out.to != p.at && wouldJoin(p.out.last(), p.file.Content[p.at]) {
		p.out.separate(p.file.Span(p.at, p.at))
	}
	return fits
}

// expandWithin expands tokens, or returns them as they are if that passes a limit.
func (p *pass) expandWithin(e *expander, tokens []token) (result []token, fits bool) {
	if len(tokens) == 0 {
		return nil, true
	}
	where := p.file.Span(int(tokens[0].start), int(tokens[len(tokens)-1].end))
	if p.expanded > maxFileTokens {
		p.gap(where, fmt.Sprintf("the file's macros expand past the limit of %d tokens", maxFileTokens))
		return tokens, false
	}
	result = e.expand(tokens)
	p.expanded += e.work
	p.spend(e.work)
	if e.overflowed {
		p.gap(where, fmt.Sprintf("this macro expands past the limit of %d tokens or %d levels", maxUseTokens, maxExpansionDepth))
		return tokens, false
	}
	return result, true
}

func (p *pass) statementLexer() lexer {
	lex := lexer{src: p.file.Content[:p.limit()], at: p.at}
	if p.file.language == ir.Fortran {
		lex.dialect = fortranStatement
	}
	return lex
}

func (p *pass) atParenthesis() bool {
	lex := p.statementLexer()
	return lex.next().is("(")
}

// nextArgumentToken reads on in a macro's call, through continuation lines and directives.
func (p *pass) nextArgumentToken() token {
	spaced, continued := false, false
	for len(p.queued) == 0 {
		lex := p.statementLexer()
		if continued {
			var found bool
			lex.at, found = continuationAfter(lex.src, p.at, !p.file.fixedForm)
			if !found && (p.file.fixedForm || lex.at < len(lex.src)) {
				p.at = len(bytes.TrimSuffix(lex.src[:p.at], newline))
				return token{}
			}
			continued = !found
		}
		t := lex.next()
		if lex.dialect == fortranStatement && !continued {
			after := lex
			if t.is("&") && after.next().kind == tokenEnd || t.kind == tokenEnd && p.file.fixedForm {
				p.at, spaced, continued = nextLine(lex.src, lex.at), true, true
				continue
			}
			if t.kind == tokenEnd {
				return t
			}
		}
		if lex.dialect == fortranStatement && t.kind == tokenQuoted {
			p.continueString(&t, &lex)
		}
		p.at = lex.at
		if t.kind != tokenEnd || p.next == len(p.file.directives) {
			t.spaced = t.spaced || spaced
			return t
		}
		spaced = true
		p.obeyAmongArguments(p.takeDirective())
	}
	t := p.queued[0]
	p.queued = p.queued[1:]
	return t
}

// continueString adds the rest of a Fortran string that goes on over continuation lines.
func (p *pass) continueString(t *token, lex *lexer) {
	quote := t.text[0]
	for part := t.text[1:]; bytes.IndexByte(part, quote) < 0; {
		kept, marked := bytes.CutSuffix(bytes.TrimRight(part, " \t\r"), []byte("&"))
		resume, found := continuationAfter(lex.src, nextLine(lex.src, lex.at), !p.file.fixedForm)
		if !found || !marked && !p.file.fixedForm {
			return
		}
		joined := t.text[:len(t.text)-len(part)+len(kept)]
		if int(t.end-t.start) == len(t.text) {
			joined = slices.Clip(joined) // it is still the file's own bytes
		}
		part = lex.src[resume:lineEnd(lex.src, resume)]
		if length := bytes.IndexByte(part, quote); length >= 0 {
			part = part[:length+1]
		}
		lex.at = resume + len(part)
		joined = append(joined, part...)
		t.text, t.end = joined, int32(lex.at)
	}
}

func (p *pass) obeyAmongArguments(d *directive) {
	switch d.kind {
	case pragmaDirective:
		p.queued = p.pragmaTokens(d)
	case includeDirective:
		p.gap(p.file.spanOf(d), "it is included among the arguments of a macro")
	default:
		p.obey(d)
	}
}

func (p *pass) takeDirective() *directive {
	d := &p.file.directives[p.next]
	p.next, p.at = p.next+1, int(d.end)
	return d
}

// takeSibling passes over the branch that d opens. It returns nil at the end of the group.
func (p *pass) takeSibling(d *directive) *directive {
	if p.next = d.sibling; p.next == len(p.file.directives) {
		p.at = len(p.file.Content)
		return nil
	}
	if d = p.takeDirective(); d.kind == endifDirective {
		return nil
	}
	return d
}

func (p *pass) obey(d *directive) {
	switch d.kind {
	case ifDirective:
		for d != nil && !p.holds(d) {
			d = p.takeSibling(d)
		}
		if d != nil {
			p.reading.taken = append(p.reading.taken, int32(d.opens.index))
		}
	case elseDirective:
		for d != nil {
			d = p.takeSibling(d)
		}
	case defineDirective, undefDirective:
		p.set(p.project.symbols.numbers[d.name], d.macro)
	case includeDirective:
		p.include(d)
	case pragmaDirective:
		p.pragma(d)
	case templateDirective:
		if !hasAt(p.file.Content, int(d.keyword), "#!") {
			p.gap(p.file.spanOf(d), templateReason)
		}
	}
}

func (p *pass) holds(d *directive) bool {
	condition := d.opens.condition
	if condition == nil {
		return true
	}
	if !d.opens.isPlainTest {
		tokens, fits := p.expandWithin(&expander{pass: p, inCondition: true, room: *p.conditionRoom}, p.file.operands(d))
		if !fits {
			return false
		}
		if condition = parseExpression(tokens); condition == nil {
			reason := "its condition is not an integer expression"
			if len(tokens) > maxExpressionSize {
				reason = fmt.Sprintf("its condition is longer than the limit of %d tokens", maxExpressionSize)
			}
			if d.opens.marks != 0 || d.opens.hasStatements || len(tokens) > maxExpressionSize {
				p.gap(p.file.spanOf(d), reason)
			}
			return false
		}
	}
	return condition.evaluate(func(leaf *expression) number {
		return truth(leaf.op == opDefined && leaf.name != "" && p.lookUp([]byte(leaf.name)) != nil)
	}).isCertainly(true)
}

func (p *pass) pragmaTokens(d *directive) []token {
	return pragmaLine(token{kind: tokenPragmaOpen, start: d.keyword, end: d.operands}, p.file.operands(d))
}

func (p *pass) pragma(d *directive) {
	line := p.pragmaTokens(d)
	line = line[:len(line)-1]
	if len(line) > 3 && (line[1].is("push_macro") || line[1].is("pop_macro")) {
		p.saveOrRestore(string(bytes.Trim(line[3].text, `"`)), line[1].is("push_macro"))
		return
	}
	if p.file.language == ir.Cpp {
		tokens, _ := p.expandWithin(&expander{pass: p}, line)
		p.out.tokens(tokens, true)
		p.out.endDirective(int(line[len(line)-1].end), int(d.end))
	}
}

// saveOrRestore obeys push_macro and pop_macro, which pair up within a file.
func (p *pass) saveOrRestore(name string, save bool) {
	number, known := p.project.symbols.numbers[name]
	switch stack := p.saved[name]; {
	case known && save:
		if p.saved == nil {
			p.saved = map[string][]*macro{}
		}
		p.saved[name] = append(stack, p.value(number))
	case len(stack) > 0:
		p.set(number, stack[len(stack)-1])
		p.saved[name] = stack[:len(stack)-1]
	}
}
