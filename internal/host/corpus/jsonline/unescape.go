package jsonline

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// A kernel checks and unescapes the start of src, which lies in a JSON string. It takes only whole
// characters and escapes. It stops before a quote, a fault or a surrogate, and may stop sooner.
// dst is as long as src or longer, lies apart from it, and may be overwritten up to that length.
type kernel func(dst, src []byte) (written, read int)

// meanings has the byte that each escape of two bytes stands for.
var meanings = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape goes on where k stops. It stops only at a quote, a fault or the end of src, or when dst
// has no room for another character.
func (k kernel) unescape(dst, src []byte) (written, read int) {
	for {
		w, r := k(dst[written:], src[read:min(len(src), read+len(dst)-written)])
		written += w
		read += r
		if read == len(src) || src[read] == '"' {
			return written, read
		}
		// Escapes come in runs, and a kernel that left one would leave the next.
		for more := true; more; more = read < len(src) && src[read] == '\\' {
			char, size := next(src[read:])
			if size == 0 || len(dst)-written < utf8.UTFMax {
				return written, read
			}
			written += utf8.EncodeRune(dst[written:], char)
			read += size
		}
	}
}

// portable is the kernel for any CPU.
func portable(dst, src []byte) (written, read int) {
	const ones = 0x0101010101010101
	for read+8 <= len(src) {
		word := binary.LittleEndian.Uint64(src[read:])
		binary.LittleEndian.PutUint64(dst[written:], word)
		// A borrow can mark a plain byte only after one that is not.
		marks := (word | (word - ' '*ones) | ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones)) & (0x80 * ones)
		if marks == 0 {
			written += 8
			read += 8
			continue
		}
		plain := bits.TrailingZeros64(marks) / 8
		written += plain
		read += plain
		if plain > 0 && src[read] >= utf8.RuneSelf {
			continue // so that the whole character is copied
		}
		switch c := src[read]; {
		case c >= utf8.RuneSelf:
			_, size := utf8.DecodeRune(src[read:])
			if size == 1 {
				return written, read
			}
			written += size
			read += size
		case c == '\\' && read+1 < len(src) && meanings[src[read+1]] != 0:
			dst[written] = meanings[src[read+1]]
			written++
			read += 2
		default:
			return written, read
		}
	}
	return written, read
}

// next returns the character or escape at the start of src, which is not empty. The size is 0 at a
// quote or a fault. A lone surrogate is U+FFFD.
func next(src []byte) (char rune, size int) {
	switch c := src[0]; {
	case c == '"' || c < ' ':
		return 0, 0
	case c != '\\':
		char, size = utf8.DecodeRune(src)
		if char == utf8.RuneError && size == 1 {
			return 0, 0
		}
		return char, size
	case len(src) > 1 && meanings[src[1]] != 0:
		return rune(meanings[src[1]]), 2
	}
	char = codeUnit(src)
	if char < 0 {
		return 0, 0
	}
	if !utf16.IsSurrogate(char) {
		return char, 6
	}
	if pair := utf16.DecodeRune(char, codeUnit(src[6:])); pair != utf8.RuneError {
		return pair, 12
	}
	return utf8.RuneError, 6
}

// hexDigits has one more than each digit's value.
var hexDigits = [256]byte{
	'0': 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
	'A': 11, 12, 13, 14, 15, 16,
	'a': 11, 12, 13, 14, 15, 16,
}

// codeUnit returns the value of the \uXXXX at the start of src, or a negative one if there is none.
func codeUnit(src []byte) rune {
	if len(src) < 6 || src[0] != '\\' || src[1] != 'u' {
		return -1
	}
	digit := func(c byte) rune { return rune(hexDigits[c]) - 1 }
	return digit(src[2])<<12 | digit(src[3])<<8 | digit(src[4])<<4 | digit(src[5])
}
