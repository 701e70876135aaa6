package source

// IsDigit reports whether a byte is a decimal digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsLetter reports whether a byte is an ASCII letter.
func IsLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsNameByte reports whether c may be part of an identifier.
func IsNameByte(c byte) bool { return IsLetter(c) || IsDigit(c) || c == '_' }
