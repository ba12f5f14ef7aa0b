// Package post does what follows the model: it trims spans and puts the template's
// tokens around one text or a pair.
package post

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// Encoding is the tokens of one text, without the template.
type Encoding struct {
	IDs    []uint32
	Spans  []stage.Span
	Blanks []Blank // filled only for a Processor that Trims
	// Words has the index of each token's piece or added token in its text, if WithWords is set.
	Words     []int
	WithWords bool
}

// Reset empties e and keeps its memory.
func (e *Encoding) Reset() {
	e.IDs = e.IDs[:0]
	e.Spans = e.Spans[:0]
	e.Blanks = e.Blanks[:0]
	e.Words = e.Words[:0]
}

// Blank counts the characters at a token's two ends that are white space or Ġ. A token
// with no others has its length in both.
type Blank struct{ Lead, Trail int32 }

// Processor is the combined effect of a file's post-processors. The zero Processor
// leaves a single text as it is.
type Processor struct {
	Before, After []uint32 // the ids of Single around its text
	Single, Pair  []Slot
	// Irregular is set if Single omits or repeats the text. As in the reference, it does so even
	// where its tokens are not added.
	Irregular bool
	// Unreserved is how many of the tokens of Single, and of Pair, truncation leaves no room for. The
	// reference counts each processor's once, though one that follows a template adds them to every item.
	Unreserved [2]int
	// NoPair says why the processors cannot take a pair of texts, if they cannot.
	NoPair   string
	Trimmers []Trimmer
	Stored   StoredLayout
}

// A Slot is one place in a template: a fixed token, or all the tokens of a text.
type Slot struct {
	Sequence uint8 // 1 for the first text, 2 for the second, 0 for a fixed token
	ID       uint32
	TypeID   uint32
	// OverflowTypeID takes TypeID's place when a later window of the slot's text is in the
	// row. A fixed token counts with the text that Around names, if any.
	OverflowTypeID uint32
	Around         uint8
	// Unmasked marks a fixed token that a later processor took for text, which leaves it
	// out of the special-token mask.
	Unmasked bool
	// LateTrimmers counts the last Trimmers, which run after a processor has put a token
	// before this text. For them, only a span that starts at zero marks a token as first.
	LateTrimmers int
}

// StoredLayout is the truncation and padding that the file stores.
type StoredLayout struct {
	MaxLength, Stride     int
	OnlyFirst, OnlySecond bool
	TruncateLeft          bool
	PadTo, PadMultiple    int
	PadLeft               bool
	PadID, PadTypeID      uint32
}

// A Trimmer is one post-processor with trim_offsets.
type Trimmer struct {
	PrefixSpace bool // a text's first token keeps a single leading blank
}

// Trims reports whether Trim does anything, and so needs Blanks.
func (p *Processor) Trims() bool { return len(p.Trimmers) > 0 }

// TextSlot returns the first place of the text in the single template.
func (p *Processor) TextSlot() Slot {
	if len(p.Before) == len(p.Single) {
		return Slot{}
	}
	return p.Single[len(p.Before)]
}

// Trim takes each token's blanks out of its span. The tokens are those of text, which
// stands in slot; the zero Slot is for a text with no template.
//
// As in the reference's Python package, a span loses one character of text for each blank.
func (p *Processor) Trim(text string, slot Slot, spans []stage.Span, blanks []Blank) {
	for i, t := range p.Trimmers {
		t.trim(text, spans, blanks, len(p.Trimmers)-i <= slot.LateTrimmers)
	}
}

func (t Trimmer) trim(text string, spans []stage.Span, blanks []Blank, late bool) {
	for i, b := range blanks {
		s := &spans[i]
		if first := i == 0 && !late || s.Start == 0; first && t.PrefixSpace && b.Lead == 1 {
			b.Lead = 0
		}
		for ; b.Lead > 0 && s.Start < s.End; b.Lead-- {
			_, size := utf8.DecodeRuneInString(text[s.Start:s.End])
			s.Start += size
		}
		end := s.End
		for ; b.Trail > 0 && end > 0; b.Trail-- {
			_, size := utf8.DecodeLastRuneInString(text[:end])
			end -= size
		}
		if b.Trail == 0 { // else the text before the end is shorter than the blanks
			s.End = max(end, s.Start)
		}
	}
}
