package syntax

import (
	"slices"

	"offlint/grammars"
	"offlint/grammars/fortran"
)

// maxKeptAssembly is the length past which a shape that was put together is too unlikely to come again.
const maxKeptAssembly = 24

// An assembler makes the trees of one batch.
type assembler struct {
	*Cache
	// room holds the trees that are not kept in the cache.
	room tree
}

// treeOf returns nil for a shape that is not valid. Whole statements seldom repeat, but their arguments and
// designators do, and so does what is left of them with a name in the place of each. Those are parsed apart.
func (a *assembler) treeOf(s shape) tree {
	nodes, found := a.get(s)
	if found {
		return nodes
	}
	var few [16]part
	if parts := s.appendParts(few[:0]); len(parts) == 0 {
		nodes = parse(s)
	} else if nodes = a.assemble(s, parts); s.length() > maxKeptAssembly {
		return nodes
	} else {
		nodes = slices.Clone(nodes)
	}
	a.put(s, nodes)
	return nodes
}

// take returns an empty tree with room for some nodes.
func (a *assembler) take(count int) tree {
	if len(a.room)+count > cap(a.room) {
		a.room = make(tree, 0, 2*(cap(a.room)+count))
	}
	start := len(a.room)
	a.room = a.room[:start+count]
	return a.room[start:start:len(a.room)]
}

// assemble parses a shape with a name in the place of each part, and puts the parts' trees in for those.
func (a *assembler) assemble(s shape, parts []part) tree {
	const few = 64
	outline, starts := append(make(shape, 0, few), s[0]), make([]int32, 0, few) // starts gives each token's place in s
	for at, rest := 0, parts; at < s.length(); {
		if starts = append(starts, int32(at)); len(rest) > 0 && rest[0].Start == at {
			outline, at, rest = append(outline, byte(nameSymbol)), rest[0].End, rest[1:]
		} else {
			outline, at = append(outline, byte(s.at(at))), at+1
		}
	}
	starts = append(starts, int32(s.length()))
	outer := a.treeOf(outline)
	if outer == nil {
		return nil
	}
	nodes, own, moved := a.take(len(s)+len(outer)), make([]int32, 0, few), make([]int32, 0, few) // moved gives each outer node's place in nodes
	for _, node := range outer {
		moved, node.first, node.end = append(moved, int32(len(nodes))), starts[node.first], starts[node.end]
		switch standsIn := len(parts) > 0 && parts[0].Start == int(node.first); {
		case standsIn && node.rule == Name:
			if nodes, parts = a.appendPart(nodes, s, parts[0]), parts[1:]; nodes == nil {
				return nil
			}
		case standsIn && node.rule == Entity && parts[0].role == entities: // each brings its own
		default:
			own, nodes = append(own, int32(len(nodes))), append(nodes, node)
		}
	}
	moved = append(moved, int32(len(nodes)))
	for _, i := range own {
		nodes[i].next = moved[nodes[i].next]
	}
	return nodes
}

// A frame is the least statement that can hold a part.
type frame struct {
	before, after shape
	nodes         int32 // that come before the part's own
}

var frames = [...]frame{
	designator: {before: shape{byte(callForm)}, nodes: 1},
	argument:   {before: shape{byte(controlForm), byte(openParenthesis)}, after: shape{byte(closeParenthesis)}, nodes: 2},
	elements:   {before: shape{byte(assignmentForm), byte(nameSymbol), byte(equals)}, nodes: 2},
	entities:   {before: shape{byte(declareForm), byte(nameSymbol), byte(doubleColon)}, nodes: 4},
}

// appendPart adds the tree of a part, or of each of its items.
func (a *assembler) appendPart(nodes tree, s shape, p part) tree {
	var room [64]byte
	frame := &frames[p.role]
	for start, end := p.Start, 0; end < p.End; start = end + 1 {
		if end = p.End; p.role == elements || p.role == entities {
			end = s.find(comma, Extent{start, p.End})
		}
		inner := a.treeOf(append(append(append(room[:0], frame.before...), s[start+1:end+1]...), frame.after...))
		if int32(len(inner)) <= frame.nodes {
			return nil
		}
		shift, base := int32(start-frame.before.length()), int32(len(nodes))-frame.nodes
		for _, node := range inner[frame.nodes:] {
			nodes = append(nodes, treeNode{node.first + shift, node.end + shift, node.next + base, node.rule})
		}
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
