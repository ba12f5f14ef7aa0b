// Package stages adds the task that looks inside the engine.
package stages

import (
	"github.com/tokgen/tokgen/bench/ours"
	"github.com/tokgen/tokgen/bench/worker"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Of returns the Stages task for t.
func Of(t *tok.Tokenizer) ours.Tasks {
	return ours.Tasks{worker.Stages: func(texts []string) (figures []worker.Figure) {
		for _, stage := range t.Impl.Engine().Profile(nil, texts).Stages {
			figures = append(figures, worker.Figure{Name: stage.Name, Value: float64(stage.Time) / worker.Size(texts)})
		}
		return figures
	}}
}
