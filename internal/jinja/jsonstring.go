package jinja

import (
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// Nearly all of a request's bytes are in its strings, so those are read a word at a time.

// string may unescape in place, as no escape is shorter than its meaning.
func (p *jsonParser) string(inPlace bool) Value {
	var built []byte // once there is an escape
	p.at++
	for from := p.at; p.fault == ""; from = p.at {
		p.at += plainRun(p.text[from:])
		run := p.text[from:p.at]
		switch {
		case p.at == len(p.text) || p.text[p.at] < ' ':
			p.want("the end of the string", false)
		case p.text[p.at] == '"':
			p.at++
			if built == nil {
				return Untrusted(run)
			}
			return Untrusted(stringOf(append(built, run...)))
		case p.skipping:
			p.escape()
		case built != nil:
			built = append(built, run...)
			built = utf8.AppendRune(built, p.escape())
		case inPlace:
			built = p.own[from:p.at]
			built = utf8.AppendRune(built, p.escape())
		default:
			built = append(make([]byte, 0, len(run)+unescapedSize(p.text[p.at:])), run...)
			built = utf8.AppendRune(built, p.escape())
		}
	}
	return Untrusted("")
}

// stringOf is safe since only the parser writes to b, and never to bytes that it has handed out.
func stringOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// plainRun returns how many bytes s has before its first quote, backslash or control character.
func plainRun(s string) int {
	const ones = 0x0101010101010101
	rest := s
	for ; len(rest) >= 8; rest = rest[8:] {
		w := uint64(rest[0]) | uint64(rest[1])<<8 | uint64(rest[2])<<16 | uint64(rest[3])<<24 |
			uint64(rest[4])<<32 | uint64(rest[5])<<40 | uint64(rest[6])<<48 | uint64(rest[7])<<56
		// With its second bit flipped, a quote is a space, and so the least byte above the controls.
		// A borrow can mark only bytes after the first that is truly marked.
		quoteOrControl := (w ^ 2*ones) - (' '+1)*ones
		backslash := (w ^ '\\'*ones) - ones
		if marks := (quoteOrControl | backslash) &^ w & (0x80 * ones); marks != 0 {
			return len(s) - len(rest) + bits.TrailingZeros64(marks)/8
		}
	}
	return len(s) - len(rest) + plainRunByBytes(rest)
}

// plainRunByBytes is plainRun's slow twin.
func plainRunByBytes(s string) int {
	for i := range len(s) {
		if s[i] == '"' || s[i] == '\\' || s[i] < ' ' {
			return i
		}
	}
	return len(s)
}

// unescapedSize returns room for the rest of a string, which starts with an escape and ends at a
// quote after an even number of backslashes.
func unescapedSize(s string) int {
	for end := 0; ; end++ {
		next := strings.IndexByte(s[end:], '"')
		if next < 0 {
			return 0
		}
		end += next
		if backslashes := end - len(strings.TrimRight(s[:end], `\`)); backslashes%2 == 0 {
			return end
		}
	}
}

// escape gives U+FFFD for half of a surrogate pair.
func (p *jsonParser) escape() rune {
	rest := p.text[p.at:]
	if r := codeUnit(rest); r >= 0 {
		p.at += 6
		if !utf16.IsSurrogate(r) {
			return r
		}
		r = utf16.DecodeRune(r, codeUnit(rest[6:]))
		if r != utf8.RuneError {
			p.at += 6
		}
		return r
	}
	const letters, meanings = `n"t\/rbf`, "\n\"\t\\/\r\b\f"
	for i := 0; i < len(letters) && len(rest) > 1; i++ {
		if letters[i] == rest[1] {
			p.at += 2
			return rune(meanings[i])
		}
	}
	p.want("an escape", false)
	return 0
}

// codeUnit returns the number of the \u escape that s starts with, or -1.
func codeUnit(s string) (unit rune) {
	if len(s) < 6 || s[:2] != `\u` {
		return -1
	}
	for _, c := range []byte(s[2:6]) {
		isDigit := c-'0' < 10
		if !isDigit && (c|0x20)-'a' >= 6 {
			return -1
		}
		unit = unit<<4 | rune(c&15+c>>6*9)
	}
	return unit
}
