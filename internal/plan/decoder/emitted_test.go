package decoder_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/emit"
	"github.com/tokgen/tokgen/internal/emit/emittest"
	"github.com/tokgen/tokgen/internal/plan/decoder"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/internal/spec"
)

func TestEveryKindOfStepCanBeEmitted(t *testing.T) {
	var tokens []decoder.Token
	for _, text := range []string{"Ġa", "_", "#Ġb", "#c$"} {
		tokens = append(tokens, decoder.Token{Text: text, Known: true})
	}
	u := new(unit.Unit)
	d, err := decoder.Build(u, &spec.Tokenizer{HasDecoder: true, Decoders: []spec.Decoder{
		{Type: "CTC", PadToken: "_"},
		{Type: "BPEDecoder", Affix: "$"},
		{Type: "WordPiece", Affix: "#"},
		{Type: "ByteFallback"},
		{Type: "ByteLevel"},
		{Type: "Replace", Pattern: spec.Pattern{Text: "b+", Regex: true}, Content: "B"},
		{Type: "Strip", Content: " ", Start: 1},
	}}, tokens)
	require.NoError(t, err)
	files, err := emit.Steps(u, "steps", "decoder", &d)
	require.NoError(t, err)
	files["steps_test.go"] = []byte(`package steps

import "testing"

func Test(t *testing.T) {
	if text, _ := decoder.Text([]uint32{0, 0, 1, 2, 3}, false); text != "a Bc" {
		t.Fatalf("got %q", text)
	}
}
`)
	emittest.New(t, files).Test(t)
}
