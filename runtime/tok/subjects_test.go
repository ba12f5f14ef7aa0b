package tok_test

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A subject is a tokenizer for the property tests, with material for texts that trouble it.
// The tests hold each job to Encode and Count, which conformance holds to the reference.
type subject struct {
	*tok.Tokenizer
	fragments []string
	added     map[tok.ID]bool // and whether each is a control token
	parses    bool
	untrusted bool
}

var subjectCache sync.Map

// subjectNames has every recorded family, and one of each model type made unbounded.
func subjectNames() []string {
	return append(answers.Testdata().Names(), "unbounded-gpt2", "unbounded-llama2", "unbounded-bert", "unbounded-t5")
}

func loadSubject(tb testing.TB, name string) subject {
	tb.Helper()
	if s, ok := subjectCache.Load(name); ok {
		return s.(subject)
	}
	family, unbounded := strings.CutPrefix(name, "unbounded-")
	data, err := answers.Testdata().Tokenizer(family)
	require.NoError(tb, err)
	var file map[string]json.RawMessage
	require.NoError(tb, json.Unmarshal(data, &file))
	if unbounded {
		// Where FixedLength cuts depends on all the text before, so nothing is a boundary.
		steps := `{"type": "FixedLength", "length": 23}`
		if old := string(file["pre_tokenizer"]); old != "null" {
			steps += "," + old
		}
		file["pre_tokenizer"] = json.RawMessage(`{"type": "Sequence", "pretokenizers": [` + steps + `]}`)
		data, err = json.Marshal(file)
		require.NoError(tb, err)
	}
	s := subject{Tokenizer: gentest.Load(tb, data), fragments: []string{
		" ", "  ", "     ", "\n", "\n\n", "\r\n", " \n ", "\t", "\u00a0", "\u3000", ".", ", ", "。", "，", "'s", "'", "-",
		"1234567", "e\u0301", "\u0301", "İ", "ﬁ", "한국어", "中文字", "Привет", "🙂", "👩\u200d💻", "▁", "\x00",
		"\xff", "\xe4\xb8", "\x80", "\xf0\x9f", strings.Repeat("a", 120), strings.Repeat(" ", 70),
	}}
	var added []struct{ Content string }
	require.NoError(tb, json.Unmarshal(file["added_tokens"], &added))
	s.added = map[tok.ID]bool{}
	for _, token := range added {
		id, _ := s.ID(token.Content)
		s.added[id] = s.IsControl(id)
		s.fragments = append(s.fragments, token.Content, token.Content[:len(token.Content)/2])
	}
	subjectCache.Store(name, s)
	return s
}

// forSubjects runs check on each subject under each combination of ParseSpecial and AddSpecial, and
// with Untrusted and SkipSpecial on top of ParseSpecial.
func forSubjects(t *testing.T, check func(*testing.T, subject, *rand.Rand)) {
	for i, name := range subjectNames() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, options := range []uint8{0, 1, 2, 3, 13, 15} {
				check(t, loadSubject(t, name).view(options), rand.New(rand.NewPCG(uint64(i), uint64(options))))
			}
		})
	}
}

func (s subject) view(options uint8) subject {
	s.Tokenizer = s.With(tok.Options{
		ParseSpecial: options&1 != 0,
		AddSpecial:   options&2 != 0,
		Untrusted:    options&4 != 0,
		SkipSpecial:  options&8 != 0,
	})
	s.parses = options&5 == 1
	s.untrusted = options&4 != 0
	return s
}

// cuts says for each place whether it lies between characters and outside the added tokens.
func (s subject) cuts(text string) []bool {
	may := make([]bool, len(text)+1)
	for i := range may {
		may[i] = betweenChars(text, i)
	}
	ids, spans := s.EncodeSpans(text)
	for i, span := range spans {
		spelled := text[span.Start:span.End]
		token, _ := s.Token(ids[i])
		if special, added := s.added[ids[i]]; added && (s.parses || !special) && strings.EqualFold(strings.Trim(token, "▁ "), strings.Trim(strings.TrimSpace(spelled), "▁")) || added && !special {
			core := cmp.Or(strings.TrimSpace(spelled), spelled)
			clear(may[span.Start+strings.Index(spelled, core):][1:max(len(core), 1)])
		}
	}
	return may
}

// text mixes words with the subject's fragments, to at least size bytes.
func (s subject) text(rng *rand.Rand, size int) string {
	var b strings.Builder
	for b.Len() < size {
		if rng.IntN(2) == 0 {
			b.WriteString(s.fragments[rng.IntN(len(s.fragments))])
		} else {
			b.WriteString(prose(rng, 1))
		}
	}
	return b.String()
}

var proseWords = sync.OnceValue(func() []string {
	data, err := os.ReadFile(filepath.Join("..", "..", "LICENSE"))
	if err != nil {
		panic(err)
	}
	return strings.Fields(string(data))
})

// prose returns English words, each after a space, to at least size bytes.
func prose(rng *rand.Rand, size int) string {
	var b strings.Builder
	for words := proseWords(); b.Len() < size; {
		b.WriteString(" " + words[rng.IntN(len(words))])
	}
	return b.String()
}

// betweenChars reports whether a cut at i leaves every character of text whole.
func betweenChars(text string, i int) bool {
	from := max(i-utf8.UTFMax, 0)
	around := text[from:min(i+utf8.UTFMax, len(text))]
	return utf8.RuneCountInString(around[:i-from])+utf8.RuneCountInString(around[i-from:]) == utf8.RuneCountInString(around)
}

func TestSubjectsHaveBoundariesOrNone(t *testing.T) {
	const text = "one two, three\nfour"
	for _, name := range []string{"gpt2", "llama2", "bert", "t5"} {
		require.Less(t, loadSubject(t, name).Impl.Engine().NextBoundary(text, 0), len(text), name)
		require.Equal(t, len(text), loadSubject(t, "unbounded-"+name).Impl.Engine().NextBoundary(text, 0), name)
	}
}
