package engine

// UsePlainSpans makes AppendSpans take a text whole, with no cache, no cuts and one word at a time.
func (m *Model) UsePlainSpans(plain bool) { m.plainSpans = plain }
