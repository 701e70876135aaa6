package cpp

import (
	"slices"
	"sync"

	"offlint/grammars"
	grammar "offlint/grammars/cpp"
)

// word is one terminal of a shape. A shape is an expression or declarator as
// the grammar gets it: names and literals are all alike, each operator is one
// of its precedence, and what the scope knows is spelt out, so that nothing is
// ambiguous. Few shapes make up most code, and each is parsed only once.
type word = tokenKind

// Most words are spelt by the kind of their token. These stand for more.
const (
	wOperand = tNumber  // a name, literal or lambda: it can be assigned to, but is never a type
	wName    = tName    // a member, a declared name, or the type before a braced list
	wType    = tBuiltin // a whole type
	// wPart is an argument, a subscript or what stands in parentheses. It is a phrase of its own, which leaves far fewer shapes to parse.
	wPart = tCatch + 1
)

var spellings = map[word]string{
	wOperand: "0_x", wName: "x", wType: "int",
	tLParen: "(", tRParen: ")", tLBracket: "[", tRBracket: "]", tLBrace: "{", tRBrace: "}",
	tLaunchOpen: "(", tLaunchClose: ")", tSemicolon: ";", tComma: ",", tColon: ":", tQuestion: "?",
	tDot: ".", tArrow: "->", tEllipsis: "...", tStar: "*", tAmp: "&", tAndAnd: "&&", tOrOr: "||",
	tPipe: "|", tCaret: "^", tSign: "-", tDivide: "/", tShift: "<<", tLess: "<=", tGreater: "<=", tCompare: "<=",
	tEquality: "==", tAssign: "=", tCompoundAssign: "=", tIncrement: "++", tNot: "!", tTilde: "!",
	tThrow: "!", tAwait: "!", tDelete: "!", tSizeof: "!", tNew: "new", tQualifier: "const", tReturn: "return",
}

// phrase is a shape with the tokens that each of its words stands for.
type phrase struct {
	*reader
	words []word
	runs  []run
	tree  grammars.Tree // Start and End count words, not bytes
}

// newPhrase returns a phrase, which the caller must discard.
func (r *reader) newPhrase(in run, opening ...word) *phrase {
	if len(r.idlePhrases) == 0 {
		r.idlePhrases = append(r.idlePhrases, &phrase{reader: r})
	}
	last := len(r.idlePhrases) - 1
	p := r.idlePhrases[last]
	r.idlePhrases = r.idlePhrases[:last]
	p.insert(in.from, opening...)
	return p
}

func (p *phrase) discard() {
	p.words, p.runs, p.tree = p.words[:0], p.runs[:0], nil
	p.idlePhrases = append(p.idlePhrases, p)
}

// add appends a word for a run of tokens, and returns the run's end.
func (p *phrase) add(w word, of run) int {
	p.words, p.runs = append(p.words, w), append(p.runs, of)
	return of.to
}

// insert appends words that the user did not write.
func (p *phrase) insert(at int, words ...word) {
	for _, w := range words {
		p.add(w, run{at, at})
	}
}

func (p *phrase) last() word { return p.words[len(p.words)-1] }

func (p *phrase) parse() bool {
	if len(p.words) > maxPhraseWords {
		p.fail(reasonLength)
	} else if p.tree = p.treeOf(p.words); p.tree == nil {
		p.fail(reasonSyntax)
	}
	return p.tree != nil
}

// runOf returns the tokens of a node.
func (p *phrase) runOf(node int) run {
	return run{p.runs[p.tree[node].Start].from, p.runs[p.tree[node].End-1].to}
}

func (p *phrase) child(node int, field grammars.Field) int { return p.tree.Child(node, field) }

type parsedShape struct {
	shape string
	tree  grammars.Tree
}

// treeOf returns nil for a shape with a syntax error.
func (r *reader) treeOf(shape []word) grammars.Tree {
	key := make([]byte, 0, 128)
	for _, w := range shape {
		if w == wPart {
			w = wOperand
		}
		key = append(key, byte(w))
	}
	recent := &r.recentShapes[fingerprint(key)%uint64(len(r.recentShapes))]
	if recent.shape != string(key) {
		*recent = r.file.parser.shapes.find(key)
	}
	return recent.tree
}

// shapeCache holds the trees of the shapes seen so far. It starts afresh when it is full.
type shapeCache struct {
	mutex sync.RWMutex
	trees map[string]parsedShape
	size  int
}

func (c *shapeCache) find(shape []byte) parsedShape {
	c.mutex.RLock()
	found, known := c.trees[string(shape)]
	c.mutex.RUnlock()
	if known {
		return found
	}
	found.shape = string(shape)
	found.tree = parseShape(found.shape)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.trees == nil || c.size > maxCachedNodes {
		c.trees, c.size = map[string]parsedShape{}, 0
	}
	c.trees[found.shape] = found
	c.size += max(len(found.tree), len(shape))
	return found
}

func parseShape(shape string) grammars.Tree {
	var text []byte
	starts := make([]uint32, len(shape))
	for i := range len(shape) {
		spelling, ok := spellings[word(shape[i])]
		if !ok {
			return nil
		}
		starts[i] = uint32(len(text))
		text = append(append(text, spelling...), ' ')
	}
	tree := grammar.Language.Parse(text, grammars.DropPunctuation)
	if tree == nil || tree[0].HasError() || tree[1].Next != tree[0].Next {
		return nil
	}
	for i := range tree {
		first, _ := slices.BinarySearch(starts, tree[i].Start+1)
		end, _ := slices.BinarySearch(starts, tree[i].End)
		tree[i].Start, tree[i].End = uint32(first-1), uint32(end)
	}
	return tree
}

// nodeKind names the kinds of node that shapes give rise to.
type nodeKind uint8

const (
	otherNode nodeKind = iota
	operandNode
	parenthesesNode
	unaryNode
	updateNode
	binaryNode
	commaNode
	assignmentNode
	conditionalNode
	castNode
	callNode
	subscriptNode
	memberNode
	listNode
	typedListNode
	designatedNode
	newNode
	packNode
	nameDeclarator
	pointerDeclarator
	referenceDeclarator
	arrayDeclarator
	functionDeclarator
	groupDeclarator
)

var nodeKinds = func() []nodeKind {
	byName := map[string]nodeKind{
		"user_defined_literal": operandNode, "parenthesized_expression": parenthesesNode,
		"unary_expression": unaryNode, "pointer_expression": unaryNode, "update_expression": updateNode,
		"binary_expression": binaryNode, "comma_expression": commaNode, "assignment_expression": assignmentNode,
		"conditional_expression": conditionalNode, "cast_expression": castNode, "call_expression": callNode,
		"subscript_expression": subscriptNode, "field_expression": memberNode,
		"initializer_list": listNode, "compound_statement": listNode, "compound_literal_expression": typedListNode,
		"initializer_pair": designatedNode, "new_expression": newNode,
		"parameter_pack_expansion": packNode, "fold_expression": packNode, "identifier": nameDeclarator,
		"pointer_declarator": pointerDeclarator, "abstract_pointer_declarator": pointerDeclarator,
		"reference_declarator": referenceDeclarator, "abstract_reference_declarator": referenceDeclarator,
		"array_declarator": arrayDeclarator, "abstract_array_declarator": arrayDeclarator,
		"function_declarator": functionDeclarator, "abstract_function_declarator": functionDeclarator,
		"parenthesized_declarator": groupDeclarator, "abstract_parenthesized_declarator": groupDeclarator,
	}
	kinds := make([]nodeKind, grammar.Language.KindCount())
	for name, kind := range byName {
		kinds[grammar.Language.Kind(name)] = kind
	}
	return kinds
}()

func (p *phrase) kindOf(node int) nodeKind { return nodeKinds[p.tree[node].Kind] }

var (
	fieldAlternative = grammar.Language.Field("alternative")
	fieldArgument    = grammar.Language.Field("argument")
	fieldArguments   = grammar.Language.Field("arguments")
	fieldConsequence = grammar.Language.Field("consequence")
	fieldDeclarator  = grammar.Language.Field("declarator")
	fieldField       = grammar.Language.Field("field")
	fieldIndices     = grammar.Language.Field("indices")
	fieldOperator    = grammar.Language.Field("operator")
	fieldParameters  = grammar.Language.Field("parameters")
	fieldPlacement   = grammar.Language.Field("placement")
	fieldRight       = grammar.Language.Field("right")
	fieldType        = grammar.Language.Field("type")
	fieldValue       = grammar.Language.Field("value")
)
