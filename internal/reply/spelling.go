package reply

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/jinja"
)

const hexDigits = "0123456789abcdef"

// appendEscaped appends text as it stands within a JSON string.
func appendEscaped(dst, text []byte) []byte {
	start := 0
	for i, b := range text {
		if b >= ' ' && b != '"' && b != '\\' {
			continue
		}
		dst = append(dst, text[start:i]...)
		start = i + 1
		if short := strings.IndexByte("\"\\\n\r\t", b); short >= 0 {
			dst = append(dst, '\\', `"\nrt`[short])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[b>>4], hexDigits[b&15])
		}
	}
	return append(dst, text[start:]...)
}

// unescape is the inverse, for text that is valid within a JSON string.
func unescape(escaped []byte) []byte {
	v, _ := jinja.ParseJSON(`"` + string(escaped) + `"`)
	return []byte(v.Text())
}

// hexLength returns how many digits follow the letter of an escape.
func hexLength(letter byte) int {
	switch letter {
	case 'x':
		return 2
	case 'u':
		return 4
	case 'U':
		return 8
	}
	return 0
}

// addEscape adds the escape of JSON or Python that starts text. It returns its length, or zero if
// that takes more text. A backslash that starts none stands for itself, as in Python.
func addEscape(out *Text, text []byte) int {
	if len(text) < 2 {
		return 0
	}
	switch letter := text[1]; letter {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		out.Add(text[:2])
		return 2
	case '\'':
		out.AddString("'")
		return 2
	case 'x', 'u', 'U':
		size := 2 + hexLength(letter)
		digits := text[2:min(size, len(text))]
		code, err := strconv.ParseUint("0"+string(digits), 16, 32)
		switch {
		case err != nil:
		case len(text) < size:
			return 0
		case letter == 'u':
			out.Add(text[:size])
			return size
		case code <= utf8.MaxRune:
			out.AddEscaped(utf8.AppendRune(nil, rune(code)))
			return size
		}
	}
	out.AddString(`\\`)
	return 1
}

// scalar returns a constant or a number as JSON has it, and its kind, or zero for any other word.
func scalar(word string) (string, Kinds) {
	switch word {
	case "true", "True":
		return "true", Boolean
	case "false", "False":
		return "false", Boolean
	case "null", "None":
		return "null", Null
	}
	return word, numberKind(word)
}

func numberKind(word string) Kinds {
	digits := func(text string) (rest string, some bool) {
		rest = strings.TrimLeft(text, "0123456789")
		return rest, len(rest) < len(text)
	}
	whole := strings.TrimPrefix(word, "-")
	rest, ok := digits(whole)
	if !ok || whole[0] == '0' && len(whole)-len(rest) > 1 {
		return 0
	}
	if rest == "" {
		return Integer
	}
	if rest[0] == '.' {
		rest, ok = digits(rest[1:])
	}
	if ok && rest != "" && rest[0]|0x20 == 'e' {
		rest = rest[1:]
		if rest != "" && (rest[0] == '+' || rest[0] == '-') {
			rest = rest[1:]
		}
		rest, ok = digits(rest)
	}
	if !ok || rest != "" {
		return 0
	}
	return Fraction
}
