package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

type brokenModel struct{ stage.Model }

func (brokenModel) Encode(*stage.Words, *stage.Buffer) { panic("broken") }

// An HTTP server recovers from a handler's panic, and goes on.
func TestAPanicCostsNoWorkerAndSpoilsNoLaterCall(t *testing.T) {
	source, err := answers.Testdata().Tokenizer("gpt2")
	require.NoError(t, err)
	cases, err := answers.Testdata().Cases("gpt2")
	require.NoError(t, err)
	m := gentest.Load(t, source).Impl.Engine()

	sound := m.Algorithm
	m.Algorithm = brokenModel{sound}
	assert.Panics(t, func() { m.Append(nil, strings.Repeat("xqzzy ", 500), engine.Mode{}) })
	assert.Zero(t, engine.BusyWorkers())

	m.Algorithm = sound
	for _, c := range cases {
		assert.Equal(t, c.IDs, m.Append([]uint32{}, c.Text, engine.Mode{}), "%q", c.Text)
	}
}
