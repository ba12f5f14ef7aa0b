package jsonline

import (
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

// A Message has a role and a content, which are strings, and nothing else.
type Message struct {
	Role, Content string // last until the Scanner is used again
	ContentFirst  bool
}

// AppendMessages reads a line, without its end, that is a list of such messages or has one under the
// key field. It declines any other, and one in which a member that is named in others is not null.
func (s *Scanner) AppendMessages(dst []Message, line []byte, field string, others []string) (_ []Message, ok bool) {
	if len(line)+utf8.UTFMax > maxRoom {
		return dst, false
	}
	if !fits(len(line), s.room) {
		s.grow(len(line) + utf8.UTFMax)
	}
	c := chat{Scanner: s, data: line, messages: dst, free: s.room}
	i := blanks(line, 0)
	if peek(line, i) == '{' {
		i = c.request(i, field, others)
	} else {
		i = c.list(i)
	}
	if i == declined || blanks(line, i) < len(line) || len(c.messages) == len(dst) {
		return dst, false
	}
	return c.messages, true
}

// A chat is one call of AppendMessages.
type chat struct {
	*Scanner
	data     []byte
	messages []Message
	free     []byte // of the room, which has enough for all strings of data
}

func (c *chat) request(i int, field string, others []string) int {
	found := false
	for {
		var name string
		i, name = c.key(c.data, blanks(c.data, i+1))
		switch {
		case i == declined || name == field && found:
			return declined
		case name == field:
			found = true
			i = c.list(i)
		case peek(c.data, i) != 'n' && slices.Contains(others, name):
			return declined
		default:
			i = c.value(c.data, i, 1)
		}
		if i = c.afterValue(i); peek(c.data, i) != ',' {
			return c.take(i, '}')
		}
	}
}

func (c *chat) list(i int) int {
	if peek(c.data, i) != '[' {
		return declined
	}
	for {
		i = c.message(blanks(c.data, i+1))
		if i = c.afterValue(i); peek(c.data, i) != ',' {
			return c.take(i, ']')
		}
	}
}

func (c *chat) message(i int) int {
	var m Message
	hasRole, hasContent := false, false
	for _, before := range [...]byte{'{', ','} {
		if peek(c.data, i) != before {
			return declined
		}
		var name string
		i, name = c.key(c.data, blanks(c.data, i+1))
		switch {
		case name == "role" && !hasRole:
			hasRole = true
			i, m.Role = c.string(i)
		case name == "content" && !hasContent:
			hasContent = true
			m.ContentFirst = !hasRole
			i, m.Content = c.string(i)
		default:
			return declined
		}
		i = c.afterValue(i)
	}
	c.messages = append(c.messages, m)
	return c.take(i, '}')
}

func (c *chat) string(i int) (after int, text string) {
	after, size := c.quoted(c.data, i, c.free)
	text = stream.String(c.free[:size])
	c.free = c.free[size:]
	return after, text
}

func (c *chat) afterValue(i int) int {
	if i == declined {
		return declined
	}
	return blanks(c.data, i)
}

func (c *chat) take(i int, closer byte) int {
	if peek(c.data, i) != closer {
		return declined
	}
	return i + 1
}
