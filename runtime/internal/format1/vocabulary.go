package format1

import (
	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/engine/vocab"
)

// The vocabulary, and the tables that find things in it.
type (
	Strings   struct{ Offsets, Bytes Table }
	CharTable struct {
		Index, Blocks Table
		Default       uint32
	}
	PerfectHash struct {
		Buckets Table
		Shift   uint8
		Slots   int
		Seed    uint64
	}
	WordTable struct {
		Hash    PerfectHash
		Entries Table
		Longest int
	}
	Spelling struct {
		Bytes  bool
		Marker string
	}
	Vocabulary struct {
		Spelling                       Spelling
		Text, Others, Renamed          Strings
		Verbatim, OtherIDs, RenamedIDs Table
		Words                          WordTable
	}
	AddedTokens struct {
		Trie, Entries, Starts Table
		First                 string
		AnyOrdinary           bool
		WordChars             CharTable
	}
	Junctions struct {
		Chars, Bytes Table
		Shift, Lead  uint8
		ASCII        bool
		MaxPiece     int
	}
)

func (s *Strings) convert() vocab.Strings {
	return vocab.Strings{Offsets: s.Offsets.table(), Bytes: s.Bytes.table()}
}

func (t *CharTable) convert() chars.Table {
	return chars.Table{Index: t.Index.table(), Blocks: t.Blocks.table(), Default: t.Default}
}

func (h *PerfectHash) convert() vocab.PerfectHash {
	return vocab.PerfectHash{Buckets: h.Buckets.table(), Shift: h.Shift, Slots: h.Slots, Seed: h.Seed}
}

func (v *Vocabulary) convert() vocab.Vocabulary {
	return vocab.Vocabulary{
		Spelling: vocab.Spelling(v.Spelling), Text: v.Text.convert(), Verbatim: v.Verbatim.table(),
		Words:  vocab.WordTable{Hash: v.Words.Hash.convert(), Entries: v.Words.Entries.table(), Longest: v.Words.Longest},
		Others: v.Others.convert(), OtherIDs: v.OtherIDs.table(), Renamed: v.Renamed.convert(), RenamedIDs: v.RenamedIDs.table(),
	}
}

func (a *AddedTokens) convert() added.AddedTokens {
	return added.AddedTokens{
		Trie: a.Trie.table(), Entries: a.Entries.table(), Starts: a.Starts.table(),
		First: a.First, AnyOrdinary: a.AnyOrdinary, WordChars: a.WordChars.convert(),
	}
}

func (j *Junctions) convert() *junction.Junctions {
	if j == nil {
		return nil
	}
	return &junction.Junctions{Chars: j.Chars.table(), Bytes: j.Bytes.table(), Shift: j.Shift, Lead: j.Lead, ASCII: j.ASCII, MaxPiece: j.MaxPiece}
}
