package engine

// shortBytes is the longest text for which the queue's upkeep shows.
const shortBytes = 1024

// shortIDs returns the ids of a short text that is one segment, which no junction cuts.
// For any other it gives up, before much is spent. The ids last until w's next use.
func (w *worker) shortIDs(text string, continued bool) (ids []uint32, ok bool) {
	m, q := w.m, &w.queue
	if len(text) > shortBytes || text == "" || w.untrustedRanges != nil {
		return nil, false
	}
	if m.AlignFirst || m.Junctions != nil && m.Junctions.ASCII {
		return nil, false
	}
	w.raw = m.Added.AppendMatches(w.raw[:0], text, w.parses, nil)
	if len(w.raw) > 0 {
		return nil, false
	}
	if len(m.Normalizers) > 0 {
		text, _ = w.normalize(text, nil, continued)
	}
	w.raw = m.NormalizedAdded.AppendMatches(w.raw, text, w.parses, nil)
	if len(w.raw) > 0 || text == "" || len(text) > shortBytes {
		return nil, false
	}
	// The copy comes first, so that its stores are done when the probe reads them.
	q.addText(text)
	if m.Junctions != nil && m.Junctions.Pays(q.framed(), len(text)) {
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
	r.Probe(w.cache, q.text(), 0, p.Starts, p.Ends)
	ids = r.Hits
	if len(r.Misses) > 0 {
		w.ids = w.ids[:0]
		w.splice(w.fillHoles())
		ids = w.ids
	}
	r.Reset()
	w.clearQueue()
	return ids, true
}
