package jsonline

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/engine/guard"
)

var (
	goodUnits = []string{
		"a", "u", "n", " ", "0", "\x7f", "plain words, and more of them ", "é", "中", "😀", "\uFFFD", "\U0010FFFF",
		`\\`, `\\\\`, `\"`, `\/`, `\b`, `\f`, `\n`, `\r`, `\t`,
		`\u0000`, `\u0022`, `\u005c`, `\u007F`, `\u0080`, `\u07ff`, `\u0800`, `\u4e2D`, `\ud7ff`, `\uE000`, `\uffff`,
		`\ud83d\ude00`, `\ud800`, `\uDFFF`,
	}
	badUnits = []string{
		`"`, `\`, `\x`, `\U0041`, `\u`, `\u1`, `\u12`, `\u123`, `\u12g4`, `\é`, "\\\n", "\n", "\x00", "\x1f",
		"\x80", "\xc3", "\xe4\xb8", "\xf0\x9f\x98", "\xc0\x80", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff",
		strings.Repeat("\x80", 70),
	}
)

// noKernel leaves every unit to next.
func noKernel(_, _ []byte) (written, read int) { return 0, 0 }

// A rig runs kernels next to guard pages.
type rig struct{ in, out guard.Region }

func newRig(tb testing.TB) rig { return rig{guard.New(tb, 1<<14), guard.New(tb, 1<<14)} }

// check holds each kernel to noKernel, and that to encoding/json.
func (g rig) check(t *testing.T, text string) {
	room := len(text) + utf8.UTFMax
	want := make([]byte, room)
	size, wantRead := kernel(noKernel).unescape(want, []byte(text))
	want = want[:size]
	var library string
	if json.Unmarshal([]byte(`"`+text[:wantRead]+`"`), &library) != nil || library != string(want) || !utf8.ValidString(text[:wantRead]) {
		t.Fatalf("%q: read %d as %q, the library as %q", text, wantRead, want, library)
	}
	for i, k := range kernels() {
		for _, place := range [][2][]byte{{g.out.Last(room), g.in.Last(len(text))}, {g.out[:room], g.in[:len(text)]}} {
			dst, src := place[0], place[1]
			copy(src, text)
			written, read := k.unescape(dst, src)
			if read != wantRead || string(dst[:written]) != string(want) || string(src) != text {
				t.Fatalf("kernel %d, %q: read %d as %q, want %d as %q", i, text, read, dst[:written], wantRead, want)
			}
			k(g.out.Last(len(src)), src) // the least room that a kernel may get
		}
	}
}

func TestKernelsOnRandomStrings(t *testing.T) {
	g, random := newRig(t), rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text strings.Builder
		units := goodUnits[random.IntN(len(goodUnits)):]
		units = units[:1+random.IntN(len(units))]
		for range random.IntN(80) {
			if random.IntN(60) == 0 {
				text.WriteString(badUnits[random.IntN(len(badUnits))])
			}
			text.WriteString(units[random.IntN(len(units))])
		}
		g.check(t, text.String())
	}
}

func TestKernelsOnEachUnitInEachPlace(t *testing.T) {
	g, tail := newRig(t), strings.Repeat("z", 70)
	for place := range 70 {
		for _, units := range [][]string{goodUnits, badUnits} {
			for _, unit := range units {
				g.check(t, tail[:place]+unit)
				g.check(t, tail[:place]+unit+tail)
				g.check(t, tail[:place]+unit+`"`+tail)
			}
		}
	}
	for c := range 256 {
		for _, form := range []string{`%s`, `\%s`, `\u%s123`, `\u1%s23`, `\u12%s3`, `\u123%s`} {
			g.check(t, fmt.Sprintf(form, []byte{byte(c)})+tail)
		}
	}
}

func TestKernelsOnEveryCodeUnit(t *testing.T) {
	g := newRig(t)
	for first := 0; first < 1<<16; first += 256 {
		var text strings.Builder
		for unit := first; unit < first+256; unit++ {
			fmt.Fprintf(&text, `\u%04x\u%04X`, unit, unit)
		}
		g.check(t, text.String())
	}
}

// A kernel that stopped at once would pass the tests above.
func TestKernelsTakeUsualText(t *testing.T) {
	src := []byte(strings.Repeat(`if a {\n\tb(\"é中😀\\\")\n}`, 50))
	for i, k := range kernels() {
		_, read := k(make([]byte, len(src)), src)
		require.Greater(t, read, len(src)-64, "kernel %d", i)
	}
}

func TestTextLongerThanTheRoom(t *testing.T) {
	const escaped, plain = `ab\n\ud83d\ude00é\u4e2d`, "ab\n😀é中"
	for _, k := range kernels() {
		for _, count := range []int{maxRoom/len(plain) - 1, maxRoom / len(plain), 2*maxRoom/len(plain) + 1} {
			s := Scanner{kernel: k}
			line := `{"text":"` + strings.Repeat(escaped, count) + `","more":"` + strings.Repeat(escaped, 1000) + `"}`
			text, size := s.Line([]byte(line), "text")
			require.Equal(t, len(line), size)
			if string(text) != strings.Repeat(plain, count) {
				t.Fatalf("%d repeats are misread", count)
			}
		}
	}
}

func TestScannerTakesUsualLines(t *testing.T) {
	var s Scanner
	for _, c := range []struct{ field, line string }{
		{"text", `{"text":"a\n"}` + "\r\n"},
		{"text", ` { "id" : -1.5e+3, "te\u0078t" : "a\n", "x y": [0, {}, [], {"text": null}, true, false, NaN] } ` + "\n"},
		{"meta.a.b.text", `{"meta":{"a.b":{"text":"a\n"}},"text":"b"}` + "\r"},
	} {
		text, size := s.Line([]byte(c.line+"{}"), c.field)
		require.Equal(t, len(c.line), size, c.line)
		require.Equal(t, "a\n", string(text))
	}
}

func FuzzKernels(f *testing.F) {
	f.Add(strings.Join(goodUnits, ""))
	for _, unit := range badUnits {
		f.Add(strings.Join(goodUnits, "") + unit + strings.Repeat("z", 64))
	}
	g := newRig(f)
	f.Fuzz(func(t *testing.T, text string) { g.check(t, text[:min(len(text), 1<<12)]) })
}
