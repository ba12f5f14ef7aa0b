package spec

import (
	"fmt"
	"math"
	"unicode/utf8"
)

// A pieceKind is the type of a token, as SentencePiece and GGUF number them.
type pieceKind int64

const (
	normalPiece pieceKind = iota + 1
	unknownPiece
	controlPiece
	userPiece
	unusedPiece
	bytePiece
)

// pieces are a vocabulary with a token for every id.
type pieces struct {
	tokens []Token
	kinds  []pieceKind
}

func (p *pieces) add(text string, score float32, kind pieceKind) {
	p.tokens, p.kinds = append(p.tokens, Token{Text: text, ID: uint32(len(p.tokens)), Score: float64(score)}), append(p.kinds, kind)
}

func (p *pieces) check() error {
	ids := index(p.tokens)
	for _, t := range p.tokens {
		switch {
		case t.Text == "" || !utf8.ValidString(t.Text):
			return fmt.Errorf("token %d: %s is empty or not UTF-8", t.ID, quote(t.Text))
		case len(t.Text) > maxTokenBytes:
			return fmt.Errorf("token %d: %s", t.ID, tooLong(t.Text))
		case ids[t.Text] != t.ID:
			return fmt.Errorf("token %d: %s is also token %d", t.ID, quote(t.Text), ids[t.Text])
		case math.IsNaN(t.Score) || math.Abs(t.Score) > 1e30:
			return fmt.Errorf("token %d: the score %g is out of range", t.ID, t.Score)
		}
	}
	return nil
}

// added returns the token as one that is matched in the text, special unless it is the user's.
func (p *pieces) added(id int) AddedToken {
	return AddedToken{Path: fmt.Sprintf("token %d", id), ID: uint32(id), Content: p.tokens[id].Text, Special: p.kinds[id] != userPiece}
}

func (m *Model) setUnknown(t Token) {
	if m.HasUnk, m.UnkID = true, t.ID; m.Type != "Unigram" {
		m.UnkToken = t.Text
	}
}
