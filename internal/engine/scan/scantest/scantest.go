// Package scantest checks a classifier against a slow and obvious one.
package scantest

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/guard"
	"github.com/tokgen/tokgen/internal/engine/scan"
)

// Run classifies valid and invalid texts that touch guard pages.
func Run(t *testing.T, c *scan.Classifier) {
	t.Helper()
	const longest = 5 << 20
	k := checker{t: t, c: c, texts: guard.New(t, longest), atoms: guard.New(t, longest)}
	k.spare = cap(c.Classify(nil, ""))
	k.everyCodePoint()
	k.everyEdgeOfUTF8()
	k.everyPlace()
	k.mixtures()

	buf := c.Classify(nil, samples)
	text := samples
	require.Zero(t, testing.AllocsPerRun(10, func() { buf = c.Classify(buf, text) }))
}

// samples has characters of each size, and bytes that nearly are one.
const samples = "a| |\x00|\x7F|é|я|\u07FF|\u0800|世|か|。|，|한|\uFFFF|🙂|\U0010FFFF|" +
	"\x80|\xC3|\xE4\xB8|\xF0\x9F\x99|\xC1\xBF|\xE0\x9F\xBF|\xED\xA0\x80|\xF4\x90\x80\x80|\xFF"

type checker struct {
	t            *testing.T
	c            *scan.Classifier
	texts, atoms guard.Region
	spare        int // capacity with which Classify keeps a buffer
	want         []byte
}

func (k *checker) check(text string) {
	k.want = k.want[:0]
	for rest := text; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		atom := k.c.Atom(r)
		k.want = append(k.want, atom)
		for range size - 1 {
			k.want = append(k.want, atom+scan.Tail)
		}
		rest = rest[size:]
	}
	k.want = append(k.want, bytes.Repeat([]byte{scan.End}, scan.Slack)...)
	k.compare(k.texts.AtEnd(text), k.atoms.Last(len(text)+k.spare))
	if len(text) < 1000 {
		k.compare(k.texts.AtStart(text), k.atoms)
	}
}

func (k *checker) compare(text string, buf []byte) {
	copy(buf, bytes.Repeat([]byte{0xFF}, len(k.want))) // no atom or tail
	got := k.c.Classify(buf, text)
	if bytes.Equal(got, k.want) {
		return
	}
	require.Len(k.t, got, len(k.want))
	for i := range got {
		near := text[min(max(i-4, 0), len(text)):min(i+4, len(text))]
		if got[i] != k.want[i] {
			k.t.Fatalf("byte %d of %d, near %q, is %#x and should be %#x", i, len(text), near, got[i], k.want[i])
		}
	}
}

func (k *checker) everyCodePoint() {
	var text []byte
	for r := range utf8.MaxRune + 1 {
		text = utf8.AppendRune(text, r)
	}
	k.check(string(text))
}

// everyEdgeOfUTF8 tries every first and second byte, before continuation bytes and others.
func (k *checker) everyEdgeOfUTF8() {
	for _, rest := range []string{"\x80\xBFa", "\xBF\xC0a", "\xC0\x80a", "\x7F\x80a"} {
		var text []byte
		for pair := 0x8000; pair <= 0xFFFF; pair++ {
			text = append(append(text, byte(pair>>8), byte(pair)), rest...)
		}
		k.check(string(text))
	}
}

// everyPlace moves each sample through the short lengths, and over the end of a kernel call.
func (k *checker) everyPlace() {
	ascii := strings.Repeat("Some text, 1\n", 400)
	for sample := range strings.SplitSeq(samples, "|") {
		run := strings.Repeat(sample, 200)
		for n := range 200 {
			k.check(run[:n])
			k.check(ascii[:n] + sample)
			k.check(ascii[:n] + sample + ascii[:200-n])
		}
		for _, end := range []int{63 * scan.Block, 64 * scan.Block} {
			for n := end - 4; n <= end; n++ {
				k.check(ascii[:n] + sample + ascii[:n%2*100])
				k.check(ascii[:n] + run)
			}
		}
	}
}

// mixtures puts many rows in one vector.
func (k *checker) mixtures() {
	random := rand.New(rand.NewPCG(3, 4))
	parts := strings.Split(samples, "|")
	for i := range 1000 {
		var text []byte
		for size := random.IntN(300 + i%10/9*10000); len(text) < size; {
			switch random.IntN(20) {
			case 0:
				text = append(text, strings.Repeat("x", random.IntN(100))...)
			case 1, 2, 3, 4:
				text = append(text, parts[random.IntN(len(parts))]...)
			default:
				text = utf8.AppendRune(text, random.Int32N(0x80<<random.IntN(10)))
			}
		}
		k.check(string(text))
	}
}
