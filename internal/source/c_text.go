package source

import (
	"bytes"
	"slices"
)

// maxRawDelimiter is the language's limit on the delimiter of a raw string.
const maxRawDelimiter = 16

// RawStringLength measures the C++ raw string whose opening quote starts text. It
// returns 0 if no delimiter follows the quote, and all of text if the string is never closed.
func RawStringLength(text []byte) int {
	open := bytes.IndexByte(text[:min(len(text), maxRawDelimiter+2)], '(')
	if open < 0 {
		return 0
	}
	_, after, _ := bytes.Cut(text[open:], []byte(")"+string(text[1:open])+`"`))
	return len(text) - len(after)
}

// IsRawPrefix reports whether a word before a quote makes a raw string of it.
func IsRawPrefix(word string) bool {
	return slices.Contains([]string{"R", "LR", "uR", "UR", "u8R"}, word)
}

// SpliceLength measures the backslash and line break that text starts with, or returns 0.
func SpliceLength(text []byte) int {
	if rest := bytes.TrimLeft(text[1:], " \t\r"); text[0] == '\\' && bytes.HasPrefix(rest, []byte("\n")) {
		return len(text) - len(rest) + 1
	}
	return 0
}

// CommentLength measures the C comment that text starts with, or returns 0.
func CommentLength(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		return lengthInLine(text, '\n')
	case bytes.HasPrefix(text, []byte("/*")):
		_, after, _ := bytes.Cut(text[len("/*"):], []byte("*/"))
		return len(text) - len(after)
	}
	return 0
}

// QuotedLength measures the literal whose quote starts text. One that is never closed ends with its line.
func QuotedLength(text []byte) int { return lengthInLine(text, text[0]) }

// lengthInLine measures a token that ends with closer, or before the end of the logical line.
func lengthInLine(text []byte, closer byte) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\n':
			return len(bytes.TrimRight(text[:i], "\r"))
		case closer:
			return i + 1
		case '\\':
			i += max(SpliceLength(text[i:])-1, 1)
		}
	}
	return len(text)
}
