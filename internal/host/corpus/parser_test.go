package corpus

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type linesReader func(*Parser, *Block, func([]byte)) error

// outcomes returns the text or the error of each line. Texts are read last, as a batch would.
func outcomes(t *testing.T, read linesReader, data, field string) []string {
	var found [][]byte
	p := Parser{Skip: func(bad *LineError) { found = append(found, fmt.Append(nil, "line ", bad.Line, ": ", bad.Err)) }}
	b := Block{Layout: Layout{Format: JSONL, Field: field}, Line: 1, Data: []byte(data)}
	require.NoError(t, read(&p, &b, func(text []byte) { found = append(found, text) }))
	texts := make([]string, len(found))
	for i, text := range found {
		texts[i] = string(text)
	}
	return texts
}

func checkAgainstLibrary(t *testing.T, data, field string) {
	require.Equal(t, outcomes(t, (*Parser).plainLines, data, field), outcomes(t, (*Parser).eachRecord, data, field), "%q in %q", field, data)
}

var sampleRecords = []string{
	`{"text":"a\n\"é\u00e9\\ \ud83d\ud83d\ude00 and enough words to fill a window of sixty-four bytes\t中"}`,
	` {"id": -10.5e+3, "n": [0, 1E2, true, false, null, NaN, -Infinity, [], {}], "te\u0078t": "b\/"} `,
	`{"meta":{"text":"c\n","a.b":{"text":""}},"text":"d\n"}`,
	`{"meta.text":"e\n","meta":{"text":"f\n"},"text":"g\n","text":"h","":"i"}`,
	`{"text":"j\n","deep":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + `}`,
}

var sampleFields = []string{"text", "text", "meta.text", "meta.a.b.text", ""}

func TestScannerAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	marks := append(strings.Split("{}[]\":,\\ \t\r\n\f\x00-+.01eEu", ""), "", "\xff", byteOrder, "null", `"text":`, `"meta":{},`)
	for range 10_000 {
		var data strings.Builder
		for range 3 {
			line := pick(sampleRecords)
			for range random.IntN(3) {
				i := random.IntN(len(line))
				line = line[:i] + pick(marks) + line[i+random.IntN(2):]
			}
			data.WriteString(line + pick([]string{"\n", "\n", "\r\n", "\r", "\n\n", ""}))
		}
		checkAgainstLibrary(t, data.String(), pick(sampleFields))
	}
}

func FuzzScanner(f *testing.F) {
	for i, line := range sampleRecords {
		f.Add(line+"\n"+line, sampleFields[i])
	}
	f.Fuzz(checkAgainstLibrary)
}

func TestDottedField(t *testing.T) {
	for line, want := range map[string]string{
		`{"a":{"b":{"c":"x\n"}}}`:               "x\n",
		`{"a.b.c":"x","a":{"b":{"c":"y"}}}`:     "x",
		`{"a":{"b":{"c":"y"}},"a.b":{"c":"x"}}`: "x",
		`{"a":{"b.c":"x","n":NaN},"a.":1}`:      "x",
		`{"a":{"b.c":"y"},"a":{"b.c":"x"}}`:     "x",
		`{"a":{"b":{"c":null}}}`:                `line 1: "a.b.c" is of type null, not a string`,
		`{"a":{"x":1,"y":2}}`:                   `line 1: no key "a.b.c" among ["a.x", "a.y"]; name the right one with -field`,
		`{"a":"x"}`:                             `line 1: no key "a.b.c" among ["a"]; name the right one with -field`,
	} {
		assert.Equal(t, []string{want}, outcomes(t, (*Parser).eachRecord, line, "a.b.c"), line)
	}
}

func TestSkipTakesBadLinesAndRows(t *testing.T) {
	var texts []string
	var skipped []int64
	p := Parser{Skip: func(bad *LineError) { skipped = append(skipped, bad.Line) }}
	parse := func(format Format, data string, ends ...int) error {
		texts, skipped = nil, nil
		b := Block{Layout: Layout{Format: format, Field: "text"}, Line: 1, First: true, Data: []byte(data), ends: ends}
		return p.Parse(&b, func(part Part) { texts = append(texts, part.Text) })
	}
	for format, data := range map[Format]string{JSONL: `{"text":"a"}` + "\r\n" + `{"text":null}` + "\r" + `{"text":"b"}`, Lines: "a\n\xff\nb", CSV: "a\xffb"} {
		require.NoError(t, parse(format, data, 1, 2, 3))
		assert.Equal(t, []string{"a", "b"}, texts, format)
		assert.Equal(t, []int64{2}, skipped, format)
	}
	assert.ErrorContains(t, parse(Text, "a\n\xff\nb"), "not UTF-8")
	assert.ErrorIs(t, parse(JSONL, "{\x00\"\x00"), errNUL)
}

// projectText joins the project's own files that match a pattern.
func projectText(b *testing.B, pattern string) string {
	names, err := filepath.Glob(filepath.Join("..", "..", "..", pattern))
	require.NoError(b, err)
	require.NotEmpty(b, names)
	var all []byte
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(b, err)
		all = append(all, data...)
	}
	return string(all)
}

// jsonBlocks makes records of about size bytes of text each, in blocks of the usual size.
func jsonBlocks(b *testing.B, text string, size int, asciiOnly bool) [][]byte {
	blocks := [][]byte{nil}
	for part := range slices.Chunk([]byte(text), size) {
		var line bytes.Buffer
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		require.NoError(b, encoder.Encode(map[string]any{"id": len(part), "text": strings.ToValidUTF8(string(part), "")}))
		if len(blocks[len(blocks)-1]) >= usualBlock {
			blocks = append(blocks, nil)
		}
		block := &blocks[len(blocks)-1]
		for _, char := range line.String() {
			if asciiOnly && char > 0x7F {
				*block = fmt.Appendf(*block, `\u%04x`, char)
			} else {
				*block = append(*block, string(char)...)
			}
		}
	}
	return blocks
}

// BenchmarkParser counts bytes of JSON. Both paths pay for a copy of each block, which they overwrite.
func BenchmarkParser(b *testing.B) {
	random := rand.New(rand.NewPCG(5, 6))
	chinese := make([]rune, 300_000)
	for i := range chinese {
		chinese[i] = 0x4E00 + random.Int32N(0x5000)
		if random.IntN(8) == 0 {
			chinese[i] = rune(" 1a\n"[random.IntN(4)])
		}
	}
	prose := projectText(b, "docs/*.md") + projectText(b, "docs/*/*.md")
	for _, kind := range []struct {
		name   string
		blocks [][]byte
	}{
		{"code", jsonBlocks(b, projectText(b, "internal/*/*/*.go"), 10_000, false)},
		{"prose", jsonBlocks(b, prose, 10_000, false)},
		{"short", jsonBlocks(b, prose, 200, false)},
		{"chinese", jsonBlocks(b, string(chinese), 10_000, true)},
	} {
		run := func(name string, read linesReader) {
			b.Run(kind.name+"/"+name, func(b *testing.B) {
				var p Parser
				block := Block{Layout: Layout{Format: JSONL, Field: "text"}}
				b.SetBytes(int64(len(slices.Concat(kind.blocks...))))
				for b.Loop() {
					for _, data := range kind.blocks {
						block.Data = append(block.Data[:0], data...)
						require.NoError(b, read(&p, &block, func([]byte) {}))
					}
				}
			})
		}
		run("scanner", (*Parser).eachRecord)
		run("library", (*Parser).plainLines)
	}
}
