// Package ours makes a worker of a generated package.
package ours

import (
	"github.com/tokgen/tokgen/bench/worker"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Serve answers one request. Unlike the peers, t gets no call before the clock starts.
func Serve(t *tok.Tokenizer) {
	var ids []tok.ID
	var decoded []byte
	worker.Serve(worker.Tokenizer[tok.ID]{
		Encode: func(text string) []tok.ID {
			ids = t.AppendEncode(ids[:0], text)
			return ids
		},
		Decode: func(ids []tok.ID) {
			decoded, _ = t.AppendDecode(decoded[:0], ids) // ids from Encode are known
		},
		Batch: func(texts []string) { t.EncodeBatch(texts) },
		Stages: func(texts []string) []worker.Figure {
			var figures []worker.Figure
			for _, stage := range t.Impl.Engine().Profile(texts) {
				figures = append(figures, worker.Figure{Name: stage.Name, Value: float64(stage.Time) / worker.Size(texts)})
			}
			return figures
		},
	})
}
