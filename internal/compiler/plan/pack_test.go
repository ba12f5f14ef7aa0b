package plan_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/plan/decoder"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// A field that the runtime does not read would be missing from the second blob.
func requireReadWhole(t *testing.T, m *engine.Model) *engine.Model {
	packed := plan.Pack(&unit.Unit{}, m)
	read := packed.Pipeline().Engine()
	require.True(t, bytes.Equal(packed.Data, plan.Pack(&unit.Unit{}, read).Data), "the runtime left something out")
	return read
}

func TestTheRuntimeReadsTheWholeBlob(t *testing.T) {
	suite := answers.Testdata()
	for _, name := range suite.Names() {
		source, err := suite.Tokenizer(name)
		require.NoError(t, err)
		parsed, err := formats.Parse(source)
		require.NoError(t, err)
		p, err := plan.Compile(parsed, false)
		require.NoError(t, err)
		requireReadWhole(t, p.Model)
		assert.LessOrEqual(t, len(p.Classifiers), map[bool]int{false: 1, true: 2}[name == "clip"], "atom tables of %s", name)
	}
}

func TestTheKernelsForAnyTableEqualThePortablePath(t *testing.T) {
	for _, name := range []string{"o200k", "deepseek", "bert"} {
		source, err := answers.Testdata().Tokenizer(name)
		require.NoError(t, err)
		parsed, err := formats.Parse(source)
		require.NoError(t, err)
		p, err := plan.Compile(parsed, false)
		require.NoError(t, err)
		ran, err := tokimpl.CheckKernels(p.Pipeline())
		require.NoError(t, err, name)
		if !ran {
			t.Skip("no kernel runs here")
		}
	}
}

func TestEveryKindOfDecoderIsStored(t *testing.T) {
	var tokens []decoder.Token
	for _, text := range []string{"Ġa", "_", "#Ġb", "#c$"} {
		tokens = append(tokens, decoder.Token{Text: text, Known: true})
	}
	d, err := decoder.Build(&unit.Unit{}, &spec.Tokenizer{HasDecoder: true, Decoders: []spec.Decoder{
		{Type: "CTC", PadToken: "_"},
		{Type: "BPEDecoder", Affix: "$"},
		{Type: "WordPiece", Affix: "#"},
		{Type: "ByteFallback"},
		{Type: "ByteLevel"},
		{Type: "Replace", Pattern: spec.Pattern{Text: "b+", Regex: true}, Content: "B"},
		{Type: "Strip", Content: " ", Start: 1},
	}}, tokens)
	require.NoError(t, err)
	text, _ := requireReadWhole(t, &engine.Model{Decoder: d}).Decoder.Text([]uint32{0, 0, 1, 2, 3}, false)
	assert.Equal(t, "a Bc", text)
}

func TestAnotherBlobIsRefused(t *testing.T) {
	p := plan.Pack(&unit.Unit{}, &engine.Model{}).Pipeline()
	p.Stamp = plan.Pack(&unit.Unit{}, &engine.Model{Small: true}).Pipeline().Stamp
	assert.PanicsWithValue(t, format.Mismatch, func() { p.Engine() })
}
