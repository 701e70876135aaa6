package syntax

import (
	"offlint/internal/frontend/fortran/prescan"
	"offlint/internal/ir"
	"offlint/internal/lists"
)

// Why a statement was not read.
const (
	NotUnderstood = "the statement is not valid Fortran, or uses an unknown extension"
	unknownWord   = "the statement starts with an unknown word, perhaps a macro that is not defined"
)

// Statement is a parsed statement, or the guard or the action of a one-line if, where or forall.
type Statement struct {
	Kind           Kind
	Label, DoLabel int
	From, To       int // in the prescanner's input
	Start          int // its place, for prescan.Reader.Seek
	Fault          string
	Tokens         []Token // of what follows its keyword; a declaration's keyword is its first token
	Directive      *ir.Directive

	batch         *Batch
	name          Extent
	tokens, shape Extent
	tree          tree
	needsTree     bool
}

// First returns the first child of the tree's root, which is absent if the statement has no tree.
func (s *Statement) First() Node {
	return Node{s, 1, int32(len(s.tree))}
}

// Name returns the name of the construct that the statement opens.
func (s *Statement) Name() string { return s.batch.text[s.name.Start:s.name.End] }

// TextOf returns a token's text. A string's is its content; that of z'ff' is "zff".
func (s *Statement) TextOf(token *Token) string { return s.batch.text[token.start:token.end] }

// Batch gathers statements and parses them together. It may be reused, to spare its buffers.
type Batch struct {
	Statements []Statement

	text   string
	bytes  []byte
	tokens []Token
	shapes []byte
	room   tree
}

// Reset empties the batch. Only strings that were taken from it stay valid.
func (b *Batch) Reset() {
	clear(b.Statements)
	*b = Batch{Statements: b.Statements[:0], bytes: b.bytes[:0], tokens: b.tokens[:0], shapes: b.shapes[:0], room: b.room[:0]}
}

// AddBare appends a statement that has no tokens. The result lasts until the next one is added.
func (b *Batch) AddBare(from *prescan.Statement, kind Kind) *Statement {
	b.Statements = lists.Push(b.Statements, Statement{})
	s := &b.Statements[len(b.Statements)-1]
	s.Kind, s.Label, s.From, s.To, s.Start, s.Fault, s.batch = kind, from.Label, from.From, from.To, from.Start, from.Fault, b
	return s
}

// Add appends a statement. One that guards another is followed by it.
func (b *Batch) Add(from *prescan.Statement, head Head, fixed bool) {
	b.add(from, &head, fixed)
	// At most "if (c) where (m) a = b".
	for guard := head.Kind; head.Action > 0; guard = head.Kind {
		head = Classify(Cursor{from.Text, head.Action, fixed}, InUnit)
		if !head.Kind.IsExecutable() || head.Action > 0 && (guard != If || head.Kind == If) {
			head = Head{Start: head.Start, Rest: Extent{head.Start, len(from.Text)}}
		}
		action := b.add(from, &head, fixed)
		action.Label, action.From = 0, int(from.Offsets[min(head.Start, len(from.Text)-1)])
	}
}

func (b *Batch) add(from *prescan.Statement, head *Head, fixed bool) *Statement {
	s := b.AddBare(from, head.Kind)
	s.DoLabel, s.name = head.DoLabel, b.keep(head.Name.Of(from.Text))
	s.tokens.Start, s.shape.Start = len(b.tokens), len(b.shapes)
	form := forms[head.Kind]
	b.shapes = append(b.shapes, byte(form))
	lexer := lexer{Cursor{from.Text[:head.Rest.End], head.Rest.Start, fixed}, b, from, len(b.bytes)}
	b.bytes = append(b.bytes, lexer.Text...)
	fault := lexer.run(head)
	s.tokens.End, s.shape.End = len(b.tokens), len(b.shapes)
	switch {
	case s.Fault != "":
	case head.Kind == Unknown, head.Kind == BadDeclaration:
		s.Fault = unknownWord
	case fault != "":
		s.Fault = fault
	default:
		s.needsTree = form != noForm && s.tokens.End > s.tokens.Start
	}
	return s
}

func (b *Batch) keep(text []byte) Extent {
	b.bytes = append(b.bytes, text...)
	return Extent{len(b.bytes) - len(text), len(b.bytes)}
}

// Parse gives each statement its tree or a Fault.
func (b *Batch) Parse(cache *Cache) {
	b.text = string(b.bytes)
	trees := assembler{cache, b.room}
	for i := range b.Statements {
		s := &b.Statements[i]
		if s.Tokens = b.tokens[s.tokens.Start:s.tokens.End]; s.needsTree {
			if s.tree = trees.treeOf(s.shape.Of(b.shapes)); s.tree == nil {
				s.Fault = NotUnderstood
			}
		}
	}
	b.room = trees.room
}
