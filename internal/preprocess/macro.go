package preprocess

import (
	"bytes"
	"slices"
	"strconv"
	"sync"
)

type macroKind uint8

const (
	ordinaryMacro  macroKind = iota
	conditionMacro           // only #if sees it: a guess, or a definition that would erase a qualifier
	lineMacro
	fileMacro
	pragmaMacro
	openHeader // not a macro, but the state of a file that is being read
	doneHeader // or has been
)

// macro is the value of a symbol; nil means undefined.
type macro struct {
	kind    macroKind
	dialect dialect
	text    []byte  // all that follows the name
	nesting int     // of an openHeader
	header  *Output // of a doneHeader

	parse, evaluate sync.Once
	definition      definition
	value           number
}

type definition struct {
	isFunction, isVariadic bool
	parameters             int
	body                   []bodyToken
}

type bodyToken struct {
	token
	parameter int  // -1 if it is none
	isPlain   bool // it stands for itself
}

func sameMacro(a, b *macro) bool {
	return a == b || a != nil && b != nil && a.kind == b.kind && a.dialect == b.dialect &&
		a.nesting == b.nesting && a.header == b.header && bytes.Equal(a.text, b.text)
}

// Projects define these away for compilers that lack them, but the analysis must see them.
var qualifiers = []string{
	"__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__",
	"__launch_bounds__", "__grid_constant__", "__forceinline__", "SYCL_EXTERNAL",
}

var builtinMacros = map[string]*macro{
	"__LINE__": {kind: lineMacro},
	"__FILE__": {kind: fileMacro},
	"_Pragma":  {kind: pragmaMacro, text: []byte("(text)")},
}

func newMacro(name string, text []byte, dialect dialect) *macro {
	if builtin := builtinMacros[name]; builtin != nil {
		return builtin
	}
	m := &macro{text: text, dialect: dialect}
	if slices.Contains(qualifiers, name) {
		m.kind = conditionMacro
	}
	return m
}

func guessedMacro(value int64) *macro {
	return &macro{kind: conditionMacro, text: strconv.AppendInt([]byte{' '}, value, 10)}
}

func (m *macro) parsed() *definition {
	m.parse.Do(func() {
		d := &m.definition
		lex := lexer{src: m.text, dialect: m.dialect}
		var names []string
		if d.isFunction = hasAt(m.text, 0, "("); d.isFunction {
			names, d.isVariadic = parseParameters(&lex)
		}
		d.parameters = len(names)
		tokens := lex.rest(make([]token, 0, 64))
		d.body = make([]bodyToken, 0, len(tokens))
		for _, t := range tokens {
			parameter := slices.Index(names, string(t.text))
			d.body = append(d.body, bodyToken{t, parameter, parameter < 0 && t.text[0] != '#' && !t.is("__VA_OPT__")})
		}
	})
	return &m.definition
}

func parseParameters(lex *lexer) (names []string, isVariadic bool) {
	previous := lex.next()
	for t := lex.next(); t.kind != tokenEnd && !t.is(")"); previous, t = t, lex.next() {
		switch {
		case t.kind == tokenName:
			names = append(names, string(t.text))
		case t.is("..."):
			isVariadic = true
			if previous.kind != tokenName {
				names = append(names, "__VA_ARGS__")
			}
		}
	}
	return names, isVariadic
}

// constant is the macro's value if that is plain to see.
func (m *macro) constant() number {
	m.evaluate.Do(func() { m.value = m.findConstant() })
	return m.value
}

func (m *macro) findConstant() number {
	const longestConstant = 200 // leaves room for a comment
	if len(m.text) > longestConstant || hasAt(m.text, 0, "(") {
		return number{unknown: true}
	}
	lex := lexer{src: m.text, dialect: m.dialect}
	if parsed := parseExpression(lex.rest(make([]token, 0, 8))); parsed != nil {
		return parsed.evaluate(func(*expression) number { return number{unknown: true} })
	}
	return number{unknown: true}
}

// symbol numbers a name that may be defined somewhere in the project.
// No other name can be a macro, so no reading depends on one.
type symbol int32

type symbolTable struct {
	numbers map[string]symbol
	sieve   [sieveBits / 64]uint64 // spares nearly every ordinary name the map
	// rolled is a second sieve, by a hash that can be taken without knowing where a name ends.
	rolled [1 << 16]uint8
}

const sieveBits = 1 << 17

func sieveIndex[T string | []byte](name T) uint32 {
	size := len(name)
	mixed := uint32(name[0]) | uint32(name[size/2])<<7 | uint32(name[size-1])<<14 | uint32(size)<<21
	return mixed * 2654435761 >> 15
}

func roll(hash uint16, c byte) uint16 { return hash*33 + uint16(c) }

func (s *symbolTable) add(name string) {
	if _, exists := s.numbers[name]; exists || name == "" {
		return
	}
	s.numbers[name] = symbol(len(s.numbers))
	var hash uint16
	for i := range len(name) {
		hash = roll(hash, name[i])
	}
	s.rolled[hash] = 1
	index := sieveIndex(name)
	s.sieve[index/64] |= 1 << (index % 64)
}

func (s *symbolTable) find(name []byte) (symbol, bool) {
	if index := sieveIndex(name); s.sieve[index/64]&(1<<(index%64)) == 0 {
		return 0, false
	}
	found, exists := s.numbers[string(name)]
	return found, exists
}
