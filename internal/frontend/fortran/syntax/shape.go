package syntax

// A shape is a statement's form, and then its symbols.
type shape []byte

func (s shape) form() form { return form(s[0]) }

func (s shape) length() int { return len(s) - 1 }

// at returns the symbol of a token, or stray if there is none.
func (s shape) at(token int) symbol {
	if token < 0 || token >= s.length() {
		return stray
	}
	return symbol(s[token+1])
}

// A part is some tokens that can be parsed on their own, and that can stand only where a name can.
type part struct {
	Extent
	role role
}

type role uint8

const (
	designator role = iota
	argument        // or some other expression
	elements        // all those of an array constructor
	entities        // all those of a declaration
)

// appendParts adds some in order to an empty list. None is a mere name.
func (s shape) appendParts(parts []part) []part {
	at := 0
	switch s.form() {
	case assignmentForm:
		return s.appendDesignators(parts, 0)
	case controlForm:
		if s.at(0) == openParenthesis {
			if parts, at = s.appendArguments(parts, 0); len(parts) == 1 && parts[0].Extent == (Extent{1, s.length() - 1}) {
				parts, at = parts[:0], 0
			}
		}
		return s.appendDesignators(parts, at)
	case declareForm:
		if list := (Extent{s.find(doubleColon, Extent{0, s.length()}) + 1, s.length()}); s.isList(list, slash) { // data values hold commas
			return append(s.appendBracketed(parts, list.Start), part{list, entities})
		}
		fallthrough
	case callForm, listForm, allocateForm:
		return s.appendBracketed(parts, s.length())
	default:
	}
	return parts
}

// appendBracketed adds the arguments and the elements that come before a token.
func (s shape) appendBracketed(parts []part, end int) []part {
	for at := 0; at < end; {
		switch {
		case s.at(at) == openParenthesis && s.at(at-1) == nameSymbol:
			parts, at = s.appendArguments(parts, at)
		case s.at(at) == openConstructor || s.at(at) == openBracket && s.at(at-1) == equals:
			parts, at = s.appendElements(parts, at)
		default:
			at++
		}
	}
	return parts
}

// appendElements takes an array constructor, and returns the token to go on from.
func (s shape) appendElements(parts []part, open int) ([]part, int) {
	if list := (Extent{open + 1, s.pastBrackets(open) - 1}); s.isList(list, doubleColon) {
		return append(parts, part{list, elements}), list.End
	}
	return parts, open + 1
}

// isList reports whether some tokens are several items, and lack a symbol outside brackets.
func (s shape) isList(tokens Extent, without symbol) bool {
	return s.find(comma, tokens) < tokens.End && s.find(without, tokens) == tokens.End
}

// find returns the first of some tokens that is a symbol outside brackets, or their end.
func (s shape) find(wanted symbol, tokens Extent) int {
	at := tokens.Start
	for depth := 0; at < tokens.End && (depth > 0 || s.at(at) != wanted); at++ {
		depth += nesting[s.at(at)]
	}
	return min(at, tokens.End)
}

var nesting = [len(symbolSpellings)]int{
	openParenthesis: 1, openBracket: 1, openConstructor: 1, closeParenthesis: -1, closeBracket: -1, closeConstructor: -1,
}

// pastBrackets returns the token after the bracket that closes another, or the end.
func (s shape) pastBrackets(open int) int {
	at := open + 1
	for depth := 1; depth > 0 && at < s.length(); at++ {
		depth += nesting[s.at(at)]
	}
	return at
}

// appendArguments adds the items of a list in parentheses, and returns the token after it.
func (s shape) appendArguments(parts []part, open int) ([]part, int) {
	start := open + 1
	for at := start; at < s.length(); {
		switch symbol := s.at(at); {
		case nesting[symbol] > 0:
			at = s.pastBrackets(at)
		case nesting[symbol] < 0 || symbol == comma:
			if at > start+1 || at == start+1 && s.at(start) != nameSymbol {
				parts = append(parts, part{Extent{start, at}, argument})
			}
			if at++; symbol != comma {
				return parts, at
			}
			start = at
		default:
			at++
		}
	}
	return parts, s.length()
}

// appendDesignators also adds the operands that stand in parentheses.
func (s shape) appendDesignators(parts []part, at int) []part {
	for at < s.length() {
		start := at
		if s.at(at) == openConstructor || s.at(at) == openBracket {
			parts, at = s.appendElements(parts, at)
			continue
		}
		if s.at(at) == openParenthesis && s.at(at-1) >= equals && s.at(at-1) != percent { // after an operator
			if end := s.pastBrackets(at); s.at(end) != equals && s.at(end) != arrow && s.pastSelectors(end) == end {
				parts, at = append(parts, part{Extent{at, end}, argument}), end
				continue
			}
		}
		if at++; s.at(start) != nameSymbol || s.at(start-1) == percent {
			continue
		}
		at = s.pastSelectors(at)
		// Elsewhere only a name may stand before these, as a keyword.
		mustBeName := (s.at(at) == equals || s.at(at) == arrow) && start > 0
		if at > start+1 && !mustBeName {
			parts = append(parts, part{Extent{start, at}, designator})
		}
	}
	return parts
}

func (s shape) pastSelectors(at int) int {
	for {
		switch symbol := s.at(at); {
		case symbol == openParenthesis, symbol == openBracket:
			at = s.pastBrackets(at)
		case symbol == percent && s.at(at+1) == nameSymbol:
			at += 2
		default:
			return at
		}
	}
}
