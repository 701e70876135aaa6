package syntax

import (
	"slices"

	"offlint/internal/frontend/fortran/prescan"
	"offlint/internal/ir"
)

// A symbol is a token as the grammar sees it. All names are one symbol, all
// constants another, and so are the operators of one precedence.
type symbol uint8

const (
	stray symbol = iota
	nameSymbol
	constantSymbol
	openParenthesis
	closeParenthesis
	openBracket
	closeBracket
	openConstructor
	closeConstructor
	openLaunch
	closeLaunch
	comma
	colon
	doubleColon
	equals
	arrow
	percent
	question
	dots
	sign
	star
	slash
	power
	doubleSlash
	relation
	not
	and
	or
	equivalence
	definedOperator
)

var symbolSpellings = [...]string{
	stray: "#", nameSymbol: "x", constantSymbol: "1", openParenthesis: "(", closeParenthesis: ")",
	openBracket: "[", closeBracket: "]", openConstructor: "(/", closeConstructor: "/)", openLaunch: "<<<", closeLaunch: ">>>",
	comma: ",", colon: ":", doubleColon: "::", equals: "=", arrow: "=>", percent: "%", question: "?", dots: "..",
	sign: "+", star: "*", slash: "/", power: "**", doubleSlash: "//", relation: "==",
	not: ".not.", and: ".and.", or: ".or.", equivalence: ".eqv.", definedOperator: ".defined.",
}

// Token is a name, a constant, an operator or punctuation.
type Token struct {
	start, end int32 // in the text of its batch
	From, To   int32 // in the prescanner's input
	symbol     symbol
	Op         ir.Op          // of an operator
	Literal    ir.LiteralKind // of a constant
}

// IsName reports whether the token is a name.
func (t *Token) IsName() bool { return t.symbol == nameSymbol }

type operator struct {
	spelling string
	symbol   symbol
	op       ir.Op
}

// punctuation is indexed by first character, leaves out loneSymbols, and lists longer spellings first.
var punctuation = [256][]operator{
	'(': {{"(/", openConstructor, 0}},
	'[': {{"[", openBracket, 0}},
	']': {{"]", closeBracket, 0}},
	':': {{"::", doubleColon, 0}, {":", colon, 0}},
	'?': {{"?", question, 0}},
	'+': {{"+", sign, ir.Add}},
	'-': {{"-", sign, ir.Subtract}},
	'*': {{"**", power, ir.Power}, {"*", star, ir.Multiply}},
	'=': {{"==", relation, ir.Equal}, {"=>", arrow, 0}, {"=", equals, 0}},
	'/': {{"/)", closeConstructor, 0}, {"//", doubleSlash, ir.OtherOp}, {"/=", relation, ir.NotEqual}, {"/", slash, ir.Divide}},
	'<': {{"<<<", openLaunch, 0}, {"<=", relation, ir.LessEqual}, {"<>", relation, ir.NotEqual}, {"<", relation, ir.Less}},
	'>': {{">>>", closeLaunch, 0}, {">=", relation, ir.GreaterEqual}, {">", relation, ir.Greater}},
	'.': {
		{".and.", and, ir.And}, {".or.", or, ir.Or}, {".not.", not, ir.Not},
		{".eq.", relation, ir.Equal}, {".ne.", relation, ir.NotEqual}, {".lt.", relation, ir.Less},
		{".le.", relation, ir.LessEqual}, {".gt.", relation, ir.Greater}, {".ge.", relation, ir.GreaterEqual},
		{".eqv.", equivalence, ir.Equal}, {".neqv.", equivalence, ir.NotEqual}, {".xor.", equivalence, ir.NotEqual},
		{"..", dots, 0},
	},
}

// loneSymbols are the commonest punctuation, which needs no search. "(" may also start "(/".
var loneSymbols = [256]symbol{'(': openParenthesis, ')': closeParenthesis, ',': comma, '%': percent}

// A class is a token without its place.
type class struct {
	symbol  symbol
	op      ir.Op
	literal ir.LiteralKind
}

// token moves past the next token.
func (c *Cursor) token() class {
	first := c.Peek()
	switch {
	case prescan.IsDigit(first), first == '.' && prescan.IsDigit(c.ahead(1)):
		return c.number()
	case prescan.IsWord(first):
		return c.word()
	case first == '\'':
		c.At = min(c.At+2, len(c.Text))
		if radix := c.Peek(); (radix == 'x' || radix == 'z' || radix == 'o' || radix == 'b') && !prescan.IsWord(c.ahead(1)) {
			c.At++
			return class{symbol: constantSymbol, literal: ir.IntLiteral}
		}
		return class{symbol: constantSymbol, literal: ir.StringLiteral}
	}
	for i := range punctuation[first] {
		if p := &punctuation[first][i]; c.Skip(p.spelling) {
			return class{symbol: p.symbol, op: p.op}
		}
	}
	if c.Skip(".true.") || c.Skip(".false.") {
		c.kindSuffix()
		return class{symbol: constantSymbol, literal: ir.BoolLiteral}
	}
	if length := c.dottedLength(); length > 0 && !c.isOperatorAt(length-1) {
		c.At += length
		return class{symbol: definedOperator, op: ir.OtherOp}
	}
	if c.At++; first == '.' && prescan.IsLetter(c.Peek()) { // a field of a DEC record
		return class{symbol: percent}
	}
	return class{}
}

// isOperatorAt reports whether an intrinsic operator starts some way ahead, as after the field in "a.b.eq.0".
func (c *Cursor) isOperatorAt(distance int) bool {
	rest := Cursor{Text: c.Text, At: c.At + distance}
	return slices.ContainsFunc(punctuation['.'], func(p operator) bool { return p.symbol != dots && rest.Skip(p.spelling) })
}

// word reads a name, a keyword of two words, or a string with a prefix: z'ff', c_char_'text'.
func (c *Cursor) word() class {
	name := c.Name()
	switch {
	case c.Peek() == ' ':
		c.At = name.Start
		if !c.Skip("double precision") && !c.Skip("double complex") && !c.Skip("in out") {
			c.At = name.End
		}
		return class{symbol: nameSymbol}
	case !c.Skip("''"):
		return class{symbol: nameSymbol}
	case c.Text[name.End-1] == '_':
		return class{symbol: constantSymbol, literal: ir.StringLiteral}
	}
	return class{symbol: constantSymbol, literal: ir.IntLiteral}
}

// dottedLength returns the length of the ".word." that comes next, or 0.
func (c *Cursor) dottedLength() int {
	length := 1
	for prescan.IsLetter(c.ahead(length)) {
		length++
	}
	if c.Peek() != '.' || length == 1 || c.ahead(length) != '.' {
		return 0
	}
	return length + 1
}

func (c *Cursor) number() class {
	token := class{symbol: constantSymbol, literal: ir.IntLiteral}
	c.Number()
	if c.dottedLength() == 0 && c.Skip(".") {
		c.Number()
		token.literal = ir.RealLiteral
	}
	if letter := c.Peek(); letter == 'e' || letter == 'd' || letter == 'q' {
		length := 1
		if c.ahead(1) == '+' || c.ahead(1) == '-' {
			length++
		}
		if prescan.IsDigit(c.ahead(length)) {
			c.At += length
			c.Number()
			token.literal = ir.RealLiteral
		}
	}
	if c.kindSuffix(); c.Text[c.At-1] == '_' && c.Skip("''") {
		token.literal = ir.StringLiteral
	}
	return token
}

func (c *Cursor) kindSuffix() {
	if c.Peek() == '_' {
		c.Name()
	}
}
