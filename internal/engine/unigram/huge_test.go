package unigram_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/unigram"
)

func TestATrailGivesTheIDsOfALattice(t *testing.T) {
	t5, err := answers.Testdata().Tokenizer("t5")
	require.NoError(t, err)
	long := strings.Repeat("a", 300)
	ties := fmt.Appendf(nil, `{"model": {"type": "Unigram", "unk_id": 0,
		"vocab": [["<unk>", 0], ["a", -100.1], ["aa", -200.2], ["aaa", -300.3], ["e", -7], [%q, -5]]}}`, long)
	parts := strings.Fields("the in er a aa e t s on ing 0 . é 中 🙂 \xff <unk> " + long + " " + strings.Repeat("猫", 100))
	for _, source := range [][]byte{t5, ties} {
		model := *gentest.Load(t, source).Impl.Engine().Algorithm.(*unigram.Unigram)
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 40 {
			model.Narrow = i%2 == 0
			var word strings.Builder
			for range 1 + random.IntN(50*i+1) {
				word.WriteString(parts[random.IntN(len(parts))])
			}
			want, _ := model.AppendTokens([]uint32{7}, nil, word.String(), new(stage.Buffer))
			for _, stride := range []int{1, 2 + random.IntN(40), 1000} {
				require.Equal(t, want, model.AppendHuge([]uint32{7}, word.String(), stride), "word %d, stride %d", i, stride)
			}
		}
	}
}
