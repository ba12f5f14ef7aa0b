package engine

// UsePlainSpans makes AppendSpans take a text whole, with no cache, no cuts and one word at a time.
func (m *Model) UsePlainSpans(plain bool) { m.plainSpans = plain }

// BusyWorkers counts the lasting workers that are lent out.
func BusyWorkers() (n int) {
	for w := workers.newest.Load(); w != nil; w = w.older {
		if w.busy.Load() {
			n++
		}
	}
	return n
}
