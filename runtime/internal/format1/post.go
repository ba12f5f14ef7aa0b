package format1

import "github.com/tokgen/tokgen/internal/engine/post"

// Post-processing.
type (
	Processor struct {
		Before, After []uint32
		Single, Pair  []Slot
		NoPair        string
		Trimmers      []Trimmer
		Stored        StoredLayout
	}
	Slot struct {
		Sequence                   uint8
		ID, TypeID, OverflowTypeID uint32
		Around                     uint8
		Unmasked                   bool
		LateTrimmers               int
	}
	StoredLayout struct {
		MaxLength, Stride                   int
		OnlyFirst, OnlySecond, TruncateLeft bool
		PadTo, PadMultiple                  int
		PadLeft                             bool
		PadID, PadTypeID                    uint32
	}
	Trimmer struct{ PrefixSpace bool }
)

func (p *Processor) convert() post.Processor {
	slot := func(s Slot) post.Slot { return post.Slot(s) }
	return post.Processor{
		Before: p.Before, After: p.After, Single: each(p.Single, slot), Pair: each(p.Pair, slot), NoPair: p.NoPair,
		Trimmers: each(p.Trimmers, func(t Trimmer) post.Trimmer { return post.Trimmer(t) }), Stored: post.StoredLayout(p.Stored),
	}
}
