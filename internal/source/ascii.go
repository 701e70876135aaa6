package source

import (
	"encoding/binary"
	"math/bits"
)

// IsDigit reports whether a byte is a decimal digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsLetter reports whether a byte is an ASCII letter.
func IsLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsNameByte reports whether c may be part of an identifier.
func IsNameByte(c byte) bool { return IsLetter(c) || IsDigit(c) || c == '_' }

// SkipSpaces passes a run of spaces, eight at a time. Near the end of the text it may stop early.
func SkipSpaces(text []byte, at int) int {
	const eightSpaces = 0x2020202020202020
	for spaces := 8; spaces == 8 && at+8 <= len(text); at += spaces {
		spaces = bits.TrailingZeros64(binary.LittleEndian.Uint64(text[at:])^eightSpaces) / 8
	}
	return at
}
