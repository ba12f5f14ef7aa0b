// Package decoder plans a file's chain of decoders.
package decoder

import (
	"github.com/tokgen/tokgen/gen/internal/spec"
	"github.com/tokgen/tokgen/gen/internal/unit"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// Token is what the reference knows about one id.
type Token struct {
	Text    string
	Known   bool // false for a gap among the ids
	Special bool // skip_special_tokens drops it
}

// Build plans t's decoders for tokens, which are indexed by id.
func Build(u *unit.Unit, _ *spec.Tokenizer, tokens []Token) (tokimpl.Decoder, error) {
	texts := make([]string, len(tokens))
	for id, t := range tokens {
		texts[id] = t.Text
	}
	return tokimpl.Decoder{Tokens: u.Blob.AddStrings("token", texts)}, nil
}
