package junction

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/guard"
	"github.com/tokgen/tokgen/internal/format"
)

func randomBytes(rng *rand.Rand, n int, keep func() byte) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(rng.Uint32()) & keep()
	}
	return b
}

func TestCutEqualsAskingAtEachPlace(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	blob := string(randomBytes(rng, 2*8192+format.Padding, func() byte { return byte(rng.Uint32()) }))
	region := guard.New(t, 16<<10)
	var c Cutter
	for _, n := range append(rng.Perm(200), 4095, 4096, 9000) {
		n++
		j := &Junctions{
			Chars: format.TableAt(blob, 0, 8192), Shift: 48, Bytes: format.TableAt(blob, 8192, 8192*rng.IntN(2)),
			Lead: 0xC2 + byte(rng.IntN(32)), ASCII: n%2 == 0,
		}
		f, padded := j.resolve(), region.Last(MarginBefore+n+MarginAfter)
		copy(padded, randomBytes(rng, len(padded), func() byte { return "\xff\xff\x20"[rng.IntN(3)] }))
		padded[MarginBefore] = 0xFF

		var starts, want []uint32
		for at := range n {
			around := padded[at:]
			if at == 0 || rng.IntN(20) == 0 {
				starts, want = append(starts, uint32(at)), append(want, uint32(at))
			} else if f.worthTrying(around[3], around[4]) && !j.Joins(binary.LittleEndian.Uint32(around), binary.LittleEndian.Uint32(around[4:])) {
				want = append(want, uint32(at))
			}
		}
		got := c.Cut(j, padded, n, starts)
		if got == nil {
			require.LessOrEqual(t, countLeadsPortable(padded[MarginBefore:], n, j.Lead), n/32)
			continue
		}
		require.Equal(t, append(want, uint32(n)), got)
		portable := f.cutPortable(nil, padded, 0, c.starts)
		require.Equal(t, want, slices.DeleteFunc(portable, func(at uint32) bool { return int(at) >= n }))
	}
}
