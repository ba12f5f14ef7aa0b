package tok_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/tok"
)

var soakTime = flag.Duration("soak", 500*time.Millisecond, "how long TestSoak mixes calls")

// checkEncoding holds the other ways to encode and decode to Encode and Decode.
func checkEncoding(t *testing.T, s subject, text string) {
	ids := s.Encode(text)
	require.Len(t, ids, s.Count(text), "%q", text)
	spanned, spans := s.EncodeSpans(text)
	require.True(t, slices.Equal(ids, spanned), "%q", text)
	require.Len(t, spans, len(ids))
	for _, span := range spans {
		require.True(t, 0 <= span.Start && span.Start <= span.End && span.End <= len(text), "%v in %q", span, text)
	}
	decoded, err := s.Decode(ids)
	require.NoError(t, err)
	batch, err := s.DecodeBatch([][]tok.ID{ids})
	require.NoError(t, err)
	require.Equal(t, []string{decoded}, batch)
}

func FuzzEncode(f *testing.F) {
	names := subjectNames()
	for i, name := range names {
		f.Add(loadSubject(f, name).text(rand.New(rand.NewPCG(5, uint64(i))), 100), uint8(i), uint8(i), uint8(7*i))
	}
	f.Fuzz(func(t *testing.T, text string, model, options, n uint8) {
		s := loadSubject(t, names[int(model)%len(names)]).view(options)
		checkEncoding(t, s, text)
		checkBudgets(t, s, text, int(n))
		checkChunks(t, s, text, s.Count("")+1+int(n), int(n)/4)
		checkReader(t, s, text, 1+int(n)%5)
		checkBatch(t, s, []string{text})
		cache, cut := s.NewPrefixCache(1<<20), int(n)%(len(text)+1)
		for _, turn := range []string{text[:cut], text, text[:cut] + text, text} {
			checkCached(t, s, cache, turn)
		}
	})
}

// A soaker is what many goroutines share.
type soaker struct {
	subject
	cache   *tok.PrefixCache
	history []string
}

func (s soaker) call(t *testing.T, rng *rand.Rand) {
	text := s.edit(rng, s.history)
	switch rng.IntN(12) {
	case 0:
		checkBudgets(t, s.subject, text, rng.IntN(300))
	case 1:
		checkChunks(t, s.subject, text, 50, 10)
	case 2:
		checkReader(t, s.subject, text, 1+rng.IntN(500))
	case 3:
		checkBatch(t, s.subject, []string{text, strings.Repeat(text, 1+rng.IntN(40))})
	case 4:
		checkEncoding(t, s.subject, text)
	case 5:
		var tensors tok.Tensors
		require.NoError(t, s.EncodeTensors(&tensors, []string{text, ""}, nil, s.Layout()))
	case 6:
		decoder := s.NewDecoder()
		for _, id := range s.Encode(text) {
			_, err := decoder.Append(nil, id)
			require.NoError(t, err)
		}
	default:
		checkCached(t, s.subject, s.cache, text)
	}
}

// TestSoak is at its best when long and under the race detector:
//
//	go test -race -run Soak ./runtime/tok -soak 3m
func TestSoak(t *testing.T) {
	const phases, goroutines = 4, 8
	var soakers []soaker
	for i, name := range subjectNames() {
		s, rng := loadSubject(t, name).view(uint8(i)), rand.New(rand.NewPCG(6, uint64(i)))
		soakers = append(soakers, soaker{s, s.NewPrefixCache(32 << 10), []string{s.text(rng, 1000), s.text(rng, 1500)}})
	}
	var heap [phases]int
	for phase := range phases {
		deadline := time.Now().Add(*soakTime / phases)
		// Not t.Parallel, which would run no more of them at once than there are cores.
		var running sync.WaitGroup
		for g := range goroutines {
			running.Go(func() {
				t.Run(strconv.Itoa(g), func(t *testing.T) {
					rng := rand.New(rand.NewPCG(uint64(phase), uint64(g)))
					for calls := 0; calls < 10 || time.Now().Before(deadline); calls++ {
						soakers[rng.IntN(len(soakers))].call(t, rng)
					}
				})
			})
		}
		running.Wait()
		heap[phase] = liveHeap()
	}
	t.Logf("live heap after each phase: %v", heap)
	assert.Less(t, heap[phases-1], heap[1]+heap[1]/4, "memory keeps growing")
}
