package syntax

import (
	"fmt"

	"offlint/internal/frontend/fortran/prescan"
	"offlint/internal/ir"
	"offlint/internal/lists"
)

// The limits of one statement, which bound the depth of its tree.
const (
	MaxBrackets  = 200
	MaxOperators = 20_000 // of one expression
)

var (
	tooDeep          = fmt.Sprintf("brackets are nested deeper than the limit of %d", MaxBrackets)
	tooManyOperators = fmt.Sprintf("an expression has more operators than the limit of %d", MaxOperators)
)

// A lexer adds the tokens of one statement to a batch, which holds its text from base on.
type lexer struct {
	Cursor
	batch *Batch
	from  *prescan.Statement
	base  int
}

// run returns the limit that the statement breaks, if any.
func (l *lexer) run(head Head) (fault string) {
	if forms[head.Kind] == declareForm {
		l.emit(Token{symbol: nameSymbol}, head.Start)
	}
	isAccess := head.Kind == Attribute && l.Text[head.Start] == 'p'
	hasGenerics := isAccess || head.Kind == Use || head.Kind == Generic || head.Kind == Interface
	first := len(l.batch.tokens)
	for l.Skip(" "); !l.Done(); l.Skip(" ") {
		start := l.At
		token := Token{symbol: nameSymbol}
		switch {
		case hasGenerics && prescan.IsLetter(l.Peek()):
			l.GenericName()
		case head.Kind == TypeDeclaration && start == head.Rest.Start+1 && l.Text[start-1] == '*' && prescan.IsDigit(l.Peek()):
			l.Number() // "real*8d1" holds no exponent
			token.symbol = constantSymbol
		case head.Kind == TypeDeclaration && start == head.Rest.Start && l.namesStructure(): // "record /t/" reads as "type(t)"
			l.Skip("/")
			l.emit(Token{symbol: openParenthesis}, start)
			start = l.Name().Start
			l.emit(token, start)
			start, token.symbol = l.At, closeParenthesis
			l.Skip("/")
		default:
			token = l.token()
		}
		l.emit(token, start)
	}
	if tokens := l.batch.tokens[first:]; len(tokens) > MaxBrackets {
		return brokenLimit(tokens)
	}
	return ""
}

func (l *lexer) namesStructure() bool {
	c := l.Cursor
	return c.Skip("/") && !c.Name().IsEmpty() && c.Skip("/")
}

func brokenLimit(tokens []Token) string {
	operators := 0
	before := []int{0} // the operators that came before each open bracket
	for i := range tokens {
		switch tokens[i].symbol {
		case nameSymbol, constantSymbol:
		case openParenthesis, openBracket, openConstructor:
			operators++
			before = append(before, operators)
		case closeParenthesis, closeBracket, closeConstructor:
			operators, before = before[len(before)-1], before[:max(1, len(before)-1)]
		case comma:
			operators = before[len(before)-1]
		default:
			operators++
		}
		if len(before)-1 > MaxBrackets {
			return tooDeep
		}
		if operators > MaxOperators {
			return tooManyOperators
		}
	}
	return ""
}

// emit adds a token that ends at the cursor.
func (l *lexer) emit(token Token, start int) {
	b, end := l.batch, l.At
	if l.Text[end-1] == ' ' {
		end--
	}
	token.From, token.To = l.from.Offsets[start], l.from.Offsets[end-1]+1
	token.start, token.end = int32(l.base+start), int32(l.base+end)
	if token.symbol == constantSymbol && l.Text[end-1] == '\'' {
		token.start = int32(len(b.bytes))
		if token.Literal == ir.IntLiteral {
			b.bytes = append(b.bytes, l.Text[start])
		}
		b.bytes = append(b.bytes, l.from.StringAt(end-2)...)
		token.end = int32(len(b.bytes))
	}
	b.tokens, b.shapes = lists.Push(b.tokens, token), append(b.shapes, byte(token.symbol))
}
