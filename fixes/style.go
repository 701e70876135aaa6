package fixes

import (
	"sort"
	"strings"

	"offlint/internal/ir"
)

const (
	// styleReach is how many lines up and down are searched for an example to follow.
	styleReach  = 200
	defaultStep = "  "
)

const fortranKeywords = " allocatable allocate associate block call case character class close common complex contiguous" +
	" continue cycle deallocate dimension do double else elseif end enddo endif exit external forall function if implicit" +
	" import inquire integer intent interface intrinsic logical module none nullify only open optional parameter pointer" +
	" precision print program read real return save select stop subroutine target then type use value where while write "

func isKeyword(word string) bool {
	return word != "" && strings.Contains(fortranKeywords, " "+strings.ToLower(word)+" ")
}

func isUpper(text string) bool { return text == strings.ToUpper(text) && text != strings.ToLower(text) }

// nearest returns the closest Fortran line that passes a test, looking up before down.
func (v view) nearest(offset int, test func(fortranLine) bool) (fortranLine, bool) {
	home := v.file.LineOf(offset) - 1
	for distance := range styleReach {
		for _, index := range [...]int{home - distance, home + distance} {
			if index >= 0 && index < len(v.lines) && test(v.lines[index]) {
				return v.lines[index], true
			}
		}
	}
	return fortranLine{}, false
}

func (v view) codeOf(line fortranLine) string { return string(v.code[line.code.start:line.code.end]) }

func (v view) nearestDirective(offset int) (fortranLine, bool) {
	return v.nearest(offset, func(l fortranLine) bool { return l.kind == directiveLine && !l.continues })
}

// casedAt returns code for the inside of the statement or directive at an offset.
func (v view) casedAt(offset int, code string) string {
	if v.language != ir.Fortran {
		return code
	}
	first := v.firstLine(offset)
	depth := 0
	for _, b := range v.code[min(first.start, offset):offset] {
		depth += oneIf(b == '(') - oneIf(b == ')')
	}
	return v.cased(code, offset, first.kind == directiveLine && depth == 0)
}

// cased writes Fortran keywords in the case that is used nearby. In clauses, they are the words outside brackets.
func (v view) cased(code string, near int, clauses bool) string {
	example, found := v.nearestDirective(near)
	if !clauses || !found {
		example, _ = v.nearest(near, func(l fortranLine) bool {
			return l.kind == statementLine && !l.continues && isKeyword(firstWord(v.codeOf(l)))
		})
	}
	// Macros are case-sensitive, so names are left alone wherever there may be any.
	_, lower := v.nearest(near, func(l fortranLine) bool { return l.hasCode() && strings.ToUpper(v.codeOf(l)) != v.codeOf(l) })
	everything := !lower && len(v.hashes) == 0
	if lower && !isUpper(firstWord(v.codeOf(example))) {
		return code
	}

	var result strings.Builder
	var quote byte
	for depth := 0; code != ""; {
		word := firstWord(code)
		switch {
		case quote != 0 || word == "":
			word = code[:1]
			quote = nextQuote(quote, code[0])
			depth += oneIf(word == "(") - oneIf(word == ")")
		case everything || depth == 0 && (clauses || isKeyword(word) && word == strings.ToLower(word)):
			word = strings.ToUpper(word)
		}
		result.WriteString(word)
		code = code[len(word):]
	}
	return result.String()
}

// blanked returns blanks that take the place of a lead.
func blanked(lead string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, lead)
}

// fortranIndent returns the lead of a plain statement that lines up with a line.
// A directive at the margin lines up with the statement after it.
func (v view) fortranIndent(line fortranLine) string {
	if line.sentinel != "" {
		if indent := v.indentAt(line.start); indent != "" {
			return indent
		}
	}
	if line.kind != statementLine || line.sentinel != "" {
		plain := func(l fortranLine) bool { return l.kind == statementLine && !l.continues && l.sentinel == "" }
		after, found := v.nearest(line.start, func(l fortranLine) bool { return plain(l) && l.start > line.start })
		// What ends a construct stands further out than the place before it.
		if !found || strings.HasPrefix(strings.ToLower(v.codeOf(after)), "end") {
			after, found = v.nearest(line.start, func(l fortranLine) bool { return plain(l) && l.start < line.start })
		}
		if !found {
			return strings.Repeat(" ", (labelField+1)*oneIf(v.fixed))
		}
		line = after
	}
	return blanked(v.text(line.start, line.code.start))
}

// newFortranLine words a new line, not yet wrapped, for a place with the given indentation.
func (v view) newFortranLine(code, indent string, near int) string {
	indent += leadingBlanks(code)
	code = strings.TrimLeft(code, " \t")
	sentinel, kind := "", commentLine
	if strings.HasPrefix(code, "!") {
		sentinel, kind = readSentinel(code)
	}
	code = v.cased(strings.TrimLeft(code[len(sentinel):], " "), near, kind == directiveLine)
	if sentinel == "" {
		return indent + code
	}
	example, found := v.nearestDirective(near)
	if found && isUpper(example.sentinel[1:]) || !found && isUpper(firstWord(code)) {
		sentinel = strings.ToUpper(sentinel)
	}
	switch {
	case v.fixed && found:
		sentinel = example.sentinel[:1] + sentinel[1:]
	case !v.fixed && (!found || v.indentAt(example.start) != "" || v.fortranIndent(example) == ""):
		return indent + sentinel + " " + code
	}
	column := len(sentinel) + 1
	if kind == statementLine {
		column = max(column, v.width(indent))
	}
	return sentinel + strings.Repeat(" ", column-len(sentinel)) + code
}

// indentStep returns what the code near an offset adds for each level of nesting.
func (v view) indentStep(offset int) string {
	home := v.file.LineOf(offset)
	for distance := range styleReach {
		for _, number := range [...]int{home - distance, home + distance + 1} {
			if number < 2 || number > v.file.LineCount() {
				continue
			}
			outer, inner := v.file.LineStart(number-1), v.file.LineStart(number)
			if !v.startsPlainLine(outer) || !v.startsPlainLine(inner) || !v.opensBlock(outer) {
				continue
			}
			if step, ok := strings.CutPrefix(v.indentAt(inner), v.indentAt(outer)); ok && step != "" {
				return step
			}
		}
	}
	return defaultStep
}

func (v view) startsPlainLine(lineStart int) bool {
	if v.language == ir.Fortran {
		line := v.lineAt(lineStart)
		return line.kind == statementLine && !line.continues && line.label == "" && line.sentinel == ""
	}
	code := v.skip(lineStart)
	return code < v.lineEnd(lineStart) && !v.inHash(code)
}

func (v view) opensBlock(lineStart int) bool {
	return v.language == ir.Fortran || v.at(v.skipBack(v.lineEnd(lineStart))-1) == '{'
}

// pragmasAtMargin reports whether the pragma closest to an offset is not indented although its code is.
func (v view) pragmasAtMargin(offset int) bool {
	next := sort.Search(len(v.hashes), func(i int) bool { return v.hashes[i].start > offset })
	before, after := v.hashes[:next], v.hashes[next:]
	for len(before)+len(after) > 0 {
		var h hashLine
		if last := len(before) - 1; len(after) == 0 || last >= 0 && offset-before[last].start <= after[0].start-offset {
			h, before = before[last], before[:last]
		} else {
			h, after = after[0], after[1:]
		}
		if h.word == "pragma" && v.cIndent(h.start) != "" {
			return v.indentAt(h.start) == ""
		}
	}
	return false
}

// cIndent returns the indentation of the statement at an offset. A pragma at the margin lines up with its neighbour.
func (v view) cIndent(offset int) string {
	if indent := v.indentAt(offset); indent != "" || !v.inHash(offset) {
		return indent
	}
	next := offset
	for next < len(v.code) && (v.inHash(next) || v.at(next) == '\n') {
		next = v.skip(max(v.lastHash(next).end, next) + 1)
	}
	if next >= len(v.code) || v.at(next) == '}' {
		next, _ = v.previousCode(offset)
	}
	return v.indentAt(next)
}

// bracesStandAlone reports whether most blocks of the file open on a line of their own.
func (v view) bracesStandAlone() bool {
	votes := 0
	for offset, b := range v.code {
		if b == '{' && v.at(v.skip(offset+1)) == '\n' && v.indentAt(offset) != "" {
			votes += 2*oneIf(v.at(v.skipBack(offset)-1) == '\n') - 1
		}
	}
	return votes > 0
}
