package plan

import (
	"maps"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/plan/decoder"
	"github.com/tokgen/tokgen/internal/compiler/plan/model"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/spread"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/tables"
)

// addVocabulary stores every token's text, and the tables that lead back to its id.
func addVocabulary(t *spec.Tokenizer, added []addedToken, spelling vocab.Spelling, m *model.Model) vocab.Vocabulary {
	words := spread.Start(func() vocab.WordTable { return tables.WordTable(m.Words, m.Longest) })
	size := 0
	if n := len(t.Model.Vocab); n > 0 {
		size = int(t.Model.Vocab[n-1].ID) + 1
	}
	if n := len(added); n > 0 {
		size = max(size, int(added[n-1].ID)+1)
	}
	names := make([]*string, size)
	text := make([]string, size)
	others := map[string]uint32{}
	asIs := make([]bool, size)
	name := func(id uint32, name *string) {
		stored, ok := spelling.Store(*name)
		names[id] = name
		text[id] = stored
		asIs[id] = !ok || *name == ""
	}
	for i := range t.Model.Vocab {
		token := &t.Model.Vocab[i]
		isAlias := names[token.ID] != nil
		if !isAlias {
			name(token.ID, &token.Text)
		}
		if isAlias || asIs[token.ID] || token.Hidden {
			others[token.Text] = token.ID
		}
	}
	var renamed []string
	var renamedIDs, verbatim []uint32
	for _, a := range added {
		own := names[a.ID]
		if own == nil || *own != a.Content {
			others[a.Content] = a.ID
		}
		if own == nil {
			name(a.ID, &a.name)
		} else if *own != a.name {
			renamed = append(renamed, a.name)
			renamedIDs = append(renamedIDs, a.ID)
		}
	}
	for id, set := range asIs {
		if set {
			verbatim = append(verbatim, uint32(id))
		}
	}
	v := vocab.Vocabulary{
		Spelling: spelling, Text: tables.Strings(text), Verbatim: tables.Numbers(verbatim),
		Words: words(), Aliased: t.Model.Aliased(),
	}
	if len(renamed) > 0 {
		v.Renamed = tables.Strings(renamed)
		v.RenamedIDs = tables.Numbers(renamedIDs)
	}
	if len(others) > 0 {
		sorted := slices.Sorted(maps.Keys(others))
		ids := make([]uint32, len(others))
		for i, name := range sorted {
			ids[i] = others[name]
		}
		v.Others = tables.Strings(sorted)
		v.OtherIDs = tables.Numbers(ids)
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
