package jsondoc

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// Unquote returns the text of a valid JSON string, in place unless it has escapes.
func Unquote(raw jsontext.Value) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // the file was validated
	return text
}

// children yields the values inside raw, a valid array or object, as slices of raw.
// An object yields names and values in turn.
func children(raw jsontext.Value) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		for value, rest := FirstValue(raw[1:]); value != nil && yield(value); {
			value, rest = FirstValue(rest)
		}
	}
}

// FirstValue cuts the next value from the inside of a valid array or object, or returns nil at its
// end. A decoder would check it all again, at each level.
func FirstValue(s []byte) (value, rest []byte) {
	for s[0] <= ' ' || s[0] == ',' || s[0] == ':' {
		s = s[1:]
	}
	if s[0] != '"' && s[0] != '[' && s[0] != '{' {
		if end := bytes.IndexAny(s, ",]} \t\r\n"); end > 0 {
			return s[:end], s[end:]
		}
		return nil, nil
	}
	for i, depth := 0, 0; ; i++ {
		for s[i] == ' ' {
			i++
		}
		switch s[i] {
		case '"':
			for i++; s[i] != '"'; i++ {
				if s[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		default:
			continue
		}
		if depth == 0 {
			return s[:i+1], s[i+1:]
		}
	}
}

// Pair returns the elements of an array of two. It is false for any other value.
func Pair(raw jsontext.Value) (parts [2]jsontext.Value, ok bool) {
	if raw.Kind() != '[' {
		return parts, false
	}
	rest := raw[1:]
	for i := range parts {
		parts[i], rest = FirstValue(rest)
		if parts[i] == nil {
			return parts, false
		}
	}
	third, _ := FirstValue(rest)
	return parts, third == nil
}
