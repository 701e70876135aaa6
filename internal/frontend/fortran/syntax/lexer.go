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
func (l *lexer) run(head *Head) (fault string) {
	if forms[head.Kind] == declareForm {
		l.emit(nameSymbol, head.Start)
	}
	isAccess := head.Kind == Attribute && l.Text[head.Start] == 'p'
	hasGenerics := isAccess || head.Kind == Use || head.Kind == Generic || head.Kind == Interface
	first := len(l.batch.tokens)
	for l.Skip(" "); !l.Done(); l.Skip(" ") {
		switch start, c := l.At, l.Peek(); {
		case loneSymbols[c] != stray && (c != '(' || l.ahead(1) != '/'):
			l.At++
			l.emit(loneSymbols[c], start)
		case hasGenerics && prescan.IsLetter(c):
			l.GenericName()
			l.emit(nameSymbol, start)
		case head.Kind == TypeDeclaration && start == head.Rest.Start+1 && l.Text[start-1] == '*' && prescan.IsDigit(c):
			l.Number() // "real*8d1" holds no exponent
			l.emit(constantSymbol, start)
		case head.Kind == TypeDeclaration && start == head.Rest.Start && l.namesStructure(): // "record /t/" reads as "type(t)"
			l.Skip("/")
			l.emit(openParenthesis, start)
			l.emit(nameSymbol, l.Name().Start)
			l.Skip("/")
			l.emit(closeParenthesis, l.At-1)
		default:
			class := l.token()
			token := l.emit(class.symbol, start)
			if token.Op, token.Literal = class.op, class.literal; class.symbol == constantSymbol {
				l.keepString(token, start)
			}
		}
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

// emit adds a token that ends at the cursor. It is filled in where it lies, since copying one that was just written stalls the processor.
func (l *lexer) emit(symbol symbol, start int) *Token {
	b, end := l.batch, l.At
	if l.Text[end-1] == ' ' {
		end--
	}
	b.tokens, b.shapes = lists.Push(b.tokens, Token{}), append(b.shapes, byte(symbol))
	token := &b.tokens[len(b.tokens)-1]
	token.symbol, token.From, token.To = symbol, l.from.Offsets[start], l.from.Offsets[end-1]+1
	token.start, token.end = int32(l.base+start), int32(l.base+end)
	return token
}

// keepString gives a constant that ends in a string its content as its text.
func (l *lexer) keepString(token *Token, start int) {
	b, end := l.batch, int(token.end)-l.base
	if l.Text[end-1] != '\'' {
		return
	}
	token.start = int32(len(b.bytes))
	if token.Literal == ir.IntLiteral {
		b.bytes = append(b.bytes, l.Text[start])
	}
	b.bytes = append(b.bytes, l.from.StringAt(end-2)...)
	token.end = int32(len(b.bytes))
}
