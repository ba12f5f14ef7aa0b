package tok_test

import (
	"reflect"
	"testing"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/runtime/tok"
)

// byteCounter is a normalizer that changes nothing.
type byteCounter struct{ bytes int }

func (c *byteCounter) Normalize(in stage.Text, _ *stage.Buffer, _ bool) stage.Text {
	c.bytes += len(in.S)
	return in
}

// metered returns a subject's tokenizer and a counter of the bytes that it encodes, which
// lets a test bound the cost of a call without a clock.
func metered(t *testing.T, name string) (*tok.Tokenizer, *int) {
	// Only the exported fields are copied: the rest is memory sized for the old steps.
	model, counter := new(engine.Model), new(byteCounter)
	for field, value := range reflect.ValueOf(loadSubject(t, name).Impl.Engine()).Elem().Fields() {
		if field.IsExported() {
			reflect.ValueOf(model).Elem().FieldByIndex(field.Index).Set(value)
		}
	}
	model.Normalizers = append([]stage.Normalizer{counter}, model.Normalizers...)
	return &tok.Tokenizer{Impl: model}, &counter.bytes
}
