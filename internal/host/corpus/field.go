package corpus

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// recordParser takes one string field from lines of JSON. It allocates nothing once warm.
type recordParser struct {
	field   string
	line    bytes.Buffer
	decoder jsontext.Decoder
	name    []byte
}

// members checks all of line, and calls visit with each member's unquoted name and its value.
func (p *recordParser) members(line []byte, visit func(name []byte, value jsontext.Value)) error {
	d := &p.decoder
	p.line = *bytes.NewBuffer(line)
	d.Reset(&p.line, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // a lone surrogate becomes U+FFFD
	switch d.PeekKind() {
	case '{':
	case '[':
		return errors.New("an array, where JSON Lines has one object a line; convert it with jq -c '.[]'")
	default:
		return fmt.Errorf("%.20q is not a JSON object; for plain text, use -format text or -format lines", line)
	}
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != '}' {
		var value jsontext.Value
		if value, err = d.ReadValue(); err == nil {
			p.name = unquote(p.name, value)
			value, err = d.ReadValue()
			visit(p.name, value)
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	switch syntax, ok := errors.AsType[*jsontext.SyntacticError](err); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON object does not end on this line; JSON Lines has one whole object a line")
	case ok:
		return fmt.Errorf("invalid JSON: %w", syntax.Err)
	case len(bytes.Trim(line[d.InputOffset():], " \t\r\n")) > 0:
		return errors.New("more follows the JSON object; JSON Lines has one object a line")
	}
	return err
}

// member returns the value of the longest key that is path, or a start of it that a dot follows.
// Of a repeated key the last value counts.
func (p *recordParser) member(object []byte, path string) (found jsontext.Value, keySize int, err error) {
	err = p.members(object, func(name []byte, value jsontext.Value) {
		rest, ok := strings.CutPrefix(path, string(name))
		if ok && (rest == "" || rest[0] == '.') && len(name) >= keySize {
			end := int(p.decoder.InputOffset())
			found, keySize = object[end-len(value):end], len(name)
		}
	})
	return found, keySize, err
}

// text returns the field, which it unquotes in line's own memory.
func (p *recordParser) text(line []byte) ([]byte, error) {
	for object, path := line, p.field; ; {
		found, keySize, err := p.member(object, path)
		switch {
		case err != nil && zeroNonFinite(line):
			return p.text(line)
		case err != nil:
			return nil, err
		case found == nil || keySize < len(path) && found.Kind() != '{':
			return nil, p.missing(object, strings.TrimSuffix(p.field, path))
		case keySize < len(path):
			object, path = found, path[keySize+1:]
		case found.Kind() != '"':
			kind := strings.NewReplacer("{", "object", "[", "array", "true", "bool", "false", "bool").Replace(found.Kind().String())
			return nil, fmt.Errorf("%q is of type %s, not a string", p.field, kind)
		default:
			return unquote(found, found), nil
		}
	}
}

// missing names the first keys of a valid object, to which prefix leads.
func (p *recordParser) missing(object []byte, prefix string) error {
	var keys []string
	_ = p.members(object, func(name []byte, _ jsontext.Value) {
		if len(keys) < 10 {
			keys = append(keys, fmt.Sprintf("%.40q", prefix+string(name)))
		}
	})
	return fmt.Errorf("no key %q among [%s]; name the right one with -field", p.field, strings.Join(keys, ", "))
}

// zeroNonFinite turns each NaN, Infinity and -Infinity outside strings, which Python writes by default,
// into a zero between spaces. It reports whether there was one.
func zeroNonFinite(line []byte) (found bool) {
	quoted := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == 'N' || c == 'I' || c == '-'):
			for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
				if bytes.HasPrefix(line[i:], []byte(word)) {
					copy(line[i:i+len(word)], " 0       ")
					found = true
				}
			}
		}
	}
	return found
}

// unquote returns the text of a valid JSON string. That is never longer, so buf may be quoted itself.
// jsontext.AppendUnquote would take longer than the tokenizer to check each byte again, and would
// lose a pair that follows a lone surrogate.
func unquote(buf, quoted []byte) []byte {
	dst := buf[:0]
	for rest := quoted[1 : len(quoted)-1]; ; {
		run, after, escaped := bytes.Cut(rest, []byte(`\`))
		dst = append(dst, run...)
		rest = after
		if !escaped {
			return dst
		}
		if i := strings.IndexByte(`"\/bfnrt`, rest[0]); i >= 0 {
			dst = append(dst, "\"\\/\b\f\n\r\t"[i])
			rest = rest[1:]
			continue
		}
		r := codeUnit(rest[1:])
		rest = rest[5:]
		if utf16.IsSurrogate(r) && bytes.HasPrefix(rest, []byte(`\u`)) {
			if r = utf16.DecodeRune(r, codeUnit(rest[2:])); r != utf8.RuneError {
				rest = rest[6:]
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
}

func codeUnit(digits []byte) rune {
	var unit [2]byte
	_, _ = hex.Decode(unit[:], digits[:4]) // the string is valid
	return rune(unit[0])<<8 | rune(unit[1])
}
