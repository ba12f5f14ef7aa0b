package cache

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A user stands for a worker whose model has ids below size.
type user struct {
	Reader
	*testing.T
	c    *Cache
	size uint32

	encoded int // words
}

func newUser(t *testing.T, size, most int) *user {
	c := New(size, most)
	t.Cleanup(c.Close)
	return &user{T: t, c: c, size: uint32(size)}
}

// idsOf gives some words no ids, and some more than fit an entry.
func (u *user) idsOf(word string) []uint32 {
	ids := make([]uint32, int(word[0]+word[len(word)-1])%10+len(word)/16*len(word)%8)
	for i := range ids {
		ids[i] = (uint32(word[i%len(word)])<<13 + uint32(len(word)+i)) % u.size
	}
	return ids
}

// Encode makes u a Source.
func (u *user) Encode(r *Reader, text string) {
	u.encoded += len(r.Unknown)
	for _, i := range r.Unknown {
		m := &r.Misses[i]
		m.From = uint32(len(r.IDs))
		r.IDs = append(r.IDs, u.idsOf(text[m.Start:m.End])...)
		m.To = uint32(len(r.IDs))
	}
}

// round looks words up, checks every answer, and returns how many were unknown. With twin
// it also holds the kernel to the portable probe, which needs the table to stay still.
func (u *user) round(words []string, twin bool) int {
	bounds, want := []uint32{0}, []uint32{}
	for _, w := range words {
		bounds = append(bounds, bounds[len(bounds)-1]+uint32(len(w)))
		want = append(want, u.idsOf(w)...)
	}
	text := strings.Join(words, "") + strings.Repeat("?", Padding)
	starts, ends := bounds[:len(words)], bounds[1:]
	if twin {
		u.compareProbes(text, starts, ends)
	}
	u.encoded = 0
	u.Reset()
	u.Probe(u.c, text, 0, starts, ends)
	u.Resolve(u.c, text, u)
	got, done := []uint32{}, uint32(0)
	for _, m := range u.Misses {
		got = append(append(got, u.Hits[done:m.At]...), u.IDs[m.From:m.To]...)
		done = m.At
	}
	assert.True(u, slices.Equal(want, append(got, u.Hits[done:]...)))
	return u.encoded
}

func (u *user) compareProbes(text string, starts, ends []uint32) {
	u.pin(u.c)
	defer u.unpin()
	u.Reset()
	u.probeAll(text, starts, ends)
	hits, misses := slices.Clone(u.Hits), slices.Clone(u.Misses)
	u.Hits, u.Misses = u.Hits[:0], u.Misses[:0]
	u.probePortable(text, starts, ends, 0)
	assert.True(u, slices.Equal(hits, u.Hits))
	assert.True(u, slices.EqualFunc(misses, u.Misses, func(a, b Miss) bool { return a.doubled == b.doubled && a.At == b.At }))

	for i := range u.Misses {
		m := &u.Misses[i]
		m.Start, m.End = starts[m.doubled/2], ends[m.doubled/2]
	}
	u.recallWide(text)
	ids, rest := slices.Clone(u.IDs), slices.Clone(u.rest)
	u.IDs, u.rest = u.IDs[:0], u.rest[:0]
	u.probeWidePortable(text, 0, len(u.Misses))
	assert.True(u, slices.Equal(ids, u.IDs) && slices.Equal(rest, u.rest))
}

func randomWords(rng *rand.Rand, longest int) []string {
	words := make([]string, 1+rng.IntN(probePieces))
	for i := range words {
		word := make([]byte, 1+rng.IntN(longest))
		for j := range word {
			word[j] = "\x00\x01a\xff"[rng.IntN(4)]
		}
		words[i] = string(word)
	}
	return words
}

// numbered returns distinct words that have two ids.
func numbered(from int) []string {
	words := make([]string, probePieces)
	for i := range words {
		words[i] = fmt.Sprintf("a%xa", from*probePieces+i)
	}
	return words
}

func setLimit(t *testing.T, bytes int) {
	before := SetLimit(bytes)
	t.Cleanup(func() { SetLimit(before) })
}

func TestAnswersStayRightThroughGrowthAndRenewal(t *testing.T) {
	for _, size := range []int{1 << 16, 1 << 21} {
		for _, most := range []int{firstSize, MaxSize} {
			u, rng := newUser(t, size, most), rand.New(rand.NewPCG(1, 2))
			for i := range 150 {
				words := randomWords(rng, []int{4, 18, 40, maxSpilled + 100}[i%4])
				u.round(words, true)
				u.round(words, true)
			}
			assert.Equal(t, most > firstSize, u.c.size() > firstSize)
		}
	}
}

func TestRemembersShortLongAndManyIDWords(t *testing.T) {
	u, words := newUser(t, 1<<18, MaxSize), randomWords(rand.New(rand.NewPCG(3, 4)), 40)
	assert.Equal(t, len(words), u.round(words, true))
	assert.Zero(t, u.round(words, true))
}

func TestCachesShareTheLimit(t *testing.T) {
	const limit = 5 << 20
	setLimit(t, limit)
	users := []*user{newUser(t, 1<<18, MaxSize), newUser(t, 1<<16, MaxSize), newUser(t, 1<<18, MaxSize)}
	for i := range 300 {
		users[i%3].round(numbered(i), false)
		require.LessOrEqual(t, Held(), limit)
	}
	for _, u := range users {
		assert.Greater(t, u.c.size(), firstSize)
	}
	assert.Equal(t, limit, SetLimit(0))
	for range 2 {
		assert.Equal(t, probePieces, users[0].round(numbered(0), true))
	}
	assert.Zero(t, Held())
}

func TestWordsAreRememberedAfterAnyFlood(t *testing.T) {
	u := newUser(t, 1<<18, 256<<10)
	for flood := range 40 {
		for i := range flood {
			u.round(numbered(100*flood+i), false)
		}
		u.round(numbered(0), false)
		u.round(numbered(0), false) // the first may have filled the table
		require.Less(t, u.round(numbered(0), false), probePieces/16, "after %d rounds", flood)
	}
}

// A flood that stops just short of filling a table has taken the homes of the words that come next.
// Those are remembered, but the kernel misses them until the table is found to be clogged.
func TestAFloodLeavesNoMark(t *testing.T) {
	const size = 256 << 10
	u := newUser(t, 1<<18, size)
	for flood := 1; u.c.size() < size || u.c.current.Load().words.Load() < u.c.current.Load().capacity()-2*probePieces; flood++ {
		u.round(numbered(flood), false)
	}
	common := numbered(0)
	u.round(common, false)
	u.round(common, false)
	require.Greater(t, len(u.Misses), probePieces/8, "the flood has not clogged the table")

	for range 2*watchPieces/probePieces + 2 {
		u.round(common, false)
	}
	assert.Less(t, len(u.Misses), probePieces/32)
}

type failing struct{}

func (failing) Encode(*Reader, string) { panic("failed") }

func TestAPanicUnpinsTheTable(t *testing.T) {
	before := Held()
	u := newUser(t, 1<<18, MaxSize)
	u.round(numbered(0), false)
	text := "new" + strings.Repeat("?", Padding)
	u.Reset()
	u.Probe(u.c, text, 0, []uint32{0}, []uint32{3})
	assert.Panics(t, func() { u.Resolve(u.c, text, failing{}) })
	u.c.Close()
	assert.Equal(t, before, Held())
}

func TestReadersMeetWritersAndAChangingLimit(t *testing.T) {
	setLimit(t, DefaultLimit)
	first := newUser(t, 1<<18, MaxSize)
	var all sync.WaitGroup
	for g := range 8 {
		all.Go(func() {
			u, rng := &user{T: t, c: first.c, size: first.size}, rand.New(rand.NewPCG(uint64(g/2), 1))
			for i := range 100 {
				if u.round(randomWords(rng, 4+i%20), false); g == 0 && i%10 == 0 {
					SetLimit([]int{0, 200 << 10, DefaultLimit}[rng.IntN(3)])
				}
			}
		})
	}
	all.Wait()
	first.c.Close()
	assert.Zero(t, Held())
}

func TestWideWordsHaveALine(t *testing.T) {
	for _, size := range []int{1 << 16, 1 << 21} {
		u := newUser(t, size, MaxSize)
		var words []string
		for n := inlineBytes + 1; n <= wideBytes; n++ {
			word := strings.Repeat("d", n)
			u.round([]string{word}, true)
			if ids := len(u.idsOf(word)); ids > 0 && ids <= u.c.current.Load().wideIDs() {
				words = append(words, word)
			}
		}
		assert.Zero(t, u.round(words, true))
		assert.Less(t, len(u.rest), len(words)/2, "only those whose line was taken are spilled")
	}
}

func TestRenewalKeepsTheFirstWordsForAWhile(t *testing.T) {
	u := newUser(t, 1<<18, 256<<10)
	u.round(numbered(0), false)
	next := 1
	for renewals := 1; renewals <= keptRenewals; renewals++ {
		for ; u.c.current.Load().renewals < renewals; next++ {
			u.round(numbered(next), false)
		}
		require.Less(t, u.round(numbered(0), false), probePieces/16, "after %d renewals", renewals)
	}
	for ; u.c.current.Load().renewals > 0; next++ {
		u.round(numbered(next), false)
	}
	assert.Equal(t, probePieces, u.round(numbered(0), false))
}

func TestWritersLoseNoWordToEachOther(t *testing.T) {
	const writers, rounds = 8, 2
	first := newUser(t, 1<<18, MaxSize)
	for i := 0; first.c.size() <= hugePage; i++ {
		first.round(numbered(1000+i), false)
	}
	var all sync.WaitGroup
	for g := range writers {
		all.Go(func() {
			u := &user{T: t, c: first.c, size: first.size}
			for i := range rounds {
				u.round(numbered(g*rounds+i), false)
			}
		})
	}
	all.Wait()
	unknown := 0
	for i := range writers * rounds {
		unknown += first.round(numbered(i), false)
	}
	assert.Less(t, unknown, 8, "a word finds no place only if four lines are full")
}
