package decoder

import (
	"strings"

	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// store puts the tokens' texts and properties into d.
func (p *planner) store(u *unit.Unit, d *tokimpl.Decoder) {
	for id, t := range p.tokens {
		if !t.Known {
			p.middle[id] = ""
		}
	}
	d.Tokens = u.Blob.AddStrings("decoded", p.middle)
	d.First = p.endTexts(u, "decoded first", p.first, strings.TrimPrefix)
	d.Last = p.endTexts(u, "decoded last", p.last, strings.TrimSuffix)
	d.Gaps = p.idSet(u, "unknown ids", func(id int) bool { return !p.tokens[id].Known })
	d.Special = p.idSet(u, "special ids", func(id int) bool { return p.tokens[id].Special })
	d.Bytes = p.idSet(u, "byte ids", func(id int) bool { return p.isByte != nil && p.isByte[id] })
	d.PlainFrom, d.PlainTo = p.longestPlainRange()
}

// endTexts lists the texts that are not the middle one with a space trimmed.
func (p *planner) endTexts(u *unit.Unit, name string, texts []string, trim func(s, cut string) string) *tokimpl.EndTexts {
	if texts == nil {
		return nil
	}
	var ids []uint32
	var listed []string
	for id, text := range texts {
		if p.tokens[id].Known && text != trim(p.middle[id], " ") {
			ids, listed = append(ids, uint32(id)), append(listed, text)
		}
	}
	if ids == nil {
		return &tokimpl.EndTexts{}
	}
	return &tokimpl.EndTexts{IDs: u.Blob.AddUint32(name+" ids", ids), Texts: u.Blob.AddStrings(name, listed)}
}

func (p *planner) idSet(u *unit.Unit, name string, has func(id int) bool) tokimpl.IDSet {
	var bits []byte
	for id := range p.tokens {
		if has(id) {
			bits = append(bits, make([]byte, id/8+1-len(bits))...)
			bits[id/8] |= 1 << (id % 8)
		}
	}
	return tokimpl.IDSet{Bits: u.Blob.Add(name, bits)}
}

func (p *planner) longestPlainRange() (from, to uint32) {
	var start uint32
	for id, t := range p.tokens {
		if end := uint32(id + 1); t.Special {
			start = end
		} else if end-start > to-from {
			from, to = start, end
		}
	}
	return from, to
}
