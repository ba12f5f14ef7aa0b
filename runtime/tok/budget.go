package tok

// CountUpTo reports whether Count(text) is at most limit. It stops soon after the limit is
// passed: n is exact if the text fits, and otherwise over limit and at most the count.
func (t *Tokenizer) CountUpTo(text string, limit int) (n int, fits bool) {
	fixed := t.templateSize()
	if limit < fixed {
		return fixed, false
	}
	m := meter{t: t, text: text, budget: limit - fixed}
	fits = m.allFits()
	return fixed + m.used, fits
}

// Truncate returns a prefix of text, cut between characters and never inside an added token,
// whose own Count is within limit. It has limit tokens, or else the next such cut would not
// fit. Text that fits comes back whole; if nothing fits, the result is empty.
//
// The cost follows the limit, not the text, wherever the text has proven boundaries.
func (t *Tokenizer) Truncate(text string, limit int) string {
	return text[:t.truncated(text, limit, false)]
}

// TruncateLeft is Truncate for a suffix, which is counted as a text of its own.
func (t *Tokenizer) TruncateLeft(text string, limit int) string {
	return text[len(text)-t.truncated(text, limit, true):]
}

// truncated returns how many bytes to keep.
func (t *Tokenizer) truncated(text string, limit int, backward bool) int {
	fixed := t.templateSize()
	if limit < fixed {
		return 0
	}
	m := meter{t: t, text: text, budget: limit - fixed, backward: backward}
	// More text can mean fewer tokens, so the whole may fit though a part does not.
	if n := m.longest(); n == len(text) || !m.allFits() {
		return n
	}
	return len(text)
}
