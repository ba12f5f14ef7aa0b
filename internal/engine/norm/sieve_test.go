package norm

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/guard"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// testSieve lowers capitals, turns tabs into spaces, and stops at U+0301 and, if
// asciiStops, at DEL.
func testSieve(asciiStops bool) Sieve {
	t := make([]byte, normfmt.SieveSize+format.Padding)
	for b := range 128 {
		t[b] = strings.ToLower(string(rune(b)))[0]
	}
	t['\t'], t[normfmt.SieveControls+'\t'] = ' ', ' '-'\t'
	if asciiStops {
		t[0x7F], t[normfmt.SieveStops+0xF] = normfmt.Stop, 1<<7
	}
	for i := range 16 {
		t[normfmt.SieveCapitals+i] = 'a' - 'A'
		t[normfmt.SieveNibbles+4*16+i], t[normfmt.SieveNibbles+5*16+i] = 0x80, 0x80
	}
	for row, nibble := range []int{0xC, 0xC, 0x8, 0x1} {
		t[normfmt.SieveNibbles+16*row+nibble] = 0x80
	}
	return t[:normfmt.SieveSize]
}

// eachText calls check with texts of every short length, next to guard pages.
func eachText(t *testing.T, check func(s string)) {
	rng, region := rand.New(rand.NewPCG(1, 1)), guard.New(t, 4096)
	common := []string{"a", "A", "Z", "@", "[", "\t", "\x19", "b ", "é", "中"}
	rare := []string{"\x7f", "\u0301", "  ", "\xcc"}
	for size := range 140 {
		for range 60 {
			var b strings.Builder
			for kinds := len(common) - 2*rng.IntN(2); b.Len() < size; {
				if b.WriteString(common[rng.IntN(kinds)]); rng.IntN(size) == 0 {
					b.WriteString(rare[rng.IntN(len(rare))])
				}
			}
			check(region.AtEnd(b.String()[:size]))
			check(region.AtStart(b.String()[:size]))
		}
	}
}

func index(s, sub string) int { return len(strings.SplitN(s, sub, 2)[0]) }

func TestSkipStopsInTime(t *testing.T) {
	sieve := testSieve(false)
	eachText(t, func(s string) {
		ascii := len(s) - len(strings.TrimLeftFunc(s, func(r rune) bool { return r < 0x80 }))
		require.Equal(t, ascii, skipASCII(s), "%q", s)
		n := skip(s, sieve)
		require.LessOrEqual(t, n, index(s, "\u0301"), "%q", s)
		require.GreaterOrEqual(t, n, min(ascii, len(s)-2), "%q", s)
	})
}

func TestTranslateStopsInTime(t *testing.T) {
	table, out := (*sieveTable)(testSieve(true)), guard.New(t, 4096)
	eachText(t, func(s string) {
		want := []byte(s)
		for i, b := range want {
			if b < 0x80 {
				want[i] = table[b]
			}
		}
		dst := out.Last(len(s))
		n := translate(dst, s, table)
		require.LessOrEqual(t, n, min(index(s, "\u0301"), index(s, "\x7f")), "%q", s)
		require.Equal(t, string(want[:n]), string(dst[:n]))
		require.GreaterOrEqual(t, n, min(translateASCII(dst, s, table), len(s)-2), "%q", s)
	})
}

func TestCopySingles(t *testing.T) {
	out := guard.New(t, 128<<10)
	check := func(s string) {
		for _, copier := range []func([]byte, string) int{copySingles, copySinglesSlowly} {
			dst := out.Last(len(s))
			clear(dst)
			require.Equal(t, s[:index(s, "  ")], string(dst[:copier(dst, s)]))
		}
	}
	eachText(t, check)
	for n := 64<<10 - 4; n < 64<<10+4; n++ { // where one kernel call ends
		check(strings.Repeat("a", n) + "  " + strings.Repeat("a", 40))
	}
}
