// Package jsonspan finds where the values in JSON begin and end, at the speed of a search for quotes.
//
// It checks only what lies between the members or items that it yields. Whoever uses a value parses it.
package jsonspan

import "bytes"

// Blanks returns the index of the first byte from i on that is not white space, or len(data).
func Blanks(data []byte, i int) int {
	for i < len(data) && (data[i] == ' ' || data[i] == '\n' || data[i] == '\t' || data[i] == '\r') {
		i++
	}
	return i
}

// End returns the index after the value that starts at i, or -1 if data ends before that is known.
func End(data []byte, i int) int {
	if i < len(data) && data[i] != '"' && data[i] != '[' && data[i] != '{' {
		if size := bytes.IndexAny(data[i:], ",:]}[{\" \t\r\n"); size >= 0 {
			return i + size
		}
		return -1
	}
	for depth := 0; 0 <= i && i < len(data); {
		c := data[i]
		i++
		switch c {
		case '"':
			i = stringEnd(data, i)
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// stringEnd takes the index after the opening quote.
func stringEnd(data []byte, i int) int {
	for {
		size := bytes.IndexByte(data[i:], '"')
		if size < 0 {
			return -1
		}
		i += size + 1
		backslashes := 0
		for data[i-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i
		}
	}
}

// IsOne reports whether text is one array or object, with at most white space around it.
func IsOne(text []byte) bool {
	i := Blanks(text, 0)
	if i == len(text) || text[i] != '[' && text[i] != '{' {
		return false
	}
	end := End(text, i)
	return end > 0 && Blanks(text, end) == len(text)
}

// A Member is a name, which keeps its quotes, and a value. An item of an array has no name.
type Member struct{ Name, Value []byte }

// AppendMembers appends the members of an object, or the items of an array, and reports whether
// text is just that. If it is not, those before the fault are appended.
func AppendMembers(dst []Member, text []byte) (_ []Member, ok bool) {
	s := scanner{text: text}
	closer := byte(']')
	if s.take('{') {
		closer = '}'
	} else if !s.take('[') {
		return dst, false
	}
	for more := !s.take(closer); more; {
		var m Member
		if closer == '}' {
			m.Name = s.value()
			if len(m.Name) == 0 || m.Name[0] != '"' || !s.take(':') {
				return dst, false
			}
		}
		if m.Value = s.value(); len(m.Value) == 0 {
			return dst, false
		}
		dst = append(dst, m)
		more = s.take(',')
		if !more && !s.take(closer) {
			return dst, false
		}
	}
	return dst, Blanks(text, s.at) == len(text)
}

type scanner struct {
	text []byte
	at   int
}

func (s *scanner) take(c byte) bool {
	s.at = Blanks(s.text, s.at)
	found := s.at < len(s.text) && s.text[s.at] == c
	if found {
		s.at++
	}
	return found
}

func (s *scanner) value() []byte {
	start := Blanks(s.text, s.at)
	s.at = max(End(s.text, start), start)
	return s.text[start:s.at]
}
