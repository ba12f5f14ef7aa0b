package engine_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/guard"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/format"
)

// subject is a small tokenizer and scraps of text that exercise it.
type subject struct {
	*engine.Model
	scraps []string
	rng    *rand.Rand
}

func (s subject) text(scraps int) string {
	var b strings.Builder
	for range scraps {
		scrap := s.scraps[s.rng.IntN(len(s.scraps))]
		if s.rng.IntN(4) == 0 { // cut anywhere, inside a character too
			scrap = scrap[s.rng.IntN(len(scrap)+1):]
		}
		b.WriteString(scrap[:min(len(scrap), 40)])
		b.WriteRune([]rune(format.SeamRights)[s.rng.IntN(16)])
	}
	return b.String()
}

func TestEngine(t *testing.T) {
	suite := answers.Testdata()
	for _, name := range suite.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, err := suite.Tokenizer(name)
			require.NoError(t, err)
			cases, err := suite.Cases(name)
			require.NoError(t, err)
			s := subject{Model: gentest.Load(t, source).Impl.Engine(), rng: rand.New(rand.NewPCG(1, 2))}
			for _, c := range cases {
				s.scraps = append(s.scraps, c.Text)
			}
			testBoundaries(t, s)
			testGuardPages(t, s)
			testCountsStopEarlyAndStayBelow(t, s)
			testFastPathEqualsPlainPath(t, s)
		})
	}
}

func testBoundaries(t *testing.T, s subject) {
	t.Helper()
	found := 0
	for i := range 150 {
		text, mode := s.text(3), engine.Mode{ParseSpecial: i%2 == 0}
		want, previous := s.Append(nil, text, mode), 0
		for p := s.NextBoundary(text, 0); p < len(text); p = s.NextBoundary(text, p+1) {
			require.Equal(t, []int{previous, p}, []int{s.PrevBoundary(text, p-1), s.PrevBoundary(text, p)})
			got := s.Append(s.Append(nil, text[:p], mode), text[p:], engine.Mode{ParseSpecial: mode.ParseSpecial, Continued: true})
			require.Equal(t, want, got, "%q | %q", text[:p], text[p:])
			previous, found = p, found+1
		}
	}
	assert.Greater(t, found, 100, "too few boundaries are proven")
}

func testGuardPages(t *testing.T, s subject) {
	t.Helper()
	region, text, mode := guard.New(t, 4096), s.text(60), engine.Mode{ParseSpecial: true}
	for n := range 140 {
		want := s.Append(nil, text[:n], mode)
		require.Equal(t, want, s.Append(nil, region.AtEnd(text[:n]), mode))
		require.Equal(t, want, s.Append(nil, region.AtStart(text[:n]), mode))
	}
}

// The plain path takes the text whole, with no cache, no cuts and one word at a time.
func testFastPathEqualsPlainPath(t *testing.T, s subject) {
	t.Helper()
	defer s.UsePlainSpans(false)
	texts := []string{s.text(3000), "\x01\x02" + strings.Repeat("A deleted start shifts évery span. ", 900)}
	for range 100 {
		texts = append(texts, s.text(2))
	}
	for i, text := range texts {
		var fast, plain post.Encoding
		mode := engine.Mode{ParseSpecial: i%2 == 0}
		s.UsePlainSpans(false)
		s.AppendSpans(&fast, text, mode)
		s.UsePlainSpans(true)
		s.AppendSpans(&plain, text, mode)
		require.True(t, slices.Equal(plain.IDs, s.Append(nil, text, mode)), "%.200q", text)
		require.True(t, slices.Equal(plain.IDs, fast.IDs) && slices.Equal(plain.Spans, fast.Spans) && slices.Equal(plain.Blanks, fast.Blanks), "%.200q", text)
		require.Len(t, plain.IDs, s.Count(text, mode))
	}
}

func testCountsStopEarlyAndStayBelow(t *testing.T, s subject) {
	t.Helper()
	for _, motif := range []string{"the", "<unk>", "e\u0301\x01猫"} {
		text := strings.Repeat(motif, 270_000/len(motif))
		count := s.Count(text, engine.Mode{})
		for _, limit := range []int{0, 100, count} {
			n := s.CountUpTo(text, engine.Mode{}, limit)
			require.True(t, n == count || limit < n && n < count, "%q: %d of %d, for %d", motif, n, count, limit)
		}
	}
}

func TestWarmCallsDoNotAllocate(t *testing.T) {
	suite := answers.Testdata()
	for _, name := range []string{"cl100k", "deepseek", "qwen", "gemma", "mistral", "bert", "t5", "wordlevel"} {
		source, err := suite.Tokenizer(name)
		require.NoError(t, err)
		m, mode := gentest.Load(t, source).Impl.Engine(), engine.Mode{ParseSpecial: true}
		text := strings.Repeat("It's 12345 Ångström, said the 猫。\n\tПривет <s> <|endoftext|> ", 300)
		dst := m.Append(m.Append(nil, text, mode)[:0], text, mode)
		runtime.GC()
		runtime.GC() // a sync.Pool alone would now have lost the worker
		assert.Zero(t, testing.AllocsPerRun(1, func() {
			m.Append(dst[:0], text, mode)
			m.Count(text, mode)
		}), name)
	}
}
