package engine

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// tokenBlanks returns the blanks of a token that the model found at span in word.
func (m *Model) tokenBlanks(id uint32, word string, span stage.Span) post.Blank {
	v := &m.Vocabulary
	if model, ok := m.Algorithm.(interface{ KeepsText(id uint32) bool }); ok && model.KeepsText(id) {
		return blanks(word[span.Start:span.End], v.Spelling)
	}
	if v.IsVerbatim(id) {
		return blanks(v.Text.At(id), vocab.Spelling{})
	}
	return blanks(v.Text.At(id), v.Spelling)
}

// blanks counts the characters at a stored token's ends that trim_offsets takes off.
func blanks(token string, spelling vocab.Spelling) post.Blank {
	var b post.Blank
	if spelling.Bytes {
		for int(b.Lead) < len(token) && token[b.Lead] == ' ' {
			b.Lead++
		}
		for int(b.Trail) < len(token) && token[len(token)-1-int(b.Trail)] == ' ' {
			b.Trail++
		}
		return b
	}
	leading := true
	for _, r := range token {
		if r == ' ' && spelling.Marker != "" {
			r, _ = utf8.DecodeRuneInString(spelling.Marker)
		}
		if r != 'Ġ' && !normfmt.IsSpace(r) {
			leading, b.Trail = false, 0
			continue
		}
		b.Trail++
		if leading {
			b.Lead++
		}
	}
	return b
}
