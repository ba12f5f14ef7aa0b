package engine

import "github.com/tokgen/tokgen/internal/engine/junction"

// shortBytes is the longest text for which the queue's upkeep shows.
const shortBytes = 1024

// shortIDs returns the ids of a short text that is one segment, which no junction cuts.
// For any other it gives up, before much is spent. The ids last until w's next use.
func (w *worker) shortIDs(text string, continued bool) (ids []uint32, ok bool) {
	m, q := w.m, &w.queue
	if len(text) > shortBytes || text == "" || w.doubted != nil || m.AlignFirst || m.Junctions != nil && m.Junctions.ASCII {
		return nil, false
	}
	if w.raw = m.Added.AppendMatches(w.raw[:0], text, w.skip, nil); len(w.raw) > 0 {
		return nil, false
	}
	if len(m.Normalizers) > 0 {
		text, _ = w.normalize(text, nil, continued)
	}
	if w.raw = m.NormalizedAdded.AppendMatches(w.raw, text, w.skip, nil); len(w.raw) > 0 || text == "" || len(text) > shortBytes {
		return nil, false
	}
	// The copy comes first, so that its stores are done when the probe reads them.
	q.addText(text)
	if m.Junctions != nil && m.Junctions.Pays(q.padded[:len(q.padded)+junction.MarginAfter], len(text)) {
		q.clear()
		return nil, false
	}
	p := w.preTokenize(text, nil, !continued)
	if len(p.Starts) == 0 {
		q.clear()
		return nil, true
	}
	if !same(p.S, text) {
		q.clear()
		q.addText(p.S)
	}
	r := &w.reader
	r.Open(w.cache)
	r.Probe(q.text(), p.Starts, p.Ends)
	if ids = r.Hits; len(r.Misses) > 0 {
		q.starts, q.ends, w.ids = p.Starts, p.Ends, w.ids[:0]
		w.resolve(q.text(), p.Starts, p.Ends, nil)
		ids = w.ids
	}
	r.Close()
	if q.clear(); w.guarded {
		w.ids = append(w.ids[:0], ids...)
		w.guard()
		ids = w.ids
	}
	return ids, true
}
