package fixes

import (
	"bytes"

	"offlint/internal/source"
)

func (v view) readC() {
	content := v.file.Content
	v.code = bytes.Clone(content)
	fill(v.code[:v.file.LineStart(1)], ' ')
	for offset := v.file.LineStart(1); offset < len(content); {
		length, with := v.hiddenC(offset)
		fill(v.code[offset:offset+length], with)
		offset += max(length, 1)
	}
	offset := 0
	for line := range bytes.Lines(v.code) {
		if start := v.skip(offset); v.at(start) == '#' {
			end := offset + len(bytes.TrimRight(line, "\r\n"))
			v.hashes = append(v.hashes, newHashLine(extent{start, end}, v.oneLine(extent{start, end})))
		}
		offset += len(line)
	}
}

// hiddenC measures the comment, literal or line splice at an offset, and says what stands for it.
func (v view) hiddenC(offset int) (length int, with byte) {
	rest := v.file.Content[offset:]
	switch rest[0] {
	case '\\':
		return source.SpliceLength(rest), ' '
	case '/':
		return source.CommentLength(rest), ' '
	case '\'':
		// After a number, it separates digits.
		if word := v.wordBefore(offset); !source.IsNameByte(v.at(offset-1)) || !source.IsDigit(word[0]) {
			return source.QuotedLength(rest), '"'
		}
	case '"':
		if v.at(offset-1) == 'R' && source.IsRawPrefix(v.wordBefore(offset)) {
			if length := source.RawStringLength(rest); length > 0 {
				return length, '"'
			}
		}
		return source.QuotedLength(rest), '"'
	}
	return 0, ' '
}
