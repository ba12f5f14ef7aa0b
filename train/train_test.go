package train_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"iter"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/tok"
	"github.com/tokgen/tokgen/train"
)

func each(texts ...string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, text := range texts {
			if !yield(text, nil) {
				return
			}
		}
	}
}

func like(name string) string {
	if name == "" {
		return ""
	}
	return filepath.Join(answers.Testdata().Models, name+".json")
}

func trained(t *testing.T, o train.Options, texts ...string) (*spec.Tokenizer, *tok.Tokenizer) {
	data, err := train.Texts(t.Context(), each(texts...), o)
	require.NoError(t, err)
	parsed, err := formats.Parse(data)
	require.NoError(t, err)
	return parsed, gentest.Load(t, data)
}

// babble is seeded text with many distinct words, some of them long.
func babble(seed uint64, words int, letters string) string {
	rng, chars := rand.New(rand.NewPCG(seed, 1)), []rune(letters)
	zipf := rand.NewZipf(rng, 1.2, 1, 50_000)
	var text strings.Builder
	for range words {
		word := rand.New(rand.NewPCG(zipf.Uint64(), 2))
		for range 1 + word.IntN(1+word.IntN(12)) {
			syllable := word.IntN(1 + word.IntN(60))
			text.WriteString(string([]rune{chars[syllable%len(chars)], chars[syllable/7%len(chars)]}))
		}
		text.WriteByte(" \n"[rng.IntN(10)/9])
	}
	return text.String()
}

const latin, cyrillic = "etaoinshrdl", "оеаинтсрвлк"

func ExampleTexts() {
	texts := func(yield func(string, error) bool) { _ = yield("low lower lowest", nil) && yield("slow slower", nil) }
	data, err := train.Texts(context.Background(), texts, train.Options{Vocab: 260, Special: []string{"<|end|>"}})
	if err != nil {
		log.Fatal(err)
	}
	m, err := load.Bytes(data, load.WithCacheDir(""))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Tokenizer.VocabSize(), m.Tokenizer.Count("low"))
	// Output: 260 1
}

func TestMergesEqualTheReferences(t *testing.T) {
	cases, err := answers.ReadLines[struct {
		Options           train.Options
		Documents, Tokens []string
		Merges            [][2]uint32
	}]("testdata/merges.jsonl.gz")
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	for _, c := range cases {
		t.Run(c.Options.Like, func(t *testing.T) {
			t.Parallel()
			c.Options.Like = like(c.Options.Like)
			got, _ := trained(t, c.Options, c.Documents...)
			var tokens []string
			var merges [][2]uint32
			for _, token := range got.Model.Vocab {
				tokens = append(tokens, token.Text)
			}
			for _, m := range got.Model.Merges {
				merges = append(merges, [2]uint32{m.Left, m.Right})
			}
			assert.Equal(t, c.Tokens, tokens)
			assert.Equal(t, c.Merges, merges)
		})
	}
}

func TestResultDoesNotDependOnCoresOrOnTheReader(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	text, path := babble(1, 80_000, latin+"é中"), filepath.Join(t.TempDir(), "a.txt")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	for _, o := range []train.Options{{}, {Like: like("bert")}, {Like: like("t5")}, {Like: like("wordlevel")}, {MaxWords: 1000}} {
		var log strings.Builder
		o.Vocab, o.Log = 1200, &log
		runtime.GOMAXPROCS(1)
		want, err := train.Files(t.Context(), train.Input{Paths: []string{path}}, o)
		require.NoError(t, err)
		runtime.GOMAXPROCS(5)
		got, err := train.Files(t.Context(), train.Input{Paths: []string{filepath.Dir(path)}}, o)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got), o.Like)
		if o.MaxWords > 0 {
			assert.Contains(t, log.String(), "more distinct words than -max-words 1000")
			continue
		}
		got, err = train.Texts(t.Context(), each(text), o)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got), o.Like)
		assert.Equal(t, 1200, gentest.Load(t, got).VocabSize())
	}
}

func TestLikeKeepsTheSpecialTokensAndTheTemplate(t *testing.T) {
	for _, name := range []string{"bert", "roberta", "t5", "llama2", "clip"} {
		m, err := load.Open(t.Context(), like(name), load.WithCacheDir(""))
		require.NoError(t, err)
		_, got := trained(t, train.Options{Like: like(name), Vocab: 900, Special: []string{"<new>"}, SplitSpaces: true}, babble(2, 5000, latin))
		full := tok.Options{AddSpecial: true, ParseSpecial: true}
		template := func(t *tok.Tokenizer) (names []string) {
			for _, id := range t.With(full).Encode("") {
				name, _ := t.Token(id)
				names = append(names, name)
			}
			return names
		}
		assert.Equal(t, template(m.Tokenizer), template(got), name)
		assert.Equal(t, len(template(got))+1, got.With(full).Count("<new>"), name)
		heldOut := babble(3, 1000, latin)
		assert.Less(t, got.Count(heldOut), len(heldOut)/2, name)
	}
}

func TestExtensionKeepsOldIDsAndReachesNewOnes(t *testing.T) {
	for name, letters := range map[string]string{"gpt2": cyrillic, "qwen": cyrillic, "llama3": cyrillic, "llama2": latin + "🙂"} {
		m, err := load.Open(t.Context(), like(name), load.WithCacheDir(""))
		require.NoError(t, err)
		old := m.Tokenizer
		parsed, got := trained(t, train.Options{Like: like(name), Extend: 300}, babble(4, 20_000, letters))
		require.Equal(t, old.VocabSize()+300, got.VocabSize(), name)
		for id, want := range old.Vocabulary() {
			text, _ := got.Token(id)
			require.Equal(t, want, text, name)
		}
		results := map[tok.ID]bool{}
		for _, m := range parsed.Model.Merges {
			results[m.Result] = true
		}
		for id := old.VocabSize(); id < got.VocabSize(); id++ {
			require.True(t, results[tok.ID(id)], name)
		}
		heldOut := babble(5, 2000, letters)
		assert.Less(t, got.Count(heldOut), old.Count(heldOut)*3/4, name)
		cases, err := answers.Testdata().Cases(name)
		require.NoError(t, err)
		for _, c := range cases {
			ids := got.With(tok.Options{ParseSpecial: true, AddSpecial: true}).Encode(c.Text)
			text, _ := got.Decode(ids)
			require.True(t, len(ids) <= len(c.FullIDs) && text == c.Decoded, "%s: %q", name, c.Text)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct {
		train.Options
		text, want string
	}{
		{train.Options{Vocab: 300}, "", "the corpus is empty"},
		{train.Options{Vocab: 300, Like: like("bert")}, " \n", "the corpus is empty"},
		{train.Options{Vocab: 255}, "a", "-vocab 255 is smaller than the alphabet: the letters and the special tokens alone take 256"},
		{train.Options{Vocab: 12, Like: like("bert")}, "abcdefgh", "smaller than the alphabet"},
		{train.Options{Vocab: 12, Like: like("t5")}, "abcdefghijklm", "smaller than the alphabet"},
		{train.Options{Vocab: 300}, "\xff", "text 1 is not UTF-8"},
		{train.Options{Extend: 1, Like: like("t5")}, "a", "needs a BPE model"},
		{train.Options{Extend: 1}, "a", "needs -like"},
		{train.Options{}, "a", "one of -vocab"},
	} {
		_, err := train.Texts(t.Context(), each(c.text), c.Options)
		assert.ErrorContains(t, err, c.want)
	}
	_, err := train.Texts(t.Context(), func(yield func(string, error) bool) { _ = yield("a", nil) && yield("", io.ErrClosedPipe) }, train.Options{Vocab: 300})
	require.ErrorIs(t, err, io.ErrClosedPipe)
	lines := strings.Repeat(`{"text": "fine"}`+"\n", 40_000)
	_, err = train.Files(t.Context(), train.Input{Paths: []string{"-"}, Stdin: strings.NewReader(lines + "{}\n" + lines + "x")}, train.Options{Vocab: 300})
	require.ErrorContains(t, err, "standard input:40001: no key")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = train.Texts(ctx, each("a"), train.Options{Vocab: 300})
	require.ErrorIs(t, err, context.Canceled)

	var log strings.Builder
	trained(t, train.Options{Vocab: 300, Log: &log}, "ab ab")
	assert.Equal(t, "warning: the corpus fills only 258 of the 300 tokens of -vocab\n", log.String())
}

var corpus = flag.String("corpus", "", "a `file` for BenchmarkTrain")

// BenchmarkTrain is for profiles. `make bench-train` has the comparison.
func BenchmarkTrain(b *testing.B) {
	if *corpus == "" {
		b.Skip("needs -corpus")
	}
	for _, name := range []string{"gpt2", "t5"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := train.Files(b.Context(), train.Input{Paths: []string{*corpus}}, train.Options{Vocab: 32_000, Like: like(name)})
				require.NoError(b, err)
			}
		})
	}
}
