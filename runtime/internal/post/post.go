// Package post does what follows the model: it trims spans and puts the template's
// tokens around one text or a pair.
package post

import "github.com/tokgen/tokgen/runtime/internal/stage"

// Encoding is the tokens of one text, without the template.
type Encoding struct {
	IDs    []uint32
	Spans  []stage.Span
	Blanks []Blank // filled only for a Processor that Trims
}

// Reset empties e and keeps its memory.
func (e *Encoding) Reset() {
	e.IDs, e.Spans, e.Blanks = e.IDs[:0], e.Spans[:0], e.Blanks[:0]
}

// Blank counts the characters at a token's two ends that are white space or Ġ. A token
// with no others has its length in both.
type Blank struct{ Lead, Trail int32 }

// Processor is the combined effect of a file's post-processors. The zero Processor
// leaves a single text as it is.
type Processor struct {
	Before, After []uint32 // the ids of Single around its text
	Single, Pair  []Slot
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
	// OverflowTypeID takes TypeID's place in the windows of a text after the first.
	OverflowTypeID uint32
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
	// Wrapped tells that an earlier processor has put a token before the text, so that
	// only a span that starts at zero marks a token as first.
	Wrapped bool
}

// Trims reports whether Trim does anything, and so needs Blanks.
func (p *Processor) Trims() bool { return len(p.Trimmers) > 0 }

// Trim takes each token's blanks out of its span. The tokens are those of one text,
// without the template's.
func (p *Processor) Trim(spans []stage.Span, blanks []Blank) {
	for _, t := range p.Trimmers {
		t.trim(spans, blanks)
	}
}

func (t Trimmer) trim(spans []stage.Span, blanks []Blank) {
	for i, b := range blanks {
		if b == (Blank{}) {
			continue
		}
		s := &spans[i]
		first := i == 0 && !t.Wrapped || s.Start == 0
		if kept := first && t.PrefixSpace && b.Lead == 1; !kept {
			s.Start = min(s.Start+int(b.Lead), s.End)
		}
		if s.End >= int(b.Trail) {
			s.End = max(s.End-int(b.Trail), s.Start)
		}
	}
}
