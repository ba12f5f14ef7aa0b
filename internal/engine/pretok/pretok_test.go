package pretok

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/guard"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// The steps are compared with the reference in internal/compiler/plan/pretokenizer, which can
// build them. The tests here check the fast paths against slow ones.

func randomText(rng *rand.Rand, size int, parts ...string) string {
	var b strings.Builder
	for b.Len() < size {
		b.WriteString(parts[rng.IntN(len(parts))])
	}
	return b.String()[:size]
}

func TestAppendSpaces(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	region := guard.New(t, 20_000)
	for size := range 303 {
		if size >= 300 {
			size *= 64
		}
		for _, parts := range [][]string{{" "}, {"x"}, {" ", "!", "\xa0", "\x00"}, {" ", "word", "中"}} {
			text := region.AtEnd(randomText(rng, size, parts...))
			want := []uint32{7}
			for i := range len(text) {
				if text[i] == ' ' {
					want = append(want, uint32(100+i))
				}
			}
			require.Equal(t, want, appendSpaces([]uint32{7}, text, 100))
			require.Equal(t, want, appendSpacesPortable([]uint32{7}, text, 100))
		}
	}
}

func TestWhiteSpace(t *testing.T) {
	for r := range rune(0x3100) {
		text := "“0123456789abcdef"[:3+r%16] + string(r) + "0123456789"
		require.Equal(t, unicode.IsSpace(r), normfmt.IsSpace(r), "%U", r)
		require.Equal(t, unicode.IsSpace(r) && r != ' ', hasOtherSpace(text), "%U", r)
	}
}

func whole(text string) *stage.Pieces {
	return &stage.Pieces{Text: stage.Text{S: text}, Starts: []uint32{0}, Ends: []uint32{uint32(len(text))}, Tiled: true}
}

func piecesOf(p *stage.Pieces) []string {
	pieces := []string{}
	for i, start := range p.Starts {
		pieces = append(pieces, p.S[start:p.Ends[i]])
	}
	return pieces
}

func folded() Metaspace { return Metaspace{From: "▁", Marker: " ", Always: true, Cut: true} }

func TestMarkedWordsEqualsItsTwoSteps(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	m := MarkedWords{Metaspace: folded()}
	var buf stage.Buffer
	for i := range 3000 {
		parts := []string{" ", " ", "a", "word", "中", "’", "\n", "▁"}
		text := randomText(rng, 1+rng.IntN(1+i%200), parts[:4+rng.IntN(5)]...)
		got, want := whole(text), whole(text)
		m.Split(got, &buf, true)
		splitWords(want, new(stage.Buffer))
		m.Metaspace.Split(want, new(stage.Buffer), true)
		require.Equal(t, piecesOf(want), piecesOf(got), "%q", text)
	}
}

func BenchmarkMetaspace(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 6))
	const block = 4096
	text := " " + randomText(rng, 256*block, "a ", "of ", "the ", "with ", "people ", "government ", "years, ")
	marks := folded()
	for name, step := range map[string]stage.PreTokenizer{"alone": &marks, "words": &MarkedWords{marks}} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(block)
			var buf stage.Buffer
			var p stage.Pieces
			in := *whole(text[:block])
			for i := 0; b.Loop(); i++ {
				p, p.S = in, text[i%256*block:][:block]
				step.Split(&p, &buf, false)
			}
		})
	}
}
