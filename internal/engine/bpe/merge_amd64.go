//go:build !purego

package bpe

import "github.com/tokgen/tokgen/internal/engine/simd"

//go:noescape
func mergeAVX2(w *wave, p *pairs)

func (w *wave) merge(p *pairs) {
	if simd.AVX2() {
		mergeAVX2(w, p)
	} else {
		w.mergePortable(p)
	}
}
