package ir

import (
	"strings"
	"unicode"
)

// IsZero reports whether the literal is a number that is zero.
func (l *Literal) IsZero() bool {
	digits := strings.TrimLeft(l.Text, "0.")
	return l.Int == 0 && l.Kind != StringLiteral && (digits == "" || !unicode.IsDigit(rune(digits[0])))
}
