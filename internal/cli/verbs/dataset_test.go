package verbs

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/runtime/tok"
)

// array checks a file against the documented layout, byte for byte, and returns its elements.
func (f fixture) array(path, kind string, width int) []tok.ID {
	data, err := os.ReadFile(path)
	require.NoError(f.tb, err)
	header := fmt.Sprintf("\x93NUMPY\x01\x00v\x00{'descr': '<%s%d', 'fortran_order': False, 'shape': (%d,), }", kind, width, (len(data)-128)/width)
	header = strings.Replace(header, "<u1", "|u1", 1)
	require.Equal(f.tb, header+strings.Repeat(" ", 127-len(header))+"\n", string(data[:128]))
	elements := []tok.ID{}
	for element := range slices.Chunk(data[128:], width) {
		var padded [8]byte
		copy(padded[:], element)
		elements = append(elements, tok.ID(binary.LittleEndian.Uint64(padded[:])))
	}
	return elements
}

// documents runs dataset and reads its output back.
func (f fixture) documents(stdin, args string, width int) (documents [][]tok.ID) {
	f.output(stdin, "dataset -o out "+args)
	ids, offsets := f.array("out.npy", "u", width), f.array("out.offsets.npy", "i", 8)
	require.Zero(f.tb, offsets[0])
	require.Len(f.tb, ids, int(offsets[len(offsets)-1]))
	for i, end := range offsets[1:] {
		documents = append(documents, ids[offsets[i]:end])
	}
	return documents
}

func (f fixture) encodeAll(texts ...string) (documents [][]tok.ID) {
	for _, text := range texts {
		documents = append(documents, f.AppendEncode([]tok.ID{}, text))
	}
	return documents
}

func (f fixture) listing() []string {
	names, err := filepath.Glob("*")
	require.NoError(f.tb, err)
	return names
}

func jsonLine(text string) string {
	line, _ := json.Marshal(map[string]any{"id": 1, "meta": map[string]any{"text": []int{2}}, "text": text})
	return string(line) + "\n"
}

func TestDatasetEqualsTheReferenceInOrder(t *testing.T) {
	f := newFixture(t, "roberta")
	var lines strings.Builder
	var plain, full [][]tok.ID
	for lines.Len() < 1<<20 {
		for _, c := range f.cases {
			lines.WriteString(jsonLine(c.Text))
			plain, full = append(plain, c.IDs), append(full, c.FullIDs)
		}
	}
	f.write("a.jsonl", lines.String())
	f.write("b.JSONL.gz", gzipped(lines.String()))
	assert.True(t, slices.EqualFunc(slices.Concat(plain, plain), f.documents("", "a.jsonl b.JSONL.gz", 2), slices.Equal))
	assert.True(t, slices.EqualFunc(full, f.documents(lines.String(), "-parse-special -add-special", 2), slices.Equal))
	assert.Equal(t, []string{"a.jsonl", "b.JSONL.gz", "out.npy", "out.offsets.npy"}, f.listing())
}

func TestDatasetTakesFilesAsPeopleSaveThem(t *testing.T) {
	f := newFixture(t, "gpt2")
	want := f.encodeAll("één", "", "two\n🙂")
	const tidy = `{"text": "één"}` + "\n" + `{"text": ""}` + "\n" + `{"text": 1, "te\u0078t": "two\n\ud83d\ude42"}`
	for _, content := range []string{
		tidy, tidy + "\n", "\uFEFF" + tidy, utf16(tidy), gzipped("\uFEFF" + tidy),
		"\n" + strings.ReplaceAll(tidy, "\n", " \r\n\r\n \t\n"),
		strings.ReplaceAll(tidy, "\n", "\r"),
		strings.ReplaceAll(tidy, "\n", "\n"+"\uFEFF"),
	} {
		assert.Equal(t, want, f.documents(content, "", 2), "%q", content)
	}
	assert.Equal(t, want[:1], f.documents(`{"body": "één", "text": "x"}`, "-field body", 2))
	assert.Equal(t, f.encodeAll("a b", " c"), f.documents("\uFEFF"+"a b\r\n\r\n c", "-format lines", 2))
	assert.Empty(t, f.documents("", "-format jsonl", 2))
}

func TestDatasetOfTextFiles(t *testing.T) {
	f := newFixture(t, "llama2")
	long := strings.Repeat("A line of text, 你好。\r\n", 30_000)
	f.write("long", "\uFEFF"+long)
	f.write("empty.txt", "")
	f.write("json.txt", `{"text": "x"}`)
	got := f.documents("", "-add-special -separator </s> long empty.txt json.txt", 2)
	f.Tokenizer = f.With(tok.Options{AddSpecial: true})
	separator, _ := f.ID("</s>")
	require.Len(t, got, 3)
	for i, want := range f.encodeAll(long, "", `{"text": "x"}`) {
		assert.True(t, slices.Equal(append(want, separator), got[i]), "document %d", i)
	}
}

func TestDatasetWidensIDsOnlyWhenItMust(t *testing.T) {
	f := newFixture(t, "gpt2")
	for largest, width := range map[tok.ID]int{65535: 2, 65536: 4} {
		f.Tokenizer = gentest.Load(t, fmt.Appendf(nil,
			`{"model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "big": %d}}}`, largest))
		assert.Equal(t, [][]tok.ID{{largest, 0}}, f.documents("big", "-separator 0", width))
	}
}

func TestDatasetNamesTheBadLineAndKeepsOldOutput(t *testing.T) {
	f := newFixture(t, "gpt2")
	old := f.documents("old", "", 2)
	good := strings.Repeat(jsonLine("fine")+"\n", 2500)
	for line, message := range map[string]string{
		`{"text": "a"`:                "the JSON object does not end on this line",
		`{"text": "a",}`:              "invalid JSON",
		`{"n": 01, "text": "a"}`:      "invalid JSON",
		`{"text": "a"} {"text": "b"}`: "more follows",
		`{"text": "a"},`:              "more follows",
		`{"Text": "a", "n": 1}`:       `no key "text" among ["Text", "n"]`,
		`{"text": null}`:              `"text" is of type null`,
		`[{"text": "a"}]`:             "an array",
		"words\x1b":                   `"words\x1b" is not a JSON object`,
		"{\"text\": \"caf\xe9\"}":     "byte 0xE9 is not UTF-8",
	} {
		f.write("in.jsonl", good+line+"\n"+good+"a later fault")
		f.fails("", "dataset -o out.npy in.jsonl", 1, "in.jsonl:5001: "+message)
	}
	f.fails("a\nb\n\xff", "dataset -o out", 1, "standard input:3: byte 0xFF")
	f.fails(gzipped(good)[:100], "dataset -o out", 1, "cut short")
	f.write("in.jsonl.gz", "")
	f.fails("", "dataset -o out in.jsonl.gz", 1, "in.jsonl.gz: the file is empty")
	require.NoError(t, os.Remove("in.jsonl.gz"))
	f.fails("", "dataset -o out in.jsonl missing", 1, "missing")
	f.fails("", "dataset -o out .", 2, "would replace an input")
	f.fails("", "dataset -o in.jsonl/out", 1, "cannot write in.jsonl/out.npy")
	f.fails("", "dataset", 2, "-o train.npy")
	f.fails("", "dataset -o out -format xml", 2, "jsonl, parquet, csv, tsv, text, lines or auto")
	f.fails("", "dataset -o out -separator <nope>", 2, "not a token")
	assert.Equal(t, []string{"in.jsonl", "out.npy", "out.offsets.npy"}, f.listing())
	assert.Equal(t, old[0], f.array("out.npy", "u", 2))
}

func TestDatasetFlagsForLongJobs(t *testing.T) {
	f := newFixture(t, "llama2")
	require.NoError(t, os.Mkdir("in", 0o777))
	f.write("in/a.jsonl", jsonLine("one")+"{}\n"+jsonLine("two"))
	f.write("in/b.jsonl", jsonLine("three"))
	f.write("in/README.md", "words")
	assert.Equal(t, f.encodeAll("one", "two", "three"), f.documents("", "-skip-bad -include *.jsonl in", 2))
	f.fails("", "dataset -o new/d -quiet -skip-bad -shard-tokens 1 -to megatron in", 0, "skipped: 1")
	assert.FileExists(t, "new/d-00003.idx")
	f.fails("", "dataset -o out in", 1, "-skip-bad")
	f.fails("", "dataset -o out -include *.csv in", 1, "in")
	for _, flag := range []string{"-part 2/2", "-part 1", "-shard-tokens 0", "-include [", "-to arrow"} {
		f.fails("", "dataset -o out in "+flag, 2, "invalid value")
	}
	f.Tokenizer = gpt2.Tokenizer
	assert.Equal(t, [][]tok.ID{{15496, 50256}}, f.documents("Hello", "-separator eos", 2))
	f.Tokenizer = gentest.Load(t, []byte(`{"model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "eos": 1}}}`))
	f.fails("", "dataset -o out -separator eos", 2, "does not name its end token")
}

func TestProgressShowsTheFileAndTheTimeLeft(t *testing.T) {
	at := dataset.Progress{File: "in/b\n.gz", Input: 1, Files: 12, Bytes: 4e9, Tokens: 25e7}
	assert.Equal(t, `1m0s left, 250M tokens, 50 MB/s, 2/12 b\n.gz`, status(at, 1e9, 20*time.Second))
}

// BenchmarkDataset has dataset beside EncodeBatch, which it should cost at most three times.
func BenchmarkDataset(b *testing.B) {
	licence, err := os.ReadFile(filepath.Join("..", "..", "..", "LICENSE"))
	require.NoError(b, err)
	text := strings.ReplaceAll(strings.Join(strings.Fields(string(licence)), " "), ". ", ".\n")
	texts := slices.Repeat([]string{text}, 10_000)
	b.Chdir(b.TempDir())
	f := fixture{Tokenizer: gpt2.Tokenizer, tb: b}
	f.write("in.jsonl", strings.Repeat(jsonLine(text), len(texts)))
	for name, run := range map[string]func(){
		"EncodeBatch": func() { f.EncodeBatch(texts) },
		"dataset":     func() { f.output("", "dataset -o out in.jsonl") },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text) * len(texts)))
			for b.Loop() {
				run()
			}
		})
	}
}
