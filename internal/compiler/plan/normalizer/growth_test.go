package normalizer

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

func TestGrowthIsLimited(t *testing.T) {
	replace := func(old, with string) spec.Normalizer {
		return spec.Normalizer{Path: "step", Type: "Replace", Pattern: spec.Pattern{Text: old}, Content: with}
	}
	thousand := replace("a", strings.Repeat("a", 1000))
	require.NoError(t, CheckGrowth(&spec.Tokenizer{Normalizers: []spec.Normalizer{thousand}}))
	require.NoError(t, CheckGrowth(&spec.Tokenizer{Normalizers: []spec.Normalizer{
		{Type: "NFKC"}, precompiled(t), replace(" ", "▁"), {Type: "Lowercase"}, {Type: "Prepend", Content: "▁"}, {Type: "ByteLevel"},
	}}))
	for _, tokenizer := range []spec.Tokenizer{
		{Normalizers: []spec.Normalizer{thousand, thousand}},
		{Normalizers: slices.Repeat([]spec.Normalizer{replace("", "a")}, 13)},
		{Normalizers: slices.Repeat([]spec.Normalizer{replace(" ", "\uFDFA"), {Type: "NFKC"}}, 3)},
		{Normalizers: slices.Repeat([]spec.Normalizer{{Path: "step", Type: "ByteLevel"}}, 13)},
		{Normalizers: []spec.Normalizer{{Type: "Prepend", Content: thousand.Content}, thousand}},
		{PreTokenizers: slices.Repeat([]spec.PreTokenizer{{Path: "step", Type: "ByteLevel"}}, 13)},
	} {
		assert.ErrorContains(t, CheckGrowth(&tokenizer), "step: the steps up to here")
	}
}
