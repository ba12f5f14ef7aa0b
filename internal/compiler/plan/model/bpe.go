package model

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/bpe"
	"github.com/tokgen/tokgen/internal/engine/spread"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/tables"
)

func (b *builder) bpe(out *Model) error {
	stage := &bpe.BPE{Alphabet: b.alphabet()}
	list := newMergeList(b)
	plain := list.prune()
	if len(list.merges) > spec.MaxID { // a rank takes as many bits as an id
		return fmt.Errorf("model.merges: %d of them may apply, past the limit of %d", len(list.merges), spec.MaxID)
	}
	if plain {
		b.u.Note("shortcut", fmt.Sprintf("%d of %d merges can ever apply; the others are left out", len(list.merges), len(b.Merges)))
	} else {
		b.u.Note("shortcut", "a token's text does not determine its symbols, so all merges are kept and pieces are not cut")
	}
	waitForPairs := spread.Start(func() (ranks []uint32) {
		stage.Pairs, ranks = tables.PairTable(list.merges, b.size, b.u.Small)
		return ranks
	})
	if plain && b.Spelling.Bytes && !b.u.Small {
		stage.Alphabet.Wholes, stage.Alphabet.Threats = list.addWholes()
	}
	ranks := waitForPairs()
	if !b.u.Small {
		stage.Grid = b.addGrid(list.merges, ranks, 1<<stage.Pairs.Bits-1)
	}
	out.Stage = stage
	out.Lossless = b.Spelling.Bytes && b.Prefix == "" && b.Suffix == ""

	prove := b.yieldsItself
	if plain && b.Spelling.Bytes {
		prove = b.yieldsItselfInBatches
	}
	yields := prove(stage)
	var otherwise uint32
	if b.IgnoreMerges {
		otherwise = format.WordDirect
	}
	if plain && b.lettersAreIndependent() {
		var uncut []string
		for i, w := range b.words {
			if b.IgnoreMerges && !yields[i] {
				uncut = append(uncut, w.Text)
				otherwise = format.WordWhole
			}
		}
		out.Junctions = list.addJunctions(uncut)
		out.fragmentsStandAlone = len(uncut) == 0
	}
	out.Words = b.wordTable(yields, otherwise)
	if !b.u.Small {
		var unmerged []tables.Word
		for i, w := range out.Words {
			if !yields[i] && otherwise != 0 {
				unmerged = append(unmerged, w)
			}
		}
		out.Unmerged = new(tables.WordTable(unmerged, out.Longest))
	}
	return nil
}

// lettersAreIndependent reports whether each letter gives its symbols whatever its
// neighbours are. Unknown ones may be dropped, fused, or put after fallback bytes.
func (b *builder) lettersAreIndependent() bool {
	return b.Spelling.Bytes || alwaysFallsBack(b.Model) || b.HasUnk && !b.FuseUnk && !b.ByteFallback
}

// firstLetter returns the byte or character that text starts with, and its length.
func (b *builder) firstLetter(text string) (rune, int) {
	if b.Spelling.Bytes && text != "" {
		return rune(text[0]), 1
	}
	return utf8.DecodeRuneInString(text)
}

func (b *builder) alphabet() bpe.Alphabet {
	a := bpe.Alphabet{Bytewise: b.Spelling.Bytes, Fallback: b.addFallback(), Unknown: b.unknown(), FuseUnknown: b.FuseUnk}
	a.Wholes.Default = format.NoID
	a.Prefix, _ = b.Spelling.Store(b.Prefix)
	a.Suffix, _ = b.Spelling.Store(b.Suffix)
	for place, affix := range [][2]string{{"", ""}, {a.Prefix, ""}, {"", a.Suffix}, {a.Prefix, a.Suffix}} {
		if place&1 != 0 && a.Prefix == "" || place&2 != 0 && a.Suffix == "" {
			continue
		}
		letters := map[rune]uint32{}
		for _, w := range b.words {
			text, prefixed := strings.CutPrefix(w.Text, affix[0])
			text, suffixed := strings.CutSuffix(text, affix[1])
			if r, n := b.firstLetter(text); prefixed && suffixed && n > 0 && n == len(text) {
				letters[r] = w.Entry
			}
		}
		a.Letters[place] = tables.SparseChars(letters, format.NoID)
	}
	return a
}

// addGrid stores the ranks of all pairs of ASCII characters, if each is one symbol.
func (b *builder) addGrid(merges []tables.Merge, ranks []uint32, none uint32) format.Table {
	if b.Prefix != "" || b.Suffix != "" || b.Aliased() {
		return nil
	}
	fallback := fallbackIDs(b.Model)
	chars := map[uint32]int{}
	for c := range utf8.RuneSelf {
		id, ok := b.ids[string(rune(c))]
		if !ok && b.ByteFallback {
			id, ok = fallback[c], fallback[c] != format.NoID
		}
		if !ok {
			return nil
		}
		chars[id] = c
	}
	grid := slices.Repeat([]uint32{none}, utf8.RuneSelf*utf8.RuneSelf)
	for i, m := range merges {
		left, leftOK := chars[m.Left]
		if right, rightOK := chars[m.Right]; leftOK && rightOK {
			grid[left*utf8.RuneSelf+right] = ranks[i]
		}
	}
	return tables.Numbers(grid)
}
