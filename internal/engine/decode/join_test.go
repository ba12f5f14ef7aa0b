package decode

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/guard"
	"github.com/tokgen/tokgen/internal/format"
)

// The ids of the test vocabulary. Those between longID and specialID have 1 to 40 bytes.
const (
	tinyIDs   = 20 // the first ids have 1 to 4 bytes
	longID    = tinyIDs
	specialID = longID + 41
	emptyID   = specialID + 1
	gapID     = specialID + 2
	lastID    = specialID + 3
)

// guardedTable returns data with the least that a blob has around a table, and that next
// to the first or the second guard page.
func guardedTable(t *testing.T, data []byte, atEnd bool) format.Table {
	t.Helper()
	padded := string(slices.Concat(make([]byte, format.Align), data, make([]byte, format.Padding)))
	region := guard.New(t, len(padded))
	blob := region.AtStart(padded)
	if atEnd {
		blob = region.AtEnd(padded)
	}
	return format.TableAt(blob, format.Align, len(data))
}

func testDecoder(t *testing.T, rng *rand.Rand, atEnd bool) *Decoder {
	t.Helper()
	offsets, texts := make([]byte, 4), []byte(nil)
	for id := range lastID + 1 {
		length := 1 + id%4
		switch {
		case id == longID:
			length = 300
		case id == emptyID || id == gapID:
			length = 0
		case id > longID && id < specialID:
			length = id - longID
		}
		for range length {
			texts = append(texts, byte(1+rng.IntN(255)))
		}
		offsets = binary.LittleEndian.AppendUint32(offsets, uint32(len(texts)))
	}
	only := func(id int) IDSet {
		return guardedTable(t, append(make([]byte, id/8), 1<<(id%8)), atEnd)
	}
	d := &Decoder{Gaps: only(gapID), Special: only(specialID), PlainFrom: 2, PlainTo: specialID}
	if !atEnd {
		d.PlainFrom = 0
	}
	d.Tokens.Offsets, d.Tokens.Bytes = guardedTable(t, offsets, atEnd), guardedTable(t, texts, atEnd)
	return d
}

// randomIDs returns n ids that end at a guard page. About one in rarity is not tiny.
func randomIDs(rng *rand.Rand, region guard.Region, n, rarity int) []uint32 {
	// Safe because the bytes are those of n ids, and end at a page.
	ids := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(region.Last(4*n)))), n)
	odd := []uint32{longID, longID + 32, longID + 33, specialID, emptyID, gapID, lastID, lastID + 1, 1 << 31, 1<<32 - 1}
	for i := range ids {
		switch {
		case rng.IntN(rarity) != 0:
			ids[i] = rng.Uint32N(tinyIDs)
		case rng.IntN(3) == 0:
			ids[i] = odd[rng.IntN(len(odd))]
		default:
			ids[i] = longID + 1 + rng.Uint32N(40)
		}
	}
	return ids
}

func slowJoin(d *Decoder, ids []uint32, skipSpecial bool) (text []byte, known bool) {
	known = true
	for _, id := range ids {
		if id > lastID || id == gapID {
			known = false
		} else if id != specialID || !skipSpecial {
			text = append(text, d.Tokens.At(id)...)
		}
	}
	return text, known
}

func TestAppendWritesItsBytesAndNoOthers(t *testing.T) {
	const most = 40_000 // ids: more than one call of the kernel takes
	rng := rand.New(rand.NewPCG(5, 6))
	decoders := []*Decoder{testDecoder(t, rng, false), testDecoder(t, rng, true)}
	idRegion, outRegion := guard.New(t, 4*most), guard.New(t, 40*most)
	for round := range 6000 {
		n, rarity := 1+rng.IntN(150), []int{1, 3, 30, most}[round%4]
		if round < 24 {
			n = most - rng.IntN(10)
		}
		d, skipSpecial := decoders[rng.IntN(2)], rng.IntN(2) == 0
		ids := randomIDs(rng, idRegion, n, rarity)
		text, known := slowJoin(d, ids, skipSpecial)

		prefix, spare := rng.IntN(4), []int{0, rng.IntN(400), -rng.IntN(len(text) + 1)}[rng.IntN(3)]
		room := outRegion.Last(prefix + len(text) + spare)
		clear(room)
		got, gotKnown := d.Append(room[:prefix], ids, skipSpecial)
		require.Equal(t, known, gotKnown, "round %d", round)
		require.True(t, bytes.Equal(append(make([]byte, prefix), text...), got), "round %d", round)
		if spare >= 0 {
			require.Equal(t, make([]byte, spare), room[len(got):], "round %d", round)
			require.True(t, len(got) == 0 || &got[0] == &room[0], "round %d left a buffer with room", round)
		}
	}
}

func TestCopyTokensAgreesWithThePortableLoop(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	d := testDecoder(t, rng, true)
	idRegion, outRegion := guard.New(t, 400), guard.New(t, 1000)
	for round := range 6000 {
		ids := randomIDs(rng, idRegion, 1+rng.IntN(100), 1+rng.IntN(60))
		from := rng.Uint32N(2)
		count := []uint32{0, specialID - from, lastID + 1 - from}[round%3]
		room := outRegion.Last(1 + rng.IntN(1000))
		clear(room)
		size, done := d.copyTokens(room[:0], ids, from, count)
		text, known := slowJoin(d, ids[:done], false)
		require.True(t, known)
		require.Equal(t, string(text), string(room[:size]))
		require.Empty(t, bytes.Trim(room[min(size+overrun, len(room)):], "\x00"))
		require.False(t, slices.ContainsFunc(ids[:done], func(id uint32) bool { return id-from >= count }))

		portable := make([]byte, len(room))
		portableSize, portableDone := d.copyShort(portable[:0], ids, from, count)
		require.GreaterOrEqual(t, done, portableDone)
		require.Equal(t, portable[:portableSize], room[:portableSize])
	}
}

func TestAppendAllocatesNothingGivenRoom(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	d := testDecoder(t, rng, true)
	ids := randomIDs(rng, guard.New(t, 800), 200, 5)
	text, _ := slowJoin(d, ids, false)
	require.Zero(t, testing.AllocsPerRun(10, func() { d.Append(text[:0:len(text)], ids, false) }))
}
