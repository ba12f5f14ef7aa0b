package chats

import (
	"bytes"
	"fmt"

	"github.com/tokgen/tokgen/internal/host/corpus/jsonspan"
)

// ShareGPT's messages have "from" and "value" where OpenAI's have "role" and "content".

func isShareGPT(list []byte) bool {
	first := firstItem(list)
	if kind(first) != '{' || bytes.HasPrefix(first, []byte(`{"role"`)) {
		return false
	}
	members, _ := jsonspan.AppendMembers(nil, first) // the other items follow it
	found := false
	for _, m := range members {
		if string(m.Name) == `"role"` {
			return false
		}
		found = found || string(m.Name) == `"from"`
	}
	return found
}

func (b *body) addShareGPT(list []byte) error {
	return b.addEach(list, func(i int, message []byte) error {
		var room [4]jsonspan.Member
		members, whole := jsonspan.AppendMembers(room[:0], message)
		if !whole || kind(message) != '{' {
			return fmt.Errorf("messages[%d]: want an object", i)
		}
		b.text = append(b.text, '{')
		for j, m := range members {
			switch string(m.Name) {
			case `"from"`:
				role := shareGPTRole(m.Value)
				if role == "" {
					return fmt.Errorf("messages[%d] is ShareGPT's, from %.40s, which is not read; convert it to OpenAI's role, content and tool_calls", i, m.Value)
				}
				m = jsonspan.Member{Name: []byte(`"role"`), Value: []byte(role)}
			case `"value"`:
				m.Name = []byte(`"content"`)
			}
			if j > 0 {
				b.text = append(b.text, ',')
			}
			b.text = append(b.text, m.Name...)
			b.text = append(b.text, ':')
			b.text = append(b.text, m.Value...)
		}
		b.text = append(b.text, '}')
		return nil
	})
}

// shareGPTRole knows no calls of tools, which each collection spells in its own way.
func shareGPTRole(from []byte) string {
	switch string(from) {
	case `"human"`, `"user"`:
		return `"user"`
	case `"gpt"`, `"chatgpt"`, `"assistant"`:
		return `"assistant"`
	case `"system"`, `"tool"`:
		return string(from)
	}
	return ""
}
