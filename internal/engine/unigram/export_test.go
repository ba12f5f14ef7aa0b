package unigram

// AppendHuge segments any word as a huge one is segmented.
func (m *Unigram) AppendHuge(ids []uint32, word string, stride int) []uint32 {
	return m.appendHuge(ids, word, stride)
}
