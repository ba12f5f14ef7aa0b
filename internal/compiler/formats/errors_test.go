package formats

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

var update = flag.Bool("update", false, "rewrite the messages in testdata/errors.txt")

const errorsFile = "testdata/errors.txt"

// An errorCase is a paragraph of errorsFile: a name, a file on one line, and its message.
// MODEL in the file stands for a small valid model, and a file in Go's quotes is unquoted.
type errorCase struct{ name, spelled, input, message string }

func errorCases(tb testing.TB) []errorCase {
	data, err := os.ReadFile(errorsFile)
	require.NoError(tb, err)
	var cases []errorCase
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(string(data), "\r", ""), "\n\n") {
		lines := append(strings.Split(paragraph, "\n"), "")
		input, err := strconv.Unquote(lines[1])
		if err != nil {
			input = strings.ReplaceAll(lines[1], "MODEL", `"model":{"vocab":{"a":0},"merges":[]}`)
		}
		cases = append(cases, errorCase{lines[0], lines[1], input, lines[2]})
	}
	return cases
}

func TestErrors(t *testing.T) {
	var golden []string
	for _, c := range errorCases(t) {
		_, err := Parse([]byte(c.input))
		require.Error(t, err, c.name)
		if !*update {
			assert.EqualError(t, err, c.message, c.name)
		}
		golden = append(golden, fmt.Sprintf("%s\n%s\n%v\n", c.name, c.spelled, err))
	}
	if *update {
		require.NoError(t, os.WriteFile(errorsFile, []byte(strings.Join(golden, "\n")), 0o666))
	}
}

func TestEveryCutIsNamed(t *testing.T) {
	file := []byte(`{"a":[true,null,-1.5e3],"model":{"vocab":{"é\u00e9\ud83d\ude00":0},"merges":[]}}`)
	mustParse(t, file)
	for n := 1; n < len(file); n++ {
		_, err := Parse(file[:n])
		assert.ErrorContains(t, err, "cut off", "%s", file[:n])
	}
}

func TestLimits(t *testing.T) {
	const model = `"model":{"vocab":{"a":0},"merges":[]}`
	nested := func(depth int) string {
		return `{` + model + `,"x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `}`
	}
	steps := func(n int) string {
		return `{` + model + `,"normalizer":{"normalizers":[` + strings.Repeat(`{"type":"NFC"},`, n-1) + `{"type":"NFC"}]}}`
	}
	token := func(n int) string { return `{"model":{"vocab":{"` + strings.Repeat("a", n) + `":0},"merges":[]}}` }
	id := func(n int) string { return `{"model":{"vocab":{"a":` + strconv.Itoa(n) + `},"merges":[]}}` }
	for limit, file := range map[int]func(int) string{spec.MaxDepth: nested, spec.MaxSteps: steps, spec.MaxTokenBytes: token, spec.MaxID: id} {
		mustParse(t, []byte(file(limit)))
		_, err := Parse([]byte(file(limit + 1)))
		assert.ErrorContains(t, err, strconv.Itoa(limit))
	}
	_, err := Parse(make([]byte, spec.MaxFileSize+1))
	assert.ErrorIs(t, err, spec.ErrTooLarge)
}

func TestCutBinaryFilesAreNamed(t *testing.T) {
	for _, name := range []string{"unigram.model", "t5.gguf"} {
		data, err := os.ReadFile("../../../conformance/testdata/formats/" + name)
		require.NoError(t, err)
		for n := 12; n < len(data); n += 1 + n/50 {
			_, err := Parse(data[:n])
			require.ErrorContains(t, err, "cut off", "%s to %d", name, n)
		}
	}
}
