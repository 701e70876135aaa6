package grammars

// #cgo CFLAGS: -std=c11
// #include "bridge.h"
import "C"

import (
	"math"
	"runtime"
	"slices"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

const (
	// A parse may take this many steps. Counting steps, not time, keeps results the same on every machine.
	baseSteps    = 20_000
	stepsPerByte = 40
	// A parser never gives memory back, so one that has built more nodes than this is not kept.
	maxRetainedNodes = 1 << 16
)

// The binding sends every C allocation through Go, which doubles the cost of a parse.
func init() { C.flat_use_system_allocator() }

// Punctuation says what becomes of literal tokens that have no field.
type Punctuation bool

// The choices. Missing tokens are always kept.
const (
	KeepPunctuation Punctuation = true
	DropPunctuation Punctuation = false
)

// Language is a grammar and its idle parsers. It is safe for concurrent use.
type Language struct {
	grammar *sitter.Language
	idle    chan *C.FlatParser
}

// NewLanguage wraps a pointer to a TSLanguage.
func NewLanguage(pointer unsafe.Pointer) *Language {
	grammar := sitter.NewLanguage(pointer)
	if grammar.FieldCount() > math.MaxUint8 {
		panic("grammars: too many fields for a flat node")
	}
	return &Language{grammar: grammar, idle: make(chan *C.FlatParser, runtime.NumCPU())}
}

// Kind returns the kind of a named rule. It panics if the grammar has none.
func (l *Language) Kind(name string) Kind {
	return Kind(known(name, l.grammar.IdForNodeKind(name, true)))
}

// Token returns the kind of a literal token. It panics if the grammar has none.
func (l *Language) Token(text string) Kind {
	return Kind(known(text, l.grammar.IdForNodeKind(text, false)))
}

// Field returns a field by its name. It panics if the grammar has none.
func (l *Language) Field(name string) Field {
	return Field(known(name, l.grammar.FieldIdForName(name)))
}

func known(name string, id uint16) uint16 {
	if id == 0 {
		panic("grammars: the grammar has no " + name)
	}
	return id
}

// KindCount is one more than the highest Kind.
func (l *Language) KindCount() int { return int(l.grammar.NodeKindCount()) }

// KindName returns a rule's name or a token's text.
func (l *Language) KindName(kind Kind) string {
	if kind == ErrorKind {
		return "ERROR"
	}
	return l.grammar.NodeKindForId(uint16(kind))
}

// FieldName returns a field's name, which is empty for zero.
func (l *Language) FieldName(field Field) string { return l.grammar.FieldNameForId(uint16(field)) }

// Parse returns the tree of a text, or nil if parsing it takes more work than its length warrants.
func (l *Language) Parse(text []byte, punctuation Punctuation) Tree {
	parser := l.acquire()
	defer l.release(parser)
	C.flat_parse(parser, (*C.char)(unsafe.Pointer(unsafe.SliceData(text))), C.uint32_t(len(text)), C.bool(punctuation), baseSteps+stepsPerByte*C.int64_t(len(text)))
	if parser.count == 0 {
		return nil
	}
	return slices.Clone(unsafe.Slice((*Node)(unsafe.Pointer(parser.nodes)), parser.count))
}

func (l *Language) acquire() *C.FlatParser {
	select {
	case parser := <-l.idle:
		return parser
	default:
		return C.flat_parser_new(unsafe.Pointer(l.grammar.Inner))
	}
}

func (l *Language) release(parser *C.FlatParser) {
	if parser.count <= maxRetainedNodes {
		select {
		case l.idle <- parser:
			return
		default:
		}
	}
	C.flat_parser_delete(parser)
}
