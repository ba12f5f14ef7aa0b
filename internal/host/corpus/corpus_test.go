package corpus_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/corpus/codecs"
)

// recorded are the documents of conformance/record_corpora.py.
var recorded = slices.Repeat([]string{"één", "", "two\r\n🙂", "één"}, 5)

func documents(o *corpus.Opener, l corpus.Layout, files ...string) (texts []string, err error) {
	var parser corpus.Parser
	err = o.Blocks(files, l, func(string, int) int { return 0 }, func(b corpus.Block) (corpus.Block, error) {
		return b, parser.Parse(&b, func(p corpus.Part) { texts = append(texts, strings.Clone(p.Text)) })
	})
	return texts, err
}

func piped(data []byte) *corpus.Opener {
	return &corpus.Opener{Stdin: bytes.NewReader(data), Codecs: codecs.All{}}
}

func field(name string) corpus.Layout { return corpus.Layout{Format: corpus.Auto, Field: name} }

func read(tb testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(tb, err)
	return data
}

func TestFormats(t *testing.T) {
	for _, name := range []string{"none.parquet", "snappy.parquet", "gzip.parquet", "zstd.parquet", "lines.jsonl.zst"} {
		got, err := documents(piped(read(t, name)), field("text"), "testdata/"+name, corpus.Stdin)
		require.NoError(t, err, name)
		assert.Equal(t, slices.Concat(recorded, recorded), got, name)

		_, err = documents(&corpus.Opener{}, field("text"), "testdata/"+name)
		require.ErrorContains(t, err, "-profile small does not read", name)
		for n := 5; n < len(read(t, name)); n += 13 {
			_, err := documents(piped(read(t, name)[:n]), field("text"), corpus.Stdin)
			require.ErrorContains(t, err, "cut ", "%s to %d", name, n)
		}
	}
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = z.Write(read(t, "none.parquet"))
	require.NoError(t, z.Close())
	for _, column := range []string{"large", "meta.body"} {
		got, err := documents(piped(packed.Bytes()), field(column), corpus.Stdin)
		require.NoError(t, err)
		assert.Equal(t, recorded, got, column)
	}
}

func TestEveryEncodingAndCompression(t *testing.T) {
	var want []string
	for i := range 300 {
		want = append(want, strings.Repeat("ab", i*i%23)+strconv.Itoa(i/9))
	}
	for _, column := range []string{"plain", "dictionary", "lengths", "prefixes"} {
		for _, name := range []string{"lz4.parquet", "brotli.parquet"} {
			got, err := documents(piped(nil), field(column), "testdata/"+name)
			require.NoError(t, err, "%s of %s", column, name)
			assert.Equal(t, want, got, "%s of %s", column, name)
		}
	}
}

// A page without a checksum may change unnoticed, but nothing may crash.
func TestAnyChangedByteGivesTextOrAnError(t *testing.T) {
	data := read(t, "none.parquet")
	refused := 0
	for i := range data {
		changed := slices.Clone(data)
		changed[i] ^= 0xFF
		rows := 0
		err := codecs.All{}.Parquet(bytes.NewReader(changed), int64(len(changed)), "text", func() error { return nil }, func(_ []byte, fault error) error {
			rows++
			return fault
		})
		if err != nil {
			refused++
		} else {
			require.Equal(t, len(recorded), rows, "byte %d", i)
		}
	}
	assert.Greater(t, refused, 100)
}

func TestBadRowsAreNamed(t *testing.T) {
	for column, want := range map[string]string{
		"gaps":  `testdata/snappy.parquet:18: "gaps" is null`,
		"bytes": "testdata/snappy.parquet:2: byte 0xFF is not UTF-8",
		"id":    `the column "id" does not have one string`,
		"lists": `no column "lists" among ["id", "text", "meta.body"`,
	} {
		_, err := documents(piped(nil), field(column), "testdata/snappy.parquet")
		assert.ErrorContains(t, err, want)
	}
}

func TestLineEnds(t *testing.T) {
	const text = "a\rb\r\n\rc\n\r\nd\r\xff"
	for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		got, err := documents(&corpus.Opener{Stdin: r}, corpus.Layout{Format: corpus.Lines}, corpus.Stdin)
		require.ErrorContains(t, err, "standard input:7: byte 0xFF")
		assert.Equal(t, []string{"a", "b", "c", "d"}, got)
	}
}

func FuzzDocuments(f *testing.F) {
	for _, name := range []string{"none.parquet", "snappy.parquet", "zstd.parquet", "lines.jsonl.zst"} {
		f.Add(read(f, name))
	}
	f.Add([]byte("{\"text\": \"a\"}\r{\"text\": \"b\"}"))
	f.Add([]byte("id,text\r\n1,\"a\"\"\nb\"\n"))
	f.Add(read(f, "lz4.parquet"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, layout := range []corpus.Layout{field("text"), field("prefixes"), {Format: corpus.CSV, Field: "text"}} {
			texts, _ := documents(piped(data), layout, corpus.Stdin)
			for _, text := range texts {
				require.True(t, utf8.ValidString(text))
			}
		}
	})
}
