//go:build !purego

package bpe

//go:noescape
func mergeNEON(w *wave, p *pairs)

func (w *wave) merge(p *pairs) { mergeNEON(w, p) }
