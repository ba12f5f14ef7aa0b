package model

import (
	"fmt"
	"strings"
)

// spellsControls reports whether the algorithm may yield a control id other than the unknown token.
// It yields only the tokens that text can spell and fallback bytes, and BPE not even all of those.
func (b *builder) spellsControls() bool {
	spelled := map[uint32]bool{}
	note := func(id uint32) {
		if b.Controls[id] && id != b.unknown() {
			spelled[id] = true
		}
	}
	for _, w := range b.words {
		if b.Controls[w.Entry] && (b.Type != "BPE" || b.IgnoreMerges || b.mayBeLetter(w.Text)) {
			note(w.Entry)
		}
	}
	for _, m := range b.Merges {
		note(m.Result)
	}
	if b.ByteFallback {
		for _, id := range fallbackIDs(b.Model) {
			note(id)
		}
	}
	if len(spelled) == 0 {
		b.u.Note("shortcut", "the model cannot spell a control token, so its ids need no check")
		return false
	}
	b.u.Note("control tokens", fmt.Sprintf("the model may spell %d of them, so each new word is checked", len(spelled)))
	return true
}

// mayBeLetter reports whether a stored token may be one of BPE's starting symbols.
func (b *builder) mayBeLetter(text string) bool {
	prefix, _ := b.Spelling.Store(b.Prefix)
	suffix, _ := b.Spelling.Store(b.Suffix)
	bare := strings.TrimPrefix(text, prefix)
	for _, letter := range []string{text, bare, strings.TrimSuffix(text, suffix), strings.TrimSuffix(bare, suffix)} {
		if _, n := b.firstLetter(letter); n == len(letter) {
			return true
		}
	}
	return false
}
