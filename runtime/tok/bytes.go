package tok

import "github.com/tokgen/tokgen/internal/engine/stream"

// EncodeBytes is Encode for a byte slice, which it neither copies nor keeps.
func (t *Tokenizer) EncodeBytes(text []byte) []ID { return t.Encode(stream.String(text)) }

// AppendEncodeBytes is AppendEncode for a byte slice, which it neither copies nor keeps.
func (t *Tokenizer) AppendEncodeBytes(dst []ID, text []byte) []ID {
	return t.AppendEncode(dst, stream.String(text))
}

// CountBytes is Count for a byte slice, which it neither copies nor keeps.
func (t *Tokenizer) CountBytes(text []byte) int { return t.Count(stream.String(text)) }
