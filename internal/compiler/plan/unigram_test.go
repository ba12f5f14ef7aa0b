package plan_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Runs of one character tie, and then the rounding of all that precedes them decides.
func TestUnigramCutsKeepTheIDsOfWholePieces(t *testing.T) {
	scraps := []string{"a", "b", "ab", "-", "--", "---", "0", "00", "000", ".", "(a", "é", "<unk>", "{", "猫", "\xff"}
	for seed := range uint64(6) {
		rng := rand.New(rand.NewPCG(seed, 2))
		model := spec.Model{Type: "Unigram", HasUnk: true, UnkID: 12, ByteFallback: seed%2 == 0}
		for id, text := range append(scraps[:13:13], "<0x7B>") {
			model.Vocab = append(model.Vocab, spec.Token{Text: text, ID: uint32(id), Score: -1 - 12*rng.Float64()})
		}
		model.Vocab[2].Score = model.Vocab[0].Score + model.Vocab[1].Score // a token that ties with its parts
		p, err := plan.Compile(&spec.Tokenizer{Model: model}, false)
		require.NoError(t, err)
		require.NotNil(t, p.Model.Junctions)
		for i := range 500 {
			var text strings.Builder
			for range 1 + rng.IntN(30) + i/498*1500 {
				text.WriteString(strings.Repeat(scraps[rng.IntN(len(scraps))], 1+rng.IntN(4)))
			}
			want, _ := p.Model.Algorithm.AppendTokens(nil, nil, text.String(), new(stage.Buffer))
			require.Equal(t, want, (&tok.Tokenizer{Impl: p.Model}).Encode(text.String()), "%q", text.String())
		}
	}
}
