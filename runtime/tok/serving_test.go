package tok_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	bert "github.com/tokgen/tokgen/generated/bert_base_uncased"
	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/generated/smollm2"
	t5 "github.com/tokgen/tokgen/generated/t5_small"
	"github.com/tokgen/tokgen/runtime/tok"
)

func TestPartsGiveOnlyTheirTrustedControlTokens(t *testing.T) {
	for _, name := range []string{"qwen", "deepseek", "llama2", "mistral", "t5", "gemma", "bert"} {
		s, rng := loadSubject(t, name), rand.New(rand.NewPCG(1, 2))
		unknown, hasUnknown := s.RoleID(tok.UNK)
		controls := func(ids []tok.ID) []tok.ID {
			return slices.DeleteFunc(slices.Clone(ids), func(id tok.ID) bool { return !s.IsControl(id) || hasUnknown && id == unknown })
		}
		var last string
		for id, token := range s.Vocabulary() {
			if s.IsControl(id) {
				last = strings.TrimPrefix(token, "▁")
			}
		}
		for _, size := range []int{0, 30, 20_000} {
			plain := tok.Part{Text: prose(rng, size) + " "}
			trusted, joined := tok.Part{Text: last, Trusted: true}, plain.Text+last+plain.Text+last
			want := s.With(tok.Options{ParseSpecial: true}).Encode(joined)
			require.Equal(t, want, s.AppendEncodeParts(nil, plain, trusted, plain, trusted), name)
			require.Len(t, controls(want), 2, name)

			hostile := tok.Part{Text: s.text(rng, size) + " " + last + " "}
			halves := []tok.Part{{Text: " " + last[:1], Trusted: true}, {Text: last[1:]}}
			got := s.AppendEncodeParts(nil, hostile, trusted, hostile, halves[0], halves[1], plain, trusted)
			require.Equal(t, controls(want), controls(got), name)
		}
	}
}

func TestNoCutInsideAToken(t *testing.T) {
	view := gpt2.Tokenizer.With(tok.Options{ParseSpecial: true})
	assert.Equal(t, "one<|endoftext|>", view.Truncate("one<|endoftext|>two", 2))
	assert.Equal(t, "<|endoftext|>two", view.TruncateLeft("one<|endoftext|>two", 2))
}

func TestTokenBytesAndPrimingAgreeWithDecode(t *testing.T) {
	for _, name := range []string{"gpt2", "llama2", "mistral", "gemma", "bert", "t5", "clip"} {
		s := loadSubject(t, name)
		ids := s.Encode("Some words, said Zoë: 猫 and more")
		want, err := s.Decode(ids)
		require.NoError(t, err)
		joined, _ := s.AppendDecode(nil, ids[:1])
		for i, id := range ids[1:] {
			joined, _ = s.AppendTokenBytes(joined, id)
			d := s.NewDecoder()
			d.Prime(ids[:i+1])
			var rest []byte
			for _, id := range ids[i+1:] {
				rest, _ = d.Append(rest, id)
			}
			before, _ := s.Decode(ids[:i+1])
			if !strings.Contains(before, "\uFFFD") {
				assert.Equal(t, want, before+string(d.Flush(rest)), name)
			}
		}
		assert.Equal(t, want, string(joined), name)
		_, ok := s.AppendTokenBytes(nil, tok.ID(s.VocabSize()))
		assert.False(t, ok)
	}
}

func TestStopsAreNeverSent(t *testing.T) {
	rng, d := rand.New(rand.NewPCG(1, 2)), gpt2.Tokenizer.NewDecoder()
	word := func(n int) (s string) {
		for range n {
			s += []string{"a", "b", "é"}[rng.IntN(3)]
		}
		return s
	}
	for range 500 {
		text, stop := word(12), word(1+rng.IntN(4))
		d.StopAt("", stop, "never")
		var sent []byte
		for _, id := range gpt2.Encode(text) {
			sent, _ = d.Append(sent, id)
		}
		want, _, found := strings.Cut(text, stop)
		require.Greater(t, len(sent), len(want)-len(stop), "too much is held back")
		require.Equal(t, want, string(d.Flush(sent)))
		got, ok := d.Stopped()
		require.True(t, ok == found && (!ok || got == stop))
	}
}

func TestRoles(t *testing.T) {
	roles := func(t *tok.Tokenizer) map[tok.Role]tok.ID {
		all := map[tok.Role]tok.ID{}
		for r := tok.Role(-1); r < 9; r++ {
			if id, ok := t.RoleID(r); ok {
				all[r] = id
			}
		}
		return all
	}
	assert.Equal(t, map[tok.Role]tok.ID{tok.PAD: 0, tok.UNK: 100, tok.CLS: 101, tok.SEP: 102, tok.MASK: 103}, roles(bert.Tokenizer))
	assert.Equal(t, map[tok.Role]tok.ID{tok.PAD: 0, tok.EOS: 1, tok.UNK: 2}, roles(t5.Tokenizer))
	assert.Equal(t, map[tok.Role]tok.ID{tok.UNK: 0, tok.BOS: 1, tok.EOS: 2, tok.PAD: 2}, roles(smollm2.Tokenizer))
	assert.Equal(t, []tok.ID{50256}, gpt2.Tokenizer.StopIDs())
}

func TestPassagesCoverFitAndAreHalfFull(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		text, size := s.text(rng, 1500), 40+rng.IntN(40)
		passages, err := s.Passages(text, size, rng.IntN(30))
		require.NoError(t, err)
		last, mayCut := tok.Span{Start: -1}, s.cuts(text)
		for _, p := range passages {
			require.True(t, last.Start < p.Start && p.Start <= last.End && last.End < p.End && mayCut[p.Start] && mayCut[p.End], "%v after %v in %q", p, last, text)
			n := s.Count(text[p.Start:p.End])
			require.True(t, n <= size && (2*n >= size || p.End == len(text)), "%d of %d in %q", n, size, text[p.Start:p.End])
			last = p
		}
		require.Equal(t, len(text), last.End)
	})
}

func TestPassagesEndAtTheStrongestBreak(t *testing.T) {
	const start, end = "one two three four five six", " seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
	for _, c := range [][2]string{
		{"\n", "# a\n\nb\nc. d"}, {"\n\n", "a\nb. c"}, {"\n", "a. b"}, {".", " a, b"}, {"\n```\n\n", "a\n# b"},
	} {
		text := start + c[0] + c[1] + end
		passages, err := gpt2.Tokenizer.Passages(text, 14, 0)
		require.NoError(t, err)
		assert.Equal(t, start+c[0], text[:passages[0].End])
	}
	flags := strings.Repeat("🇫🇷e\u0301", 50)
	passages, err := gpt2.Tokenizer.Passages(flags, 25, 7)
	require.NoError(t, err)
	for _, p := range passages {
		assert.Regexp(t, "^(🇫🇷|e\u0301)+$", flags[p.Start:p.End])
	}

	code, err := os.ReadFile("meter.go")
	require.NoError(t, err)
	passages, err = gpt2.Tokenizer.Passages(string(code), 128, 16)
	require.NoError(t, err)
	for _, p := range passages[1:] {
		assert.True(t, code[p.End-1] == '\n' && (!unicode.IsLetter(rune(code[p.Start-1])) || !unicode.IsLetter(rune(code[p.Start]))), "%q", code[p.Start:p.End])
	}
}
