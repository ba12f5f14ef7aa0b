package dataset

import (
	"slices"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

// An Encoder turns the parts of documents into the ids that a Job stores for them.
type Encoder struct {
	*Job
	before, after []tok.ID // around each document
}

// Encoder needs only the job's Tokenizer, Options and Separator.
func (j *Job) Encoder() *Encoder {
	before, after := j.frame()
	return &Encoder{j, before, after}
}

// frame returns what surrounds each document.
func (j *Job) frame() (before, after []tok.ID) {
	if !j.Options.AddSpecial {
		return nil, j.Separator
	}
	template := &j.Tokenizer.Impl.Engine().Post
	return template.Before, slices.Concat(template.After, j.Separator)
}

func (e *Encoder) mode() engine.Mode {
	o := e.Options
	return engine.Mode{ParseSpecial: o.ParseSpecial && !o.Untrusted, Template: o.AddSpecial}
}

// Append appends the ids of a part.
func (e *Encoder) Append(ids []tok.ID, part corpus.Part) []tok.ID {
	if part.First {
		ids = append(ids, e.before...)
	}
	mode := e.mode()
	mode.Continued = !part.First
	ids = e.Tokenizer.Impl.Engine().Append(ids, part.Text, mode)
	corpus.Reclaim(len(part.Text))
	if part.Last {
		ids = append(ids, e.after...)
	}
	return ids
}

// appendEach encodes whole documents together, so that their misses wait for each other.
func (e *Encoder) appendEach(ids []tok.ID, ends []int, texts []string) ([]tok.ID, []int) {
	return e.Tokenizer.Impl.Engine().AppendEach(ids, ends, texts, e.mode(), e.before, e.after)
}
