// Package jsonline takes one string, or a chat's messages, from each line of JSON Lines, in one pass over the bytes.
//
// It is only a fast path. It declines a line that is bad or unusual, and leaves it as it was for a
// parser that can say what is wrong.
package jsonline

import (
	"bytes"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

const (
	maxDepth  = 64
	maxRoom   = 1 << 20 // a longer text is read twice, so that memory does not grow with a line
	spareRoom = 4 << 10
	declined  = -1 // in place of an index
)

// A Scanner reads lines. The zero Scanner is ready for use by one goroutine.
//
// Its unexported methods take the index at which something starts, and return the one after it.
type Scanner struct {
	kernel kernel
	room   []byte // holds the text until the whole line has proved good
	spare  []byte // takes all other strings
	found  span
}

// A span is the inside of a string.
type span struct {
	start, end int
	size       int // without escapes
}

// Line reads the line at the start of data, and returns its size with its LF, CRLF or CR, or 0 to
// decline it. The text is the string that field names, unescaped in the line's own memory. A dot in
// field may be part of a key, or lead into an object.
func (s *Scanner) Line(data []byte, field string) (text []byte, size int) {
	if len(s.room) < min(len(data), maxRoom) {
		s.grow(len(data))
	}
	i := blanks(data, 0)
	if peek(data, i) != '{' {
		return nil, 0
	}
	i = s.object(data, i, 0, field, true)
	if i == declined {
		return nil, 0
	}
	i = blanks(data, i)
	switch c := peek(data, i); {
	case c == '\r' && peek(data, i+1) == '\n':
		i += 2
	case c == '\n' || c == '\r':
		i++
	case i < len(data):
		return nil, 0
	}
	return s.text(data), i
}

func (s *Scanner) grow(size int) {
	if s.kernel == nil {
		s.kernel = kernels()[0]
	}
	memory := make([]byte, spareRoom+min(2*min(size, maxRoom)+utf8.UTFMax, maxRoom))
	s.spare, s.room = memory[:spareRoom], memory[spareRoom:]
}

// text puts the string that was found in place of its escaped form.
func (s *Scanner) text(data []byte) []byte {
	escaped := data[s.found.start:s.found.end]
	text := escaped[:s.found.size]
	switch {
	case len(text) == len(escaped): // every escape is longer than its meaning
	case fits(len(text), s.room):
		copy(text, s.room)
	default:
		for rest := text; len(rest) > 0; {
			written, read := s.kernel.unescape(s.room, escaped)
			rest = rest[copy(rest, s.room[:written]):]
			escaped = escaped[read:]
		}
	}
	return text
}

// fits reports whether quoted has left all of a text of this size in room.
func fits(size int, room []byte) bool { return size+utf8.UTFMax <= len(room) }

// quoted checks a string, and unescapes it into room, over and over if it is longer.
func (s *Scanner) quoted(data []byte, i int, room []byte) (after, size int) {
	if peek(data, i) != '"' {
		return declined, 0
	}
	for i++; ; {
		written, read := s.kernel.unescape(room, data[i:])
		size += written
		i += read
		if peek(data, i) == '"' {
			return i + 1, size
		}
		if read == 0 {
			return declined, 0
		}
	}
}

// key reads a member up to its value. The name lasts until the next string is read.
func (s *Scanner) key(data []byte, i int) (value int, name string) {
	if peek(data, i) != '"' {
		return declined, ""
	}
	// Keys are short and the same on every line, so this loop is predicted and beats a kernel.
	end := i + 1
	for end < len(data) && data[end]-'#' < utf8.RuneSelf-'#' && data[end] != '\\' {
		end++
	}
	if peek(data, end) == '"' {
		name = stream.String(data[i+1 : end])
		end++
	} else {
		var size int
		end, size = s.quoted(data, i, s.spare)
		if end == declined || !fits(size, s.spare) {
			return declined, ""
		}
		name = stream.String(s.spare[:size])
	}
	end = blanks(data, end)
	if peek(data, end) != ':' {
		return declined, ""
	}
	return blanks(data, end+1), name
}

// object checks an object. If the text is wanted from it, exactly one member must lead along path.
func (s *Scanner) object(data []byte, i, depth int, path string, wanted bool) int {
	i = blanks(data, i+1)
	if peek(data, i) == '}' && !wanted {
		return i + 1
	}
	for leads := 0; ; i = blanks(data, i+1) {
		var name string
		i, name = s.key(data, i)
		switch {
		case i == declined:
			return declined
		case wanted && name == path:
			leads++
			s.found.start = i + 1
			i, s.found.size = s.quoted(data, i, s.room)
			s.found.end = i - 1
		case wanted && len(name) < len(path) && path[len(name)] == '.' && path[:len(name)] == name:
			if peek(data, i) != '{' || depth >= maxDepth {
				return declined
			}
			leads++
			i = s.object(data, i, depth+1, path[len(name)+1:], true)
		default:
			i = s.value(data, i, depth+1)
		}
		if i == declined {
			return declined
		}
		i = blanks(data, i)
		if peek(data, i) == '}' && (leads == 1 || !wanted) {
			return i + 1
		}
		if peek(data, i) != ',' {
			return declined
		}
	}
}

func (s *Scanner) array(data []byte, i, depth int) int {
	i = blanks(data, i+1)
	if peek(data, i) == ']' {
		return i + 1
	}
	for ; ; i = blanks(data, i+1) {
		i = s.value(data, i, depth+1)
		if i == declined {
			return declined
		}
		i = blanks(data, i)
		if peek(data, i) == ']' {
			return i + 1
		}
		if peek(data, i) != ',' {
			return declined
		}
	}
}

// value checks a value that is not wanted.
func (s *Scanner) value(data []byte, i, depth int) int {
	switch c := peek(data, i); {
	case depth > maxDepth:
		return declined
	case c == '"':
		after, _ := s.quoted(data, i, s.spare)
		return after
	case c == '{':
		return s.object(data, i, depth, "", false)
	case c == '[':
		return s.array(data, i, depth)
	case isDigit(c):
		return number(data, i)
	case c == '-' && isDigit(peek(data, i+1)):
		return number(data, i+1)
	}
	// Python writes the last three by default.
	for _, word := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"} {
		if bytes.HasPrefix(data[i:], []byte(word)) {
			return i + len(word)
		}
	}
	return declined
}

// number starts at a digit.
func number(data []byte, i int) int {
	if data[i] == '0' {
		i++
	} else {
		i = digits(data, i)
	}
	if peek(data, i) == '.' {
		i = digits(data, i+1)
	}
	if c := peek(data, i); c != 'e' && c != 'E' {
		return i
	}
	if sign := peek(data, i+1); sign == '+' || sign == '-' {
		i++
	}
	return digits(data, i+1)
}

// digits takes one or more.
func digits(data []byte, i int) int {
	if !isDigit(peek(data, i)) {
		return declined
	}
	for isDigit(peek(data, i)) {
		i++
	}
	return i
}

func isDigit(c byte) bool { return c-'0' < 10 }

// blanks takes JSON's white space, but for the two bytes that end a line.
func blanks(data []byte, i int) int {
	for i < len(data) && (data[i] == ' ' || data[i] == '\t') {
		i++
	}
	return i
}

// peek returns 0, which JSON allows nowhere, past the end and for declined.
func peek(data []byte, i int) byte {
	if uint(i) < uint(len(data)) {
		return data[i]
	}
	return 0
}
