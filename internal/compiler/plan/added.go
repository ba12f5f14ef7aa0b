package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/normalizer"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/tables"
	"github.com/tokgen/tokgen/tables/ucd"
)

// addedToken is an added token with its content normalized, if it asks for that.
type addedToken struct {
	spec.AddedToken
	pattern string // what is searched for
	name    string // what the reference calls its id
	control bool
}

// maxPattern is the longest that an added token may become.
const maxPattern = 1 << 18

func normalizeAdded(t *spec.Tokenizer, chain *normalizer.Chain, f fold, isControl func(spec.AddedToken) bool) ([]addedToken, error) {
	tokens := make([]addedToken, len(t.Added))
	buffers := make([]stage.Buffer, len(chain.Stages))
	for i, a := range t.Added {
		tokens[i] = addedToken{a, a.Content, a.Content, isControl(a)}
		if a.Verbatim && !f.inPreTokenizer {
			tokens[i].pattern, _ = f.spelling.Store(a.Content)
		}
		if !a.Normalized || a.Verbatim {
			continue
		}
		text := stage.Text{S: a.Content}
		for j, n := range chain.Stages {
			if text = n.Normalize(text, &buffers[j], false); len(text.S) > maxPattern {
				return nil, fmt.Errorf("%s: the normalizer makes the token longer than the limit of %d bytes", a.Path, maxPattern)
			}
		}
		if text.S == "" {
			return nil, fmt.Errorf("%s: the normalizer leaves nothing of %q; set \"normalized\" to false", a.Path, a.Content)
		}
		tokens[i].pattern = strings.Clone(text.S)
		tokens[i].name = tokens[i].pattern
		if !f.inPreTokenizer {
			tokens[i].name = f.spelling.Restore(tokens[i].pattern)
		}
	}
	return tokens, nil
}

// addFinder stores the tokens of one matching pass. Of two with the same normalized
// content, between which the reference chooses at random, the lower id wins.
func addFinder(tokens []addedToken, normalized bool, v *vocab.Vocabulary) added.AddedTokens {
	var finder added.AddedTokens
	var words []tables.Word
	var entries []uint32
	var flags uint32
	seen := map[string]bool{}
	for _, a := range tokens {
		if a.Normalized != normalized || seen[a.pattern] {
			continue
		}
		seen[a.pattern] = true
		words = append(words, tables.Word{Text: a.pattern, Entry: uint32(len(entries))})
		entries = append(entries, a.ID|a.flags()|a.plain(v))
		flags |= a.flags()
		finder.AnyOrdinary = finder.AnyOrdinary || !a.control
	}
	if len(words) == 0 {
		return finder
	}
	finder.Trie, _ = tables.Trie(words, "")
	finder.Entries = tables.Numbers(entries)
	finder.Starts = format.NewTable(startGroups(words))
	if first := words[0].Text[0]; !slices.ContainsFunc(words, func(w tables.Word) bool { return w.Text[0] != first }) {
		finder.First = words[0].Text[:1]
	}
	if flags&added.SingleWord != 0 {
		members := map[rune]uint32{}
		for r := range ucd.RustWord().All() {
			members[r] = 1
		}
		finder.WordChars = tables.SparseChars(members, 0)
	}
	return finder
}

func (a addedToken) flags() uint32 {
	var flags uint32
	for flag, set := range map[uint32]bool{
		added.Control: a.control, added.SingleWord: a.SingleWord,
		added.LStrip: a.LStrip, added.RStrip: a.RStrip,
	} {
		if set {
			flags |= flag
		}
	}
	return flags
}

// plain returns added.Plain if the word table leads from the token's text to its id.
func (a addedToken) plain(v *vocab.Vocabulary) uint32 {
	query := []vocab.Query{vocab.NewQuery(a.pattern)}
	v.Find(query)
	if query[0].Entry&(format.WordDirect|format.NoID) != format.WordDirect|a.ID || a.control || a.LStrip || a.RStrip {
		return 0
	}
	return added.Plain
}

// startGroups builds AddedTokens.Starts, with a group for each first byte while they last.
func startGroups(words []tables.Word) []byte {
	starts := make([]byte, 64)
	groups := map[byte]int{}
	for _, w := range words {
		first := w.Text[0]
		if _, ok := groups[first]; !ok {
			groups[first] = len(groups)
		}
		bit := byte(1) << (groups[first] % 8)
		starts[first&15] |= bit
		starts[16+first>>4] |= bit
		for nibble := range byte(16) {
			if len(w.Text) == 1 || w.Text[1]&15 == nibble {
				starts[32+nibble] |= bit
			}
			if len(w.Text) == 1 || w.Text[1]>>4 == nibble {
				starts[48+nibble] |= bit
			}
		}
	}
	return starts
}

// settleControls returns the control ids, and makes a control token of each added token that has one.
// An id is one also if it goes by a special token's text, since decoding then takes it for special.
func settleControls(t *spec.Tokenizer, tokens []addedToken) map[uint32]bool {
	special := map[string]bool{}
	for _, a := range tokens {
		special[a.Content] = special[a.Content] || a.Special
	}
	controls := map[uint32]bool{}
	for _, token := range t.Model.Vocab {
		if special[token.Text] {
			controls[token.ID] = true
		}
	}
	for _, a := range tokens {
		if a.control || special[a.name] {
			controls[a.ID] = true
		}
	}
	for i := range tokens {
		tokens[i].control = controls[tokens[i].ID]
	}
	return controls
}
