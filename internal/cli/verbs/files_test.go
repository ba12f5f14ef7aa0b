package verbs

import (
	"archive/tar"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

func tarred(tb testing.TB, content string) string {
	var b strings.Builder
	w := tar.NewWriter(&b)
	require.NoError(tb, w.WriteHeader(&tar.Header{Name: "a.jsonl", Size: int64(len(content))}))
	fmt.Fprint(w, content)
	require.NoError(tb, w.Close())
	return b.String()
}

func TestWhatIsNoTextIsRefused(t *testing.T) {
	f := newFixture(t, "gpt2")
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
	unmarked := func(text string) string { return utf16(text)[2:] }
	for name, c := range map[string]struct{ content, message string }{
		"a.tar.gz":    {gzipped(tarred(t, jsonLine("a"))), "a .tar archive is not read"},
		"archive":     {gzipped(tarred(t, jsonLine("a"))), "offset 7 has a NUL"},
		"wide.txt":    {unmarked("café"), "offset 1 has a NUL"},
		"wide.jsonl":  {unmarked(jsonLine("a")), "wide.jsonl:1: a NUL"},
		"wide.csv":    {unmarked("text\na\n"), "wide.csv:1: a NUL"},
		"late.txt":    {strings.Repeat("word ", 100_000) + "\x00", "offset 500000 has a NUL"},
		"x.txt.gz":    {pointer, "Git LFS pointer"},
		"x.txt":       {pointer, "Git LFS pointer"},
		"page.txt.gz": {"<html>Not found</html>", "the name says gzip"},
		"other.zst":   {gzipped("text"), "the name says zstd"},
		"a.jsonl.xz":  {"\xfd7zXZ\x00", "a .xz archive is not read"},
	} {
		f.write(name, c.content)
		for _, verb := range []string{"dataset -o out ", "count ", "encode "} {
			f.fails("", verb+name, 1, c.message)
		}
	}
	f.fails(unmarked("a\nb\n"), "dataset -o out -format lines", 1, "a NUL")
	assert.Equal(t, f.encodeAll("a", "b\x00"), f.documents("a\nb\x00", "-format lines", 2))
	assert.Equal(t, f.encodeAll(pointer), f.documents("", "-format text x.txt.gz", 2))
	for _, name := range []string{"wide.txt", "wide.jsonl", "x.txt.gz", "a.jsonl.xz"} {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, idLine(f.Encode(string(content))), f.output("", "encode -format text "+name))
	}
}

func TestTablesAreReadByColumn(t *testing.T) {
	f := newFixture(t, "gpt2")
	const table = "id,text\n1,één\n2,\n,\n\n3,\"a, \"\"b\"\"\nc\"\n"
	want := f.encodeAll("één", "", "a, \"b\"\nc")
	for name, content := range map[string]string{
		"a.csv":     table,
		"excel.CSV": "\uFEFF" + strings.ReplaceAll(table, "\n", "\r\n"),
		"a.csv.gz":  gzipped(utf16(table)),
		"a.tsv":     "text\tid\néén\t1\n\t2\n\"a, \"\"b\"\"\nc\"\t3",
	} {
		f.write(name, content)
		assert.Equal(t, want, f.documents("", name, 2), name)
	}
	assert.Equal(t, f.encodeAll("1", "2", "3"), f.documents(table, "-format csv -field id", 2))
	for content, message := range map[string]string{
		"id,body\n1,a":                          `:1: no column "text" among ["id" "body"]`,
		"id;text\n1;a":                          "separated by commas",
		"text,text\na,b":                        "two columns",
		"text,id\ra,1\r":                        "CR alone",
		table + "4,a,b":                         ":8: the row has 3 cells",
		table + "4,\"open\n5,b\n":               ":8: extraneous or missing",
		table + "4,caf\xe9":                     ":8: byte 0xE9 is not UTF-8",
		"text\n" + strings.Repeat(",", 100_000): "more than 65536 columns",
	} {
		f.fails(content, "dataset -o out -format csv", 1, message)
	}
	commas := strings.Repeat(", ", 100_000)
	assert.Equal(t, fmt.Sprintln(f.Count(commas)), f.output("text\n\""+commas+`"`, "count -format csv"))
}

func TestCountAndEncodeReadDocuments(t *testing.T) {
	parquet, err := os.ReadFile("../../host/corpus/testdata/snappy.parquet")
	require.NoError(t, err)
	f := newFixture(t, "llama2")
	texts := slices.Repeat([]string{"één", "", "two\r\n🙂", "één"}, 5)
	var lines, ids strings.Builder
	count := 0
	for _, text := range texts {
		lines.WriteString(jsonLine(text))
		want := f.With(tok.Options{AddSpecial: true}).Encode(text)
		ids.WriteString(idLine(want))
		count += len(want)
	}
	for name, content := range map[string]string{"a.jsonl": lines.String(), "a.ndjson.gz": gzipped(lines.String()), "rows": string(parquet)} {
		f.write(name, content)
		assert.Equal(t, ids.String(), f.output("", "encode -add-special "+name))
		o := f.runOn(nil, "count -add-special "+name)
		assert.Equal(t, fmt.Sprintln(count), o.stdout)
		assert.Contains(t, o.stderr, name+": read 20 documents")
	}
	for _, flags := range []string{"-format jsonl", "-field text"} {
		assert.Equal(t, ids.String(), f.output(lines.String(), "encode -add-special "+flags))
	}
	f.write("a.json", lines.String())
	for _, args := range []string{"-format text a.jsonl", "a.json", "-"} {
		o := f.runOn(strings.NewReader(lines.String()), "count "+args)
		assert.Equal(t, fmt.Sprintln(f.Count(lines.String())), o.stdout)
		assert.Equal(t, strings.Contains(args, "-format"), o.stderr == "", args)
	}
}

func TestPipedJSONLinesAreNotTakenForTextInSilence(t *testing.T) {
	f := newFixture(t, "gpt2")
	for text, isNamed := range map[string]bool{
		jsonLine("a"):                             true,
		"\uFEFF\n" + `{"a": 1}` + "\r\n" + `{}`:   true,
		jsonLine(strings.Repeat("a ", startSize)): true,
		`{"a": 1}` + "\n":                         false,
		"{\n\"text\": \"a\"\n}":                   false,
		`{"a": 1}` + "\nis an object":             false,
		`{braces} and "text"` + "\n{more}":        false,
		"":                                        false,
	} {
		for verb, want := range map[string]string{"count": fmt.Sprintln(f.Count(text)), "encode": idLine(f.Encode(text))} {
			o := f.runOn(strings.NewReader(text), verb)
			assert.Equal(t, want, o.stdout)
			assert.Equal(t, isNamed, strings.Contains(o.stderr, "-format jsonl"), "%.40q", text)
		}
	}
	assert.Equal(t, f.encodeAll("a"), f.documents(gzipped(jsonLine("a")), "", 2))
}

func TestPythonsNonFiniteNumbersAreTaken(t *testing.T) {
	f := newFixture(t, "gpt2")
	const lines = `{"text":"a","x":NaN}` + "\n" + `{"x": [Infinity, -Infinity, {"NaN": NaN}], "text": "\" NaN \\", "y": NaN}`
	assert.Equal(t, f.encodeAll("a", `" NaN \`), f.documents(lines, "", 2))
	f.fails(`{"text":NaN}`, "dataset -o out", 1, `"text" is of type number`)
	for _, number := range []string{"1NaN", "-NaN", "NaN1", "1e-Infinity", "nan"} {
		f.fails(`{"text":"a","x":`+number+`}`, "dataset -o out", 1, "invalid JSON")
	}
}

func TestANameStaysOnItsLine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a name cannot hold a line feed")
	}
	f := newFixture(t, "gpt2")
	f.write("a\n9\tb", "a")
	var out strings.Builder
	p := Program{Name: "prog", Tokenizer: f.Tokenizer, Opener: &corpus.Opener{}, Stdout: &out, Stderr: &out}
	require.Equal(t, 1, p.Run([]string{"count", "a\n9\tb", "no\nfile"}))
	assert.True(t, strings.HasPrefix(out.String(), "1\ta\\n9\\tb\nprog: open no\\nfile: "), out.String())
	require.Zero(t, p.Run([]string{"dataset", "-o", "c\nd", "a\n9\tb"}))
	assert.NotContains(t, out.String(), "c\nd")
}

func TestLongLinesGiveTheIDsOfWholeTexts(t *testing.T) {
	f := newFixture(t, "llama2")
	texts := []string{"short", strings.Repeat("A \"line\", 你好。\n", 200_000) + strings.Repeat("a", corpus.LongBlock+1) + " end", "", "last"}
	var lines strings.Builder
	for _, text := range texts {
		lines.WriteString(jsonLine(text))
	}
	f.write("a.jsonl", lines.String())
	got := f.documents("", "-add-special a.jsonl", 2)
	f.write("bad.jsonl", lines.String()+"{}\n")
	f.fails("", "count bad.jsonl", 1, `bad.jsonl:5: no key "text"`)
	f.Tokenizer = f.With(tok.Options{AddSpecial: true})
	assert.True(t, slices.EqualFunc(f.encodeAll(texts...), got, slices.Equal))
}
