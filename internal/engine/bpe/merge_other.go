//go:build !(amd64 || arm64) || purego

package bpe

func (w *wave) merge(p *pairs) { w.mergePortable(p) }
