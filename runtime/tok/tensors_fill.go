package tok

import (
	"slices"

	"github.com/tokgen/tokgen/internal/engine/post"
)

// fill writes the rows in the reference's order. After an input's first row come the
// later windows of the text that the template has first, each with every window of the
// other text, and last its first window with the other's later ones.
func (b tensorJob) fill() {
	outer := 0
	if lead := slices.IndexFunc(b.template, func(s post.Slot) bool { return s.Sequence != 0 }); lead >= 0 {
		outer = int(b.template[lead].Sequence) - 1
	}
	inner := 1 - outer
	for input := range b.cuts {
		w := &b.cuts[input]
		var at [2]int
		b.addRow(input, at)
		for at[outer] = 1; at[outer] < w[outer].count; at[outer]++ {
			for at[inner] = 0; at[inner] < w[inner].count; at[inner]++ {
				b.addRow(input, at)
			}
		}
		at[outer] = 0
		for at[inner] = 1; at[inner] < w[inner].count; at[inner]++ {
			b.addRow(input, at)
		}
	}
}

// addRow writes the next row, with the given window of each of an input's texts.
func (b tensorJob) addRow(input int, window [2]int) {
	var starts, ends [2]int
	for i := range window {
		starts[i], ends[i] = b.cuts[input][i].at(window[i])
	}
	padding := b.Cols - b.fixed - b.copies*(ends[0]-starts[0]) - (ends[1] - starts[1])
	cell := b.nextRow * b.Cols
	b.Inputs[b.nextRow] = b.first + input
	b.Truncated[b.nextRow] = b.cuts[input][0].truncated() || b.cuts[input][1].truncated()
	b.nextRow++

	if b.Layout.PadLeft {
		b.pad(cell, padding)
		cell += padding
	} else {
		b.pad(cell+b.Cols-padding, padding)
	}
	for _, slot := range b.template {
		if text := max(slot.Sequence, slot.Around); text > 0 && window[text-1] > 0 {
			slot.TypeID = slot.OverflowTypeID
		}
		if slot.Sequence == 0 {
			b.IDs[cell] = int64(slot.ID)
			b.mark(cell, 1, slot, 1)
			cell++
			continue
		}
		i := slot.Sequence - 1
		b.copyTokens(b.text(int(i), b.first+input), slot, cell, starts[i], ends[i])
		b.mark(cell, ends[i]-starts[i], slot, 1)
		cell += ends[i] - starts[i]
	}
}

func (b tensorJob) pad(cell, n int) {
	setAll(b.IDs[cell:][:n], int64(b.Layout.PadID))
	b.mark(cell, n, post.Slot{TypeID: b.Layout.PadTypeID}, 0)
}

// mark sets everything but the ids and spans of n cells.
func (b tensorJob) mark(cell, n int, slot post.Slot, attention int64) {
	var special int64
	if slot.Sequence == 0 && !slot.Unmasked {
		special = 1
	}
	setAll(b.TypeIDs[cell:][:n], int64(slot.TypeID))
	setAll(b.Mask[cell:][:n], attention)
	setAll(b.SpecialMask[cell:][:n], special)
	setAll(b.Sequences[cell:][:n], slot.Sequence)
}

func (b tensorJob) copyTokens(text string, slot post.Slot, cell, start, end int) {
	for i, id := range b.tokens.IDs[start:end] {
		b.IDs[cell+i] = int64(id)
	}
	if b.Layout.Words {
		copy(b.Words[cell:], b.tokens.Words[start:end])
	}
	if !b.Layout.Spans {
		return
	}
	// Each window is trimmed on its own, since its first token is a special case.
	spans := b.Spans[cell:][:end-start]
	copy(spans, b.tokens.Spans[start:end])
	if p := &b.t.Impl.Engine().Post; p.Trims() {
		p.Trim(text, slot, spans, b.tokens.Blanks[start:end])
	}
}

func setAll[T any](s []T, v T) {
	for i := range s {
		s[i] = v
	}
}
