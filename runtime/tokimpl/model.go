package tokimpl

import (
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/vocab"
)

func readModel(s settings) *engine.Model {
	m := &engine.Model{
		Added:           readAdded(s.part("Added")),
		Normalizers:     list(s.part("Normalizers"), step[stage.Normalizer]),
		NormalizedAdded: readAdded(s.part("NormalizedAdded")),
		PreTokenizers:   list(s.part("PreTokenizers"), step[stage.PreTokenizer]),
		Junctions:       optional(s, "Junctions", readJunctions),
		Algorithm:       step[stage.Model](s.part("Algorithm")),
		Post:            readPost(s.part("Post")),
		Decoder:         readDecoder(s.part("Decoder")),
		Vocabulary:      readVocabulary(s.part("Vocabulary")),
		Boundaries:      s.chars("Boundaries"),
		AlignFirst:      s.Bool("AlignFirst"),
		Lossless:        s.Bool("Lossless"),
		Inert:           s.Bool("Inert"),
		Small:           s.Bool("Small"),
		Blob:            *s.r.Blob,
		Stops:           list(s.part("Stops"), number),
		Chat:            s.Table("Chat"),
	}
	copy(m.Roles[:], list(s.part("Roles"), number))
	return m
}

func readAdded(s settings) added.AddedTokens {
	return added.AddedTokens{
		Trie: s.Table("Trie"), Entries: s.Table("Entries"), Starts: s.Table("Starts"),
		First: s.Text("First"), AnyOrdinary: s.Bool("AnyOrdinary"), WordChars: s.chars("WordChars"),
	}
}

func readJunctions(s settings) *junction.Junctions {
	return &junction.Junctions{
		Chars: s.Table("Chars"), Shift: uint8(s.Int("Shift")), Bytes: s.Table("Bytes"),
		Lead: byte(s.Int("Lead")), ASCII: s.Bool("ASCII"), MaxPiece: s.Int("MaxPiece"),
	}
}

func readVocabulary(s settings) vocab.Vocabulary {
	spelling, words := s.part("Spelling"), s.part("Words")
	return vocab.Vocabulary{
		Spelling: vocab.Spelling{Bytes: spelling.Bool("Bytes"), Marker: spelling.Text("Marker")},
		Words:    vocab.WordTable{Hash: words.hash(), Entries: words.Table("Entries"), Longest: words.Int("Longest")},
		Text:     s.strings("Text"), Verbatim: s.Table("Verbatim"),
		Others: s.strings("Others"), OtherIDs: s.Table("OtherIDs"),
		Renamed: s.strings("Renamed"), RenamedIDs: s.Table("RenamedIDs"), Aliased: s.Bool("Aliased"),
	}
}

func readPost(s settings) post.Processor {
	l, unreserved := s.part("Stored"), [2]int{}
	copy(unreserved[:], list(s.part("Unreserved"), func(s settings) int { return int(s.Number()) }))
	return post.Processor{
		Before: list(s.part("Before"), number), After: list(s.part("After"), number),
		Single: list(s.part("Single"), readSlot), Pair: list(s.part("Pair"), readSlot), NoPair: s.Text("NoPair"),
		Irregular: s.Bool("Irregular"), Unreserved: unreserved,
		Trimmers: list(s.part("Trimmers"), func(s settings) post.Trimmer { return post.Trimmer{PrefixSpace: s.Bool("PrefixSpace")} }),
		Stored: post.StoredLayout{
			MaxLength: l.Int("MaxLength"), Stride: l.Int("Stride"), TruncateLeft: l.Bool("TruncateLeft"),
			OnlyFirst: l.Bool("OnlyFirst"), OnlySecond: l.Bool("OnlySecond"),
			PadTo: l.Int("PadTo"), PadMultiple: l.Int("PadMultiple"), PadLeft: l.Bool("PadLeft"),
			PadID: l.Uint32("PadID"), PadTypeID: l.Uint32("PadTypeID"),
		},
	}
}

func readSlot(s settings) post.Slot {
	return post.Slot{
		Sequence: uint8(s.Int("Sequence")), ID: s.Uint32("ID"), TypeID: s.Uint32("TypeID"), OverflowTypeID: s.Uint32("OverflowTypeID"),
		Around: uint8(s.Int("Around")), Unmasked: s.Bool("Unmasked"), LateTrimmers: s.Int("LateTrimmers"),
	}
}
