package chats

import (
	"github.com/tokgen/tokgen/internal/host/corpus/jsonline"
	"github.com/tokgen/tokgen/runtime/chat"
)

// A plainReader is the fast path for the commonest record, whose messages have a role and a text and
// nothing else. It builds no JSON values and allocates nothing. encoder.readAny is its slow twin.
type plainReader struct {
	scanner  jsonline.Scanner
	found    []jsonline.Message
	messages []chat.Message
	// A template can see the order of a message's members, and only JSON can give it this one.
	contentFirst chat.Message
}

func newPlainReader() (p plainReader) {
	_ = p.contentFirst.UnmarshalJSON([]byte(`{"content": "", "role": "user"}`)) // it is valid
	return p
}

// read returns messages that last until the next call, or nil to decline.
func (p *plainReader) read(record []byte, field string) []chat.Message {
	var ok bool
	if p.found, ok = p.scanner.AppendMessages(p.found[:0], record, field, otherMembers()); !ok {
		return nil
	}
	p.messages = p.messages[:0]
	for _, found := range p.found {
		var m chat.Message
		if found.ContentFirst {
			m = p.contentFirst
		}
		m.Role, m.Content = found.Role, found.Content
		p.messages = append(p.messages, m)
	}
	return p.messages
}
