package decode

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/guard"
)

// Whole decoders are compared with the reference in internal/compiler/plan/decoder.

// edgeBytes has the first and last byte of each range that UTF-8 tells apart.
const edgeBytes = "\x00\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xec\xed\xee\xef\xf0\xf1\xf3\xf4\xf5\xff"

func TestValidOnEveryKindOfSequence(t *testing.T) {
	const n = len(edgeBytes)
	region := guard.New(t, 100)
	for i := range n * n * n * n {
		text := region.Last(64 + i%5)
		for j := range text {
			text[j] = 'x'
		}
		// The four bytes straddle a lane, a vector or the end of the last vector.
		at := [...]int{0, 13, 14, 15, 29, 30, 31, 60, 61, 62, 63}[i%11]
		copy(text[at:], []byte{edgeBytes[i%n], edgeBytes[i/n%n], edgeBytes[i/n/n%n], edgeBytes[i/n/n/n]})
		if valid(view(text)) != utf8.Valid(text) {
			require.Fail(t, "valid is wrong", "%q", text)
		}
	}
}

func TestValidOnLongText(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	text := strings.Repeat("aé中😀\ud7ff\U0010ffff", 5000)
	for range 300 {
		part := []byte(text[rng.IntN(20) : len(text)-rng.IntN(20)])
		if rng.IntN(2) == 0 {
			part[65536-8+rng.IntN(16)] = edgeBytes[rng.IntN(len(edgeBytes))]
		}
		require.Equal(t, utf8.Valid(part), valid(view(part)))
	}
}

func TestMenderIgnoresHowTheBytesArrive(t *testing.T) {
	var m mender
	assert.Equal(t, strings.Repeat(replacement, 3), string(m.append(nil, "\xf0\x9f\x98\xff\xff"))+m.finish())

	rng := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		text := []byte(strings.Repeat("é中😀", rng.IntN(200)) + "end")
		for range rng.IntN(4) {
			text[rng.IntN(len(text))] = edgeBytes[rng.IntN(len(edgeBytes))]
		}
		var want []byte
		for _, b := range text {
			want = m.appendByte(want, b)
		}
		want = append(want, m.finish()...)
		cut := rng.IntN(len(text))
		got := m.append(m.append(nil, view(text[:cut])), view(text[cut:]))
		require.Equal(t, string(want), string(got)+m.finish())
	}
}

// BenchmarkValid shows why decoding has a validator of its own: text outside ASCII.
func BenchmarkValid(b *testing.B) {
	for script, sample := range map[string]string{"latin": "the quick fox ", "cyrillic": "Съешь же ещё ", "han": "敏捷的狐狸, ab。"} {
		text := strings.Repeat(sample, 500)
		for name, check := range map[string]func(string) bool{"kernel": valid, "standard": utf8.ValidString} {
			b.Run(script+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					check(text)
				}
			})
		}
	}
}
