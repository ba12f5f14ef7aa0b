package reply

import "github.com/tokgen/tokgen/internal/format/chatfmt"

// pass is the way of most tokens: one that can change no state goes straight to the output. All the
// input before it has been read. It reports false, and does nothing, for any other.
func (r *Reader) pass(text []byte, origin Origin) bool {
	s := r.state
	switch s.Reads {
	case chatfmt.Content, chatfmt.Reasoning:
		if mayFrame(s, text) {
			return false
		}
		r.textOf(s).Add(text)
		return true
	case chatfmt.Raw:
		if !r.value.isString || mayFrame(s, text) {
			return false
		}
		r.call.Arguments.AddEscaped(text)
	case chatfmt.Arguments, chatfmt.Literal:
		if r.literal.inside != '"' || r.literal.isEncoded() || !StaysInString(text) {
			return false
		}
		r.call.Arguments.Add(text)
	default:
		return false
	}
	r.in.Add(text, origin) // the call may yet turn back into text
	r.at += len(text)
	return true
}

// mayFrame reports whether a marker, or the white space before one, may start in text.
func mayFrame(s *chatfmt.State, text []byte) bool {
	for _, b := range text {
		if startsMarker(s, b) {
			return true
		}
	}
	return s.Hold > 0 && IsSpace(text[len(text)-1])
}

// StaysInString reports whether text is valid within a JSON string as it is, with no long escape.
func StaysInString(text []byte) bool {
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b < ' ' || b == '"':
			return false
		case b == '\\':
			i++
			if i == len(text) || text[i] != 'n' && text[i] != 't' && text[i] != '"' && text[i] != '\\' {
				return false
			}
		}
	}
	return true
}
