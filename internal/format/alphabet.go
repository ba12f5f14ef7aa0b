package format

// ByteChar returns the character that stands for b in byte-level token spellings.
func ByteChar(b byte) rune {
	switch {
	case b <= ' ':
		return 0x100 + rune(b)
	case b >= 0x7F && b <= 0xA0:
		return 0x121 + rune(b-0x7F)
	case b == 0xAD:
		return 0x143
	}
	return rune(b)
}

// CharByte is the inverse of ByteChar.
func CharByte(r rune) (byte, bool) {
	switch {
	case r >= 0x100 && r <= 0x120:
		return byte(r - 0x100), true
	case r >= 0x121 && r <= 0x142:
		return byte(r-0x121) + 0x7F, true
	case r == 0x143:
		return 0xAD, true
	}
	return byte(r), r >= 0 && r < 0x100 && ByteChar(byte(r)) == r
}

// ToAlphabet spells raw bytes in the byte-level alphabet.
func ToAlphabet(raw string) string {
	out := make([]rune, len(raw))
	for i := range out {
		out[i] = ByteChar(raw[i])
	}
	return string(out)
}

// FromAlphabet returns the bytes that token spells. A token with a character outside the
// alphabet comes back unchanged, with false.
func FromAlphabet(token string) (string, bool) {
	out := make([]byte, 0, len(token))
	for _, r := range token {
		b, ok := CharByte(r)
		if !ok {
			return token, false
		}
		out = append(out, b)
	}
	return string(out), true
}
