package syntax

import (
	"offlint/grammars"
	"offlint/grammars/fortran"
)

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

// maxKeptAssembly is the length past which a shape that was put together is too unlikely to come again.
const maxKeptAssembly = 24

// treeOf returns nil for a shape that is not valid. Whole statements seldom repeat, but their arguments and
// designators do, and so does what is left of them with a name in the place of each. Those are parsed apart.
func (c *Cache) treeOf(s shape) tree {
	nodes, found := c.get(s)
	if !found {
		parts := s.parts()
		if len(parts) > 0 {
			nodes = c.assemble(s, parts)
		} else {
			nodes = parse(s)
		}
		if len(parts) == 0 || s.length() <= maxKeptAssembly {
			c.put(s, nodes)
		}
	}
	return nodes
}

// A part is some tokens that can be parsed on their own, and that can stand only where a name can.
type part struct {
	Extent
	isArgument bool // or some other expression, and not a designator
}

// parts returns some in order, none of which is a mere name.
func (s shape) parts() (parts []part) {
	at := 0
	switch s.form() {
	case assignmentForm:
		return s.appendDesignators(nil, 0)
	case controlForm:
		if s.at(0) == openParenthesis {
			if parts, at = s.appendArguments(nil, 0); len(parts) == 1 && parts[0].Extent == (Extent{1, s.length() - 1}) {
				parts, at = nil, 0
			}
		}
		return s.appendDesignators(parts, at)
	case callForm, listForm, allocateForm, declareForm:
		for at < s.length() {
			if s.at(at) == openParenthesis && s.at(at-1) == nameSymbol {
				parts, at = s.appendArguments(parts, at)
			} else {
				at++
			}
		}
	default:
	}
	return parts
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
				parts = append(parts, part{Extent{start, at}, true})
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
		if s.at(at) == openParenthesis && s.at(at-1) >= equals && s.at(at-1) != percent { // after an operator
			if end := s.pastBrackets(at); s.at(end) != equals && s.at(end) != arrow && s.pastSelectors(end) == end {
				parts, at = append(parts, part{Extent{at, end}, true}), end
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
			parts = append(parts, part{Extent: Extent{start, at}})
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

// assemble parses a shape with a name in the place of each part, and puts the parts' trees in for those.
func (c *Cache) assemble(s shape, parts []part) tree {
	outline, starts := append(make(shape, 0, len(s)), s[0]), make([]int32, 0, len(s)) // starts gives each token's place in s
	for at, rest := 0, parts; at < s.length(); {
		if starts = append(starts, int32(at)); len(rest) > 0 && rest[0].Start == at {
			outline, at, rest = append(outline, byte(nameSymbol)), rest[0].End, rest[1:]
		} else {
			outline, at = append(outline, byte(s.at(at))), at+1
		}
	}
	starts = append(starts, int32(s.length()))
	outer := c.treeOf(outline)
	if outer == nil {
		return nil
	}
	nodes, moved := make(tree, 0, len(s)), make([]int32, len(outer)+1) // moved gives each outer node's place in nodes
	var own []int32
	for i, node := range outer {
		moved[i], node.first, node.end = int32(len(nodes)), starts[node.first], starts[node.end]
		if node.rule != Name || len(parts) == 0 || parts[0].Start != int(node.first) {
			own, nodes = append(own, int32(len(nodes))), append(nodes, node)
		} else if nodes, parts = c.appendPart(nodes, s, parts[0]), parts[1:]; nodes == nil {
			return nil
		}
	}
	moved[len(outer)] = int32(len(nodes))
	for _, i := range own {
		nodes[i].next = moved[nodes[i].next]
	}
	return nodes
}

// appendPart parses a part as the designator of a call, or as the one argument of a statement.
func (c *Cache) appendPart(nodes tree, s shape, p part) tree {
	var room [64]byte
	alone, wrappers, shift := append(room[:0], byte(callForm)), int32(1), int32(p.Start)
	if p.isArgument {
		alone, wrappers, shift = append(room[:0], byte(controlForm), byte(openParenthesis)), 2, shift-1
	}
	if alone = append(alone, s[p.Start+1:p.End+1]...); p.isArgument {
		alone = append(alone, byte(closeParenthesis))
	}
	inner := c.treeOf(alone)
	if inner == nil {
		return nil
	}
	base := int32(len(nodes)) - wrappers
	for _, node := range inner[wrappers:] {
		nodes = append(nodes, treeNode{node.first + shift, node.end + shift, node.next + base, node.rule})
	}
	return nodes
}

// parse hands a shape to the grammar, spelt as "CALL x ( x , 1 )".
func parse(s shape) tree {
	text := append(make([]byte, 0, 3*len(s)+len("CONCURRENT")), formKeywords[s.form()]...)
	tokenAt := make([]int32, len(text), cap(text)) // for each byte of the text
	for token := range s.length() {
		text = append(append(text, ' '), symbolSpellings[s.at(token)]...)
		for len(tokenAt) < len(text) {
			tokenAt = append(tokenAt, int32(token))
		}
	}
	return compact(fortran.Language.Parse(text, grammars.DropPunctuation), tokenAt)
}
