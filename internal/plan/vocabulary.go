package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/plan/decoder"
	"github.com/tokgen/tokgen/internal/plan/model"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/internal/spec"
	"github.com/tokgen/tokgen/internal/spread"
	"github.com/tokgen/tokgen/runtime/tok"
	"github.com/tokgen/tokgen/tables"
)

// addVocabulary stores every token's text, and the tables that lead back to its id.
func addVocabulary(t *spec.Tokenizer, added []addedToken, spelling vocab.Spelling, m *model.Model) vocab.Vocabulary {
	words := spread.Start(func() vocab.WordTable { return tables.WordTable(m.Words, m.Longest) })
	names := make(map[uint32]string, len(t.Model.Vocab))
	others := map[string]uint32{}
	size := 0
	for _, token := range slices.Backward(t.Model.Vocab) {
		if alias, taken := names[token.ID]; taken {
			others[alias] = token.ID
		}
		names[token.ID], size = token.Text, max(size, int(token.ID)+1)
		if stored, ok := spelling.Store(token.Text); !ok || stored == "" || token.Hidden {
			others[token.Text] = token.ID
		}
	}
	var renamed []string
	var renamedIDs []uint32
	for _, a := range added {
		name, inModel := names[a.ID]
		if !inModel || name != a.Content {
			others[a.Content] = a.ID
		}
		if !inModel {
			names[a.ID], size = a.name, max(size, int(a.ID)+1)
		} else if name != a.name {
			renamed, renamedIDs = append(renamed, a.name), append(renamedIDs, a.ID)
		}
	}

	text := make([]string, size)
	var verbatim []uint32
	for id := range uint32(size) {
		if name, known := names[id]; known {
			var ok bool
			if text[id], ok = spelling.Store(name); !ok || name == "" {
				verbatim = append(verbatim, id)
			}
		}
	}
	v := vocab.Vocabulary{
		Spelling: spelling, Text: tables.Strings(text), Verbatim: tables.Numbers(verbatim),
		Words: words(), Aliased: t.Model.Aliased(),
	}
	if len(renamed) > 0 {
		v.Renamed, v.RenamedIDs = tables.Strings(renamed), tables.Numbers(renamedIDs)
	}
	if len(others) > 0 {
		sorted, ids := slices.Sorted(maps.Keys(others)), make([]uint32, len(others))
		for i, name := range sorted {
			ids[i] = others[name]
		}
		v.Others, v.OtherIDs = tables.Strings(sorted), tables.Numbers(ids)
	}
	return v
}

// decoderTokens lists the ids as decoding sees them. The reference skips a token by its
// text, so a special one whose normalized text differs is not skipped.
func decoderTokens(t *spec.Tokenizer, v *vocab.Vocabulary) []decoder.Token {
	special := map[string]bool{}
	for _, a := range t.Added {
		special[a.Content] = special[a.Content] || a.Special
	}
	tokens := make([]decoder.Token, v.Text.Len())
	for id := range tokens {
		text, known := v.Token(uint32(id))
		tokens[id] = decoder.Token{Text: text, Known: known, Special: known && special[text]}
	}
	return tokens
}

// spelledSpecials counts the special tokens that their own spelling yields as plain text.
func spelledSpecials(u *unit.Unit, t *spec.Tokenizer, m *engine.Model) int {
	tokenizer, n := &tok.Tokenizer{Impl: m}, 0
	for _, a := range t.Added {
		// Outside Unigram, the unknown token comes from its spelling only as any unknown text does.
		unknown := t.Model.HasUnk && a.ID == t.Model.UnkID && t.Model.Type != "Unigram"
		if a.Special && !unknown && slices.Contains(tokenizer.Encode(a.Content), a.ID) {
			n++
		}
	}
	if n > 0 {
		u.Note("special tokens", fmt.Sprintf("the vocabulary spells %d of its special tokens, so plain text yields them even without ParseSpecial", n))
	}
	return n
}
