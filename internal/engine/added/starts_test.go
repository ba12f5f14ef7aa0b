package added

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/guard"
)

func TestNextEqualsThePortableSearch(t *testing.T) {
	rng, region := rand.New(rand.NewPCG(1, 2)), guard.New(t, 4096)
	var a AddedTokens
	for n := range 200 {
		var starts [64]byte
		for i := range starts {
			starts[i] = byte(rng.Uint32() & rng.Uint32())
		}
		raw := make([]byte, n)
		for i := range raw {
			raw[i] = byte(rng.Uint32())
		}
		for _, place := range []func(string) string{region.AtStart, region.AtEnd} {
			text := place(string(raw))
			for pos := range n + 1 {
				require.Equal(t, a.nextPortable(&starts, text, pos), a.next(&starts, text, pos), "%d of %d", pos, n)
			}
		}
	}
}
