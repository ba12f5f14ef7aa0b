package verbs

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/corpus/codecs"
	"github.com/tokgen/tokgen/runtime/tok"
)

// fixture is a recorded tokenizer with the reference's answers, in an empty folder.
type fixture struct {
	*tok.Tokenizer
	tb    testing.TB
	cases []answers.Case
	chat  dataset.ChatTemplate
}

func newFixture(tb testing.TB, name string) fixture {
	source, err := answers.Testdata().Tokenizer(name)
	require.NoError(tb, err)
	cases, err := answers.Testdata().Cases(name)
	require.NoError(tb, err)
	tb.Chdir(tb.TempDir())
	return fixture{Tokenizer: gentest.Load(tb, source), tb: tb, cases: cases}
}

type outcome struct {
	status         int
	stdout, stderr string
}

func (f fixture) runOn(stdin io.Reader, args string) outcome {
	var stdout, stderr strings.Builder
	p := Program{Name: "prog", Tokenizer: f.Tokenizer, Chat: f.chat, Opener: &corpus.Opener{Stdin: stdin, Codecs: codecs.All{}}, Stdout: &stdout, Stderr: &stderr}
	status := p.Run(strings.Fields(args))
	return outcome{status, stdout.String(), stderr.String()}
}

func (f fixture) output(stdin, args string) string {
	f.tb.Helper()
	o := f.runOn(iotest.HalfReader(strings.NewReader(stdin)), args)
	require.Zero(f.tb, o.status, o.stderr)
	return o.stdout
}

func (f fixture) fails(stdin, args string, status int, message string) {
	f.tb.Helper()
	o := f.runOn(strings.NewReader(stdin), args)
	assert.Equal(f.tb, status, o.status, args)
	assert.Contains(f.tb, o.stderr, message)
}

func (f fixture) write(name, content string) {
	require.NoError(f.tb, os.WriteFile(name, []byte(content), 0o600))
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	fmt.Fprint(w, text)
	w.Close()
	return b.String()
}

func utf16(text string) string {
	text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return text
}

func idLine(ids []tok.ID) string { return strings.Trim(fmt.Sprint(ids), "[]") + "\n" }

func TestVerbsEqualTheReference(t *testing.T) {
	for _, name := range []string{"gpt2", "bert", "t5"} {
		f := newFixture(t, name)
		for _, c := range f.cases {
			format := ""
			if strings.Contains(c.Text, "\x00") {
				format = " -format text"
			}
			require.Equal(t, idLine(c.IDs), f.output(c.Text, "encode"+format), "%q", c.Text)
			require.Equal(t, idLine(c.FullIDs), f.output(c.Text, "encode -parse-special -add-special"+format))
			require.Equal(t, fmt.Sprintln(len(c.IDs)), f.output(c.Text, "count"+format))
			require.Equal(t, c.Decoded, f.output(idLine(c.FullIDs), "decode"))
			require.Equal(t, c.DecodedSkip, f.output(idLine(c.FullIDs), "decode -skip-special"))
			require.NotContains(t, f.output(c.Text, "show -parse-special -add-special"), "\x1b")
		}
	}
}

func TestLongInputMakesTheRoundTrip(t *testing.T) {
	f := newFixture(t, "gpt2")
	text := "\uFEFF" + strings.Repeat("Grüße, 世界! \r\n", 20_000)
	ids := f.output(text, "encode")
	assert.Equal(t, idLine(f.Encode(text)), ids)
	assert.Equal(t, text, f.output(ids, "decode"))
}

func TestFilesInAnyWrapping(t *testing.T) {
	f := newFixture(t, "gpt2")
	const text = "naïve 🙂 text"
	f.write("plain", text)
	f.write("packed", gzipped(text[:4])+gzipped(text[4:]))
	f.write("wide", utf16(text))
	f.write("-both", gzipped(utf16(text)))
	ids := f.Encode(text)
	assert.Equal(t, strings.Repeat(idLine(ids), 5), f.output(text, "encode plain packed - wide -- -both"))
	assert.Equal(t, fmt.Sprintf("%d\tplain\n%[1]d\twide\n%d\ttotal\n", len(ids), 2*len(ids)), f.output("", "count plain wide"))
	for _, list := range []string{utf16(idLine(ids)), "\uFEFF" + idLine(ids), strings.ReplaceAll(fmt.Sprint(ids), " ", ",\r\n")} {
		assert.Equal(t, text, f.output(list, "decode"))
	}
}

func TestFaults(t *testing.T) {
	f := newFixture(t, "gpt2")
	f.fails("", "", 2, "Usage: prog VERB")
	f.fails("", "tokenize", 2, `unknown verb "tokenize"`)
	f.fails("", "encode -nope", 2, "-nope")
	f.fails("", "show -color pink", 2, "pink")
	f.fails("", "encode missing\x1b.txt", 1, `missing\x1b.txt`)
	f.fails(gzipped("some text")[:20], "count", 1, "standard input: the file is cut short")
	f.fails("1 2\n3 four", "decode", 1, `standard input:2: "four" is not a token id`)
	f.fails("-1", "decode", 1, `"-1" is not a token id`)
	f.fails("4294967296", "decode", 1, "is not a token id")
	f.fails(strings.Repeat("0", 10_000), "decode", 1, "is not a token id")
	f.fails("\n\n999999", "decode", 1, "999999")
	f.fails("", "bench", 1, "no text")
	assert.Contains(t, f.output("", "help"), "dataset")
	assert.Contains(t, f.output("", "help dataset"), "-separator")
}

func TestShow(t *testing.T) {
	f := newFixture(t, "gpt2")
	assert.Equal(t, "[q][\\x1b][\U000E0041][\\n]\n[z]\n", f.output("q\x1b\U000E0041\nz", "show"))
	assert.Equal(t, "\x1b[38;5;16;48;5;153mq\x1b[0m\x1b[38;5;16;48;5;223m\\u202e\x1b[0m\n", f.output("q\u202e", "show -color always"))
	id, _ := f.ID("Ċ")
	assert.Equal(t, fmt.Sprintf("%d\t0-1\t\"Ċ\"\t\"\\n\"\n", id), f.output("\n", "show -ids"))
	assert.Equal(t, "[[CLS]][A]  [!] [[SEP]]\n", newFixture(t, "bert").output("A  ! ", "show -add-special"))
}

func TestBenchReportsEveryRow(t *testing.T) {
	f := newFixture(t, "gpt2")
	text := strings.Repeat("a", 9999) + " " + strings.Repeat("中", 7000)
	lines := strings.Split(strings.TrimSpace(f.output(text, "bench -time 0")), "\n")
	require.Len(t, lines, 7)
	assert.Contains(t, lines[0], "31000 bytes in 3 documents")
	for _, line := range lines[3:] {
		fields := strings.Fields(line)
		rate, err := strconv.ParseFloat(fields[len(fields)-2], 64)
		require.NoError(t, err)
		assert.Positive(t, rate)
	}
}
