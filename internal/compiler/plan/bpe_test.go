package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/runtime/tok"
)

// letters share first and last bytes, so that merges across characters compete with
// merges within them.
var letters = []rune("ab пор中丁乙。😀")

func randomWord(rng *rand.Rand, n int) string {
	word := make([]rune, n)
	span := 1 + rng.IntN(len(letters))
	from := rng.IntN(len(letters) - span + 1)
	for i := range word {
		word[i] = letters[from+rng.IntN(span)]
	}
	return string(word)
}

// obviousBPE is the definition of the algorithm, on the full merge list.
type obviousBPE struct {
	model  spec.Model
	ids    map[string]uint32
	ranks  map[[2]uint32]int
	symbol func(text string) string
}

func (o *obviousBPE) merge(text string) []uint32 {
	var ids []uint32
	for _, r := range o.symbol(text) {
		ids = append(ids, o.ids[string(r)])
	}
	for {
		at, best := -1, len(o.model.Merges)
		for i := range len(ids) - 1 {
			if rank, ok := o.ranks[[2]uint32{ids[i], ids[i+1]}]; ok && rank < best {
				at, best = i, rank
			}
		}
		if at < 0 {
			return ids
		}
		ids = slices.Replace(ids, at, at+2, o.model.Merges[best].Result)
	}
}

func (o *obviousBPE) encode(text string) []uint32 {
	if id, ok := o.ids[o.symbol(text)]; ok && o.model.IgnoreMerges {
		return []uint32{id}
	}
	return o.merge(text)
}

func (o *obviousBPE) add(text string) uint32 {
	if _, ok := o.ids[text]; !ok {
		o.ids[text] = uint32(len(o.model.Vocab))
		o.model.Vocab = append(o.model.Vocab, spec.Token{Text: text, ID: o.ids[text]})
	}
	return o.ids[text]
}

// randomBPE learns merges from random words, then disorders some of them: real lists have
// merges whose parts are made later, and several merges for one token.
func randomBPE(rng *rand.Rand, bytewise bool) *obviousBPE {
	o := &obviousBPE{ids: map[string]uint32{}, ranks: map[[2]uint32]int{}, symbol: func(s string) string { return s }}
	o.model = spec.Model{Type: "BPE", IgnoreMerges: rng.IntN(2) == 0}
	if bytewise {
		o.symbol = format.ToAlphabet
		for b := range 256 {
			o.add(string(format.ByteChar(byte(b))))
		}
	} else {
		o.model.UnkToken, o.model.HasUnk, o.model.UnkID = "<unk>", true, o.add("<unk>")
		for _, r := range letters {
			o.add(string(r))
		}
	}
	for range 20 + rng.IntN(200) {
		ids := o.merge(randomWord(rng, 2+rng.IntN(6)))
		if len(ids) < 2 {
			continue
		}
		pair := [2]uint32(ids[rng.IntN(len(ids)-1):])
		o.ranks[pair] = len(o.model.Merges)
		result := o.add(o.model.Vocab[pair[0]].Text + o.model.Vocab[pair[1]].Text)
		o.model.Merges = append(o.model.Merges, spec.Merge{Left: pair[0], Right: pair[1], Result: result})
	}
	merges := o.model.Merges
	for range rng.IntN(3) * len(merges) / 8 {
		i, j := rng.IntN(len(merges)), rng.IntN(len(merges))
		merges[i], merges[j] = merges[j], merges[i]
	}
	for rank, m := range merges {
		o.ranks[[2]uint32{m.Left, m.Right}] = rank
	}
	for range 10 {
		o.add(o.symbol(randomWord(rng, 2+rng.IntN(3)))) // tokens that merging may never make
	}
	return o
}

func TestBPEEqualsTheObviousAlgorithm(t *testing.T) {
	hasAVX2 := cpu.X86.HasAVX2
	defer func() { cpu.X86.HasAVX2 = hasAVX2 }()
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 1))
			bytewise, small := seed%3 != 0, seed%8 == 7
			cpu.X86.HasAVX2 = hasAVX2 && seed%4 != 1
			obvious := randomBPE(rng, bytewise)
			source := &spec.Tokenizer{Model: obvious.model, Added: []spec.AddedToken{{ID: 9999, Content: "<|>"}}}
			if bytewise {
				source.PreTokenizers = []spec.PreTokenizer{{Type: "ByteLevel"}}
			}
			p, err := plan.Compile(source, small)
			require.NoError(t, err)
			tokenizer := (&tok.Tokenizer{Impl: p.Model}).With(tok.Options{ParseSpecial: true})

			// Many words in one text fill the lanes; the long ones take the heap and windows.
			var words []string
			var want []uint32
			for _, n := range append(rng.Perm(70), 500) {
				for range 1 + 30/(n+1) {
					words = append(words, randomWord(rng, n+1))
					want = append(append(want, obvious.encode(words[len(words)-1])...), 9999)
				}
			}
			text := strings.Join(words, "<|>") + "<|>"
			require.Equal(t, want, tokenizer.Encode(text), "with an empty cache")
			require.Equal(t, want, tokenizer.Encode(text), "with a warm cache")
			ids, _ := tokenizer.EncodeSpans(text)
			require.Equal(t, want, ids, "with spans")

			for _, token := range obvious.model.Vocab {
				id, ok := tokenizer.ID(token.Text)
				name, _ := tokenizer.Token(token.ID)
				require.Equal(t, []any{token.ID, true, token.Text}, []any{id, ok, name})
				_, ok = tokenizer.ID(token.Text + "\x00?")
				require.False(t, ok)
			}
		})
	}
}
