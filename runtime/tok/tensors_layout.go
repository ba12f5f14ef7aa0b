package tok

import (
	"errors"
	"strconv"
)

// A Strategy says which text of a pair loses tokens when a row is too long.
type Strategy int

// The strategies.
const (
	LongestFirst Strategy = iota // the longer text, until both are equally long
	OnlyFirst
	OnlySecond
)

// A Layout says how [Tokenizer.EncodeTensors] cuts and pads rows. Start from
// [Tokenizer.Layout], which knows the padding token, and change what you need.
type Layout struct {
	// MaxLength is the most tokens in a row, the template's included. Zero means no limit
	// and so, as in the reference, does a number too small for the template alone.
	MaxLength    int
	Strategy     Strategy
	TruncateLeft bool // keep the end of a text rather than its start

	// Overflow puts the tokens that were cut off into further rows, each of which repeats
	// Stride tokens of the one before.
	Overflow bool
	Stride   int

	// Rows are padded to the longest, to at least PadTo, and then to a multiple of
	// PadMultiple unless that is zero.
	PadTo, PadMultiple int
	PadLeft            bool
	PadID              ID
	PadTypeID          uint32

	Spans bool // also fill Tensors.Spans
	Words bool // also fill Tensors.Words

	// MaxCells makes it an error for Rows times Cols to be more, before the tensors are
	// allocated. A cell takes 33 bytes, or 49 with Spans. Zero, and the most, is 2²⁷.
	MaxCells int
}

// Layout returns the truncation and padding that the tokenizer's file stores. Without
// them nothing is cut, and rows are padded to the longest with the special token [PAD],
// <pad> or <|pad|>, or else with id 0. A configured pad_token comes before all of these.
func (t *Tokenizer) Layout() Layout {
	s := &t.Impl.Engine().Post.Stored
	l := Layout{
		MaxLength: s.MaxLength, TruncateLeft: s.TruncateLeft, Stride: s.Stride,
		PadTo: s.PadTo, PadMultiple: s.PadMultiple, PadLeft: s.PadLeft, PadID: s.PadID, PadTypeID: s.PadTypeID,
	}
	if id := t.Impl.Engine().Roles[PAD]; id != 0 {
		l.PadID = id - 1
	}
	switch {
	case s.OnlyFirst:
		l.Strategy = OnlyFirst
	case s.OnlySecond:
		l.Strategy = OnlySecond
	}
	return l
}

func (l *Layout) check() error {
	if min(l.MaxLength, l.Stride, l.PadTo, l.PadMultiple, l.MaxCells) < 0 {
		return errors.New("tok: a Layout's MaxLength, Stride, PadTo, PadMultiple and MaxCells cannot be negative")
	}
	if l.Strategy < LongestFirst || l.Strategy > OnlySecond {
		return errors.New("tok: unknown Strategy " + strconv.Itoa(int(l.Strategy)))
	}
	return nil
}

// share divides room among texts of these lengths. A single text has no second length.
func (l *Layout) share(lengths [2]int, room int, pair bool) ([2]int, error) {
	switch {
	case lengths[0]+lengths[1] <= room:
		return lengths, nil
	case room == 0:
		return [2]int{}, nil
	case l.Strategy == OnlySecond && !pair:
		return lengths, errors.New("tok: the text is too long, and OnlySecond has no second text to cut")
	case l.Strategy == LongestFirst:
		short, long := 0, 1
		if lengths[0] > lengths[1] {
			short, long = 1, 0
		}
		lengths[short] = min(lengths[short], room/2)
		lengths[long] = room - lengths[short]
		return lengths, nil
	}
	cut := int(l.Strategy - OnlyFirst)
	if lengths[cut] = room - lengths[1-cut]; lengths[cut] <= 0 {
		return lengths, errors.New("tok: the text that the Strategy may not cut leaves no room for the other within MaxLength " + strconv.Itoa(l.MaxLength))
	}
	return lengths, nil
}

// windows describes the parts of one text's tokens that go into rows.
type windows struct {
	start, end  int // of the tokens among those of all texts
	size, step  int
	count       int
	fromTheBack bool
}

func (l *Layout) windows(start, end, size int) (windows, error) {
	w := windows{start: start, end: end, size: size, step: size - l.Stride, count: 1, fromTheBack: l.TruncateLeft}
	switch {
	case !l.Overflow || size == end-start:
	case size == 0:
		w.count = 2
	case w.step <= 0:
		return w, errors.New("tok: Stride " + strconv.Itoa(l.Stride) + " must be below the " + strconv.Itoa(size) + " tokens that a row has left for the text")
	default:
		w.count += (end - start - size + w.step - 1) / w.step
	}
	return w, nil
}

// at returns the bounds of window i.
func (w *windows) at(i int) (start, end int) {
	switch {
	case i > 0 && w.size == 0: // as in the reference, a text with no room overflows whole
		return w.start, w.end
	case w.fromTheBack:
		end = w.end - i*w.step
		return max(end-w.size, w.start), end
	}
	start = w.start + i*w.step
	return start, min(start+w.size, w.end)
}

// truncated reports whether some tokens are in no window.
func (w *windows) truncated() bool { return w.count == 1 && w.size < w.end-w.start }

// longest returns the size of the largest window.
func (w *windows) longest() int {
	start, end := w.at(w.count - 1)
	return max(w.size, end-start)
}
