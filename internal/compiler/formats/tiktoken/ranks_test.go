package tiktoken

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/formattest"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// rankFile ranks the 256 bytes and then tokens.
func rankFile(tokens ...string) string {
	var b strings.Builder
	for i := range 256 + len(tokens) {
		token := []byte{byte(i)}
		if i >= 256 {
			token = []byte(tokens[i-256])
		}
		fmt.Fprintf(&b, "%s %d\n", base64.StdEncoding.EncodeToString(token), i)
	}
	return b.String()
}

func TestRankFileErrors(t *testing.T) {
	special := func(text string, id uint32) Encoding {
		return Encoding{Pattern: "(?s:.)", Special: map[string]uint32{text: id, "<z>": 300}}
	}
	plain := Encoding{Pattern: "(?s:.)"}
	for _, c := range []struct {
		file     string
		encoding Encoding
		message  string
	}{
		{"", plain, "the file is empty"},
		{`{"model":{}}`, plain, "this is JSON"},
		{"IQ== 0\n", plain, "the byte 0x00 has no rank"},
		{rankFile() + "YW", plain, `line 257: want a base64 token and its rank, found "YW"`},
		{rankFile() + "YWE= -1", plain, `line 257: want a rank from 0 to 2097150, found "-1"`},
		{rankFile() + "YWE= 7", plain, "line 257: rank 7 is also on line 8"},
		{rankFile("a"), plain, `line 257: the token "a" is also on line 98`},
		{rankFile(strings.Repeat("a", 40000)), plain, "line 257: the tokens are too long"},
		{rankFile(), special("<s>", 97), `id 97 is the rank of "a"`},
		{rankFile(), special("<s>", 300), `id 300 already belongs to "<s>"`},
		{rankFile(), special("<s>", spec.MaxID+1), "past the limit"},
		{rankFile(), special("<é>", 301), "would not decode to itself"},
		{rankFile(), Encoding{Pattern: `\pL+`}, "some text does not match it"},
		{rankFile(), Encoding{Pattern: "."}, "some text does not match it"},
		{rankFile(), Encoding{Pattern: `\pL*|(?s:.)`}, "can match the empty text"},
		{rankFile(), Encoding{Pattern: "a(b"}, `-pattern: unclosed group at offset 1 ("(b")`},
	} {
		_, err := Parse([]byte(c.file), c.encoding)
		assert.ErrorContains(t, err, c.message)
	}
}

func TestAnotherEncodingsFileIsRefused(t *testing.T) {
	e, err := NamedEncoding("o200k_base")
	require.NoError(t, err)
	require.ErrorContains(t, e.checkSize(100256), "use -encoding cl100k_base")
	require.ErrorContains(t, e.checkSize(60000), "139998 of the 199998 ranks of o200k_base are missing")
	require.NoError(t, e.checkSize(199998))
	require.NoError(t, e.checkSize(200000))
}

func TestRankFileSpellings(t *testing.T) {
	file := rankFile("ab", "abc") + "= 258\n"
	want, err := Parse([]byte(file), Encoding{Pattern: "(?s:.)"})
	require.NoError(t, err)
	assert.Equal(t, []spec.Merge{{Left: 'a', Right: 'b', Result: 256}, {Left: 256, Right: 'c', Result: 257}}, want.Model.Merges)
	for _, lineEnd := range []string{"\r\n\r\n", "\r"} {
		got, err := Parse([]byte("\uFEFF"+strings.NewReplacer("\n", lineEnd, " ", "\t").Replace(file)), Encoding{Pattern: "(?s:.)"})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestClassicPatternNeedsItsProof(t *testing.T) {
	for token, classic := range map[string]bool{" \n": true, "\n ": false, "\n\n\n": false} {
		parsed, err := Parse([]byte(rankFile(token)), Encoding{Pattern: cl100kPattern})
		require.NoError(t, err)
		assert.Equal(t, classic, !strings.Contains(parsed.PreTokenizers[0].Pattern.Text, `\z`), "%q", token)
	}
}

func FuzzParseRanks(f *testing.F) {
	for _, e := range encodings {
		f.Add("YWE= 256\nYWFh 300\n", e.pattern)
	}
	f.Add("= 999", `(?i:[a-c\w])[[:^alpha:]&&[^\x{41}]](?P<n>.)`)
	bytes := rankFile()
	f.Fuzz(func(t *testing.T, lines, pattern string) {
		if parsed, err := Parse([]byte(bytes+lines), Encoding{Pattern: pattern}); err == nil {
			formattest.RequireSound(t, parsed)
		}
	})
}
