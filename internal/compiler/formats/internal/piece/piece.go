// Package piece has what GGUF took over from SentencePiece: tokens of several kinds, and the
// treatment of spaces.
package piece

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// A Kind is the type of a token, as SentencePiece and GGUF number them.
type Kind int64

// The kinds.
const (
	Normal Kind = iota + 1
	Unknown
	Control
	User
	Unused
	Byte
)

// List is a vocabulary with a token for every id.
type List struct {
	Tokens []spec.Token
	Kinds  []Kind
}

// Add gives a token the next id.
func (p *List) Add(text string, score float32, kind Kind) {
	p.Tokens = append(p.Tokens, spec.Token{Text: text, ID: uint32(len(p.Tokens)), Score: float64(score)})
	p.Kinds = append(p.Kinds, kind)
}

// Check refuses a token that is empty, repeated or past a limit.
func (p *List) Check() error {
	ids := spec.Index(p.Tokens)
	for _, t := range p.Tokens {
		switch {
		case t.Text == "" || !utf8.ValidString(t.Text):
			return fmt.Errorf("token %d: %s is empty or not UTF-8", t.ID, spec.Quote(t.Text))
		case len(t.Text) > spec.MaxTokenBytes:
			return fmt.Errorf("token %d: %s", t.ID, spec.TooLong(t.Text))
		case ids[t.Text] != t.ID:
			return fmt.Errorf("token %d: %s is also token %d", t.ID, spec.Quote(t.Text), ids[t.Text])
		case math.IsNaN(t.Score) || math.Abs(t.Score) > 1e30:
			return fmt.Errorf("token %d: the score %g is out of range", t.ID, t.Score)
		}
	}
	return nil
}

// Added returns the token as one that is matched in the text, special unless it is the user's.
func (p *List) Added(id int) spec.AddedToken {
	return spec.AddedToken{Path: fmt.Sprintf("token %d", id), ID: uint32(id), Content: p.Tokens[id].Text, Special: p.Kinds[id] != User}
}
