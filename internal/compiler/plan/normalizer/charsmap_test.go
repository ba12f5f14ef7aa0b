package normalizer

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

const unitBaseFrom = 10

// charsmapOf returns a charsmap of two blocks of units, which are zero unless given.
func charsmapOf(units map[uint32]uint32, texts string) []byte {
	data := binary.LittleEndian.AppendUint32(nil, 4*512)
	for i := range uint32(512) {
		data = binary.LittleEndian.AppendUint32(data, units[i])
	}
	return append(data, texts...)
}

// oneRule returns a charsmap whose only key is one byte, with its text at offset at.
func oneRule(key, at uint32, texts string) []byte {
	return charsmapOf(map[uint32]uint32{key: key | normfmt.DartsHasLeaf | (key^256)<<unitBaseFrom, 256: 1<<31 | at}, texts)
}

func TestDamagedCharsmapsAreRefused(t *testing.T) {
	rules, err := readCharsmap(oneRule('a', 0, "é\x00"))
	require.NoError(t, err)
	require.Equal(t, []charsmapRule{{"a", "é"}}, rules)

	cycle := map[uint32]uint32{}
	for label := range uint32(256) {
		cycle[label] = label | label<<unitBaseFrom
	}
	for want, data := range map[string][]byte{
		"empty or cut off":      nil,
		"declares a trie":       oneRule('a', 0, "")[:100],
		"replacements are not":  oneRule('a', 0, "\xff"),
		"points outside itself": charsmapOf(map[uint32]uint32{0: 512 << unitBaseFrom}, ""),
		`key "\xc3" is not`:     oneRule(0xC3, 0, "b"),
		`"a" points to no`:      oneRule('a', 9, "b"),
		`"b" points to no`:      oneRule('b', 1, "é"),
		"longer than 255 bytes": oneRule('a', 0, strings.Repeat("b", 256)),
		"short paths":           charsmapOf(cycle, ""),
	} {
		_, err := Build(new(unit.Unit), []spec.Normalizer{{Path: "normalizer", Type: "Precompiled", Charsmap: data}})
		require.ErrorContains(t, err, "normalizer.precompiled_charsmap: ", want)
		assert.ErrorContains(t, err, want)
	}
}

// FuzzPrecompiled checks that a charsmap is refused or else works, alike on both paths.
func FuzzPrecompiled(f *testing.F) {
	f.Add(precompiled(f).Charsmap, "\x01Ａ\u0301e\u0301\r\n™\u200d™\u0301\u0600x\xffｶﾞ\u1100\u1161\u0301")
	f.Add(oneRule('a', 0, "bcde\x00"), "a\u0301 a")
	f.Fuzz(func(t *testing.T, charsmap []byte, text string) {
		chain, err := Build(new(unit.Unit), []spec.Normalizer{{Type: "Precompiled", Charsmap: charsmap}})
		if err != nil {
			return
		}
		run := newRunner(chain)
		want := strings.Clone(run.run(stage.Text{S: text}, false).S)
		got := run.run(aligned(text, 0), false)
		require.Equal(t, want, got.S)
		require.Len(t, got.Align, len(got.S))
	})
}

// FuzzCharsmap takes the reader alone, and a trie as a list of places and units, so that it
// makes thousands of runs a second. The rules must be as the tables expect them.
func FuzzCharsmap(f *testing.F) {
	f.Add(uint32(4*512), "a\x00\x61\x85\x05\x00"+"\x00\x01\x00\x00\x00\x80", "bcde\x00é")
	f.Fuzz(func(t *testing.T, size uint32, units, texts string) {
		trie := map[uint32]uint32{}
		for unit := range slices.Chunk([]byte(units[:min(len(units), 240)/6*6]), 6) {
			trie[uint32(binary.LittleEndian.Uint16(unit))%512] = binary.LittleEndian.Uint32(unit[2:])
		}
		data := charsmapOf(trie, texts)
		binary.LittleEndian.PutUint32(data, size)
		rules, _ := readCharsmap(data)
		for i, r := range rules {
			require.True(t, r.key != "" && len(r.key) < normfmt.ShortCluster && len(r.text) <= maxText)
			require.True(t, utf8.ValidString(r.key) && utf8.ValidString(r.text))
			require.True(t, i == 0 || r.key > rules[i-1].key && !strings.HasPrefix(r.key, rules[i-1].key))
		}
	})
}
