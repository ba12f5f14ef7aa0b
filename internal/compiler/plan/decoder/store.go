package decoder

import (
	"strings"

	"github.com/tokgen/tokgen/internal/engine/decode"
	"github.com/tokgen/tokgen/tables"
)

// store puts the tokens' texts and properties into d.
func (p *planner) store(d *decode.Decoder) {
	for id, t := range p.tokens {
		if !t.Known {
			p.middle[id] = ""
		}
	}
	d.Tokens = tables.Strings(p.middle)
	d.First = p.endTexts(p.first, strings.TrimPrefix)
	d.Last = p.endTexts(p.last, strings.TrimSuffix)
	d.Gaps = p.idSet(func(id int) bool { return !p.tokens[id].Known })
	d.Special = p.idSet(func(id int) bool { return p.tokens[id].Special })
	d.Bytes = p.idSet(func(id int) bool { return p.isByte != nil && p.isByte[id] })
	d.PlainFrom, d.PlainTo = p.longestPlainRange()
}

// endTexts lists the texts that are not the middle one with a space trimmed.
func (p *planner) endTexts(texts []string, trim func(s, cut string) string) *decode.EndTexts {
	if texts == nil {
		return nil
	}
	var ids []uint32
	var listed []string
	for id, text := range texts {
		if p.tokens[id].Known && text != trim(p.middle[id], " ") {
			ids = append(ids, uint32(id))
			listed = append(listed, text)
		}
	}
	if ids == nil {
		return &decode.EndTexts{}
	}
	return &decode.EndTexts{IDs: tables.Numbers(ids), Texts: tables.Strings(listed)}
}

func (p *planner) idSet(has func(id int) bool) decode.IDSet {
	var ids []uint32
	for id := range p.tokens {
		if has(id) {
			ids = append(ids, uint32(id))
		}
	}
	return tables.IDSet(ids)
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
