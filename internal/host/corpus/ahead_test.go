package corpus_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/corpus/codecs"
)

const window = 256 << 10

var byLine = corpus.Layout{Format: corpus.Lines}

func useCores(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func gzipped(t *testing.T, text string) string {
	var packed strings.Builder
	z, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	require.NoError(t, err)
	_, _ = io.WriteString(z, text)
	require.NoError(t, z.Close())
	return packed.String()
}

func beforeSpace(text string, upTo int) int {
	return max(strings.LastIndexByte(text[:upTo], ' '), 0)
}

// A reading is all that Blocks has handed over.
type reading struct {
	documents []string
	cuts      []string
}

func readAll(t *testing.T, o *corpus.Opener, l corpus.Layout, files ...string) (r reading, err error) {
	var parser corpus.Parser
	var document strings.Builder
	err = o.Blocks(files, l, beforeSpace, func(b corpus.Block) (corpus.Block, error) {
		r.cuts = append(r.cuts, fmt.Sprint(b.Input, b.Line, len(b.Data)))
		assert.True(t, files[b.Input] == b.File || files[b.Input] == corpus.Stdin)
		return b, parser.Parse(&b, func(p corpus.Part) {
			assert.Equal(t, document.Len() == 0, p.First)
			assert.True(t, p.First || p.Text == "" || p.Text[0] == ' ', "a cut that is no boundary")
			document.WriteString(p.Text)
			if p.Last {
				r.documents = append(r.documents, document.String())
				document.Reset()
			}
		})
	})
	return r, err
}

// mixedLines has every line end on each side of a window's edge, and lines of many windows.
func mixedLines() (text string, lines []string) {
	random := rand.New(rand.NewPCG(1, 2))
	ends := []string{"\n", "\r\n", "\r"}
	var all strings.Builder
	add := func(size int, end string) {
		line := strings.Repeat("é", size/2) + strings.Repeat("x", size%2)
		lines = append(lines, line)
		all.WriteString(line + end)
	}
	for i := range 9 {
		for range 50 {
			add(1+random.IntN(2000), ends[random.IntN(3)])
		}
		add(window-all.Len()%window-i/3, ends[i%3])
	}
	for _, size := range []int{3 * window, 9, corpus.LongBlock + window, 9, window, 9} {
		add(size, "\r\n")
	}
	add(5, "")
	return all.String(), lines
}

func TestEveryWayOfReadingGivesTheSameDocuments(t *testing.T) {
	t.Chdir(t.TempDir())
	text, lines := mixedLines()
	prose := strings.NewReplacer("\r\n", "\r\n ", "x", " 中").Replace(text)
	for format, c := range map[corpus.Format]struct {
		content string
		want    []string
	}{corpus.Lines: {text, lines}, corpus.Auto: {prose, []string{prose}}} {
		packed := gzipped(t, c.content)
		files := []string{save(t, "a", c.content), save(t, "b.gz", packed), corpus.Stdin, save(t, "c", "\uFEFF"+c.content)}
		var cuts [][]string
		for cores, portion := range map[int]func(io.Reader) io.Reader{1: iotest.HalfReader, 5: iotest.DataErrReader} {
			useCores(t, cores)
			o := &corpus.Opener{Stdin: portion(strings.NewReader(c.content)), Codecs: codecs.All{}}
			got, err := readAll(t, o, corpus.Layout{Format: format}, files...)
			require.NoError(t, err)
			assert.True(t, slices.Equal(slices.Repeat(c.want, len(files)), got.documents), "%s on %d cores", format, cores)
			assert.EqualValues(t, 3*len(c.content)+len("\uFEFF")+len(packed), o.Read.Load())
			cuts = append(cuts, got.cuts)
		}
		assert.Equal(t, cuts[0], cuts[1])
	}
}

func TestTheFirstFaultInOrderIsReported(t *testing.T) {
	t.Chdir(t.TempDir())
	useCores(t, 4)
	text, lines := mixedLines()
	save(t, "cut.gz", gzipped(t, text[:window])[:200])
	for name, c := range map[string]struct {
		format        corpus.Format
		content, want string
	}{
		"late":    {corpus.Lines, text + "\n\xff", fmt.Sprintf("late:%d: byte 0xFF", len(lines)+1)},
		"late.gz": {corpus.Lines, gzipped(t, text+"\n\xff"), fmt.Sprintf("late.gz:%d: byte 0xFF", len(lines)+1)},
		"nul":     {corpus.Auto, "\uFEFF" + strings.Repeat("word ", 1e6) + "\x00", "nul: offset 5000003 has a NUL"},
		"in long": {corpus.Auto, "a b" + strings.Repeat("c", 5e6) + "\x00", "in long: offset 5000003 has a NUL"},
		"endless": {corpus.Lines, "a\n" + strings.Repeat("b", 65<<20) + "\nc", "endless:2: the line is longer than 64 MiB"},
	} {
		_, err := readAll(t, piped(nil), corpus.Layout{Format: c.format}, save(t, name, c.content), "cut.gz", "missing", corpus.Stdin)
		assert.ErrorContains(t, err, c.want)
	}
	_, err := readAll(t, piped(nil), byLine, save(t, "fine", text), "cut.gz", "missing")
	require.ErrorContains(t, err, "cut.gz: the file is cut short")
}

// endless unpacks every gzip file to one piece, repeated for ever.
type endless struct {
	codecs.All
	piece    string
	unpacked atomic.Int64
}

func (e *endless) Gzip(io.Reader) (io.ReadCloser, error) { return io.NopCloser(e), nil }

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.piece)
	e.unpacked.Add(int64(n))
	return n, nil
}

func TestLaterFilesAreUnpackedAheadWithinABound(t *testing.T) {
	t.Chdir(t.TempDir())
	useCores(t, 3)
	files := append([]string{save(t, "first", "a")}, slices.Repeat([]string{save(t, "b.gz", "\x1f\x8b")}, 10)...)
	enough := errors.New("enough")
	for piece, mebibytes := range map[string]float64{"\n": 32, "": 4} { // a long line waits for its turn
		synctest.Test(t, func(t *testing.T) {
			source := &endless{piece: strings.Repeat("a", 1000) + piece}
			err := (&corpus.Opener{Codecs: source}).Blocks(files, byLine, beforeSpace, func(b corpus.Block) (corpus.Block, error) {
				synctest.Wait()
				assert.InDelta(t, 2*mebibytes, float64(source.unpacked.Load())/(1<<20), 4)
				return b, enough
			})
			assert.Same(t, enough, err)
		})
	}
}

func TestBzip2(t *testing.T) {
	t.Chdir(t.TempDir())
	const packed = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x18\x10\x2e\x9e\x00\x00\x06\x59\x94\x00\x10\x50\x00\x00\x10\x02\x01\x04\x4a\x00\x20\x08\x00\x20\x00\x31\x03\x40\xd0\x20\x01\x90\x27\x06\xde\x49\x30\x4b\xf2\x53\xf8\xbb\x92\x29\xc2\x84\x80\xc0\x81\x74\xf0" // {"text": "één"}, by libbz2
	const empty = "BZh9\x17rE8P\x90\x00\x00\x00\x00"
	got, err := documents(&corpus.Opener{}, field("text"), save(t, "a.jsonl.bz2", packed+empty+packed), save(t, "b", packed), save(t, "c.jsonl.bz2", empty), save(t, "d", "BZh91 text"))
	require.NoError(t, err)
	assert.Equal(t, []string{"één", "één", "één", "BZh91 text"}, got)
	for n := range len(packed) {
		_, err := documents(&corpus.Opener{}, field("text"), save(t, "cut.jsonl.bz2", packed[:n]))
		require.ErrorContains(t, err, "cut.jsonl.bz2: ", n)
	}
}

func TestBothGzipReadersRefuseTheSameFiles(t *testing.T) {
	member := gzipped(t, strings.Repeat("a line\n", 50))
	whole := []byte(member + member + "trailing bytes")
	for n := 2; n <= len(whole); n++ {
		want, wantErr := documents(&corpus.Opener{Stdin: bytes.NewReader(whole[:n])}, byLine, corpus.Stdin)
		got, err := documents(piped(whole[:n]), byLine, corpus.Stdin)
		require.Equal(t, fmt.Sprint(wantErr), fmt.Sprint(err), n)
		if n == len(member) || n == 2*len(member) {
			require.NoError(t, err)
			assert.Equal(t, want, got)
		} else {
			require.Error(t, err, n)
		}
	}
}

func TestArrowAndXzSayWhatToDo(t *testing.T) {
	for content, want := range map[string]string{
		"\xfd7zXZ\x00\x00\x04":                 "xz -dc",
		"ARROW1\x00\x00\xff\xff\xff\xff":       "save it as Parquet",
		"\xff\xff\xff\xff\x78\x00\x00\x00\x10": "save it as Parquet",
	} {
		_, err := documents(piped([]byte(content)), field("text"), corpus.Stdin)
		assert.ErrorContains(t, err, want)
	}
}

func TestFaultsThatTheReaderFindsCanBeSkipped(t *testing.T) {
	long := `{"text": "` + strings.Repeat("a", corpus.LongBlock) + `"`
	for _, c := range []struct {
		layout    corpus.Layout
		content   string
		documents int
		bad       []int64
	}{
		{field("gaps"), string(read(t, "snappy.parquet")), 19, []int64{18}},
		{corpus.Layout{Format: corpus.CSV, Field: "text"}, "text,id\na,1\nb\n\xff,3\nd,4\n", 2, []int64{3, 4}},
		{field("text"), long + "\n{}\n" + long + "}\n", 1, []int64{1, 2}},
	} {
		var bad []int64
		count := 0
		parser := corpus.Parser{Skip: func(e *corpus.LineError) { bad = append(bad, e.Line) }}
		require.NoError(t, piped([]byte(c.content)).Blocks([]string{corpus.Stdin}, c.layout, beforeSpace, func(b corpus.Block) (corpus.Block, error) {
			return b, parser.Parse(&b, func(corpus.Part) { count++ })
		}))
		assert.Equal(t, c.documents, count)
		assert.Equal(t, c.bad, bad)
	}
}
