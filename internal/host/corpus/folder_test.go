package corpus_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/host/corpus"
)

func save(t *testing.T, name, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

func TestExpand(t *testing.T) {
	t.Chdir(t.TempDir())
	for name := range strings.FieldsSeq("d/z.txt d/a.txt d/a.png d/m/b.txt d/m/n/c.gz d/.git/x.txt d/m/.y.txt e/.cache/x.txt one.md") {
		save(t, name, "")
	}
	for include, want := range map[string]string{
		"":            "d/a.png d/a.txt d/m/b.txt d/m/n/c.gz d/z.txt",
		"*.txt":       "d/a.txt d/m/b.txt d/z.txt",
		"*.gz a.*":    "d/a.png d/a.txt d/m/n/c.gz",
		"./*.txt":     "d/a.txt d/z.txt",
		"m/*":         "d/m/b.txt",
		"m/**":        "d/m/b.txt d/m/n/c.gz",
		"**/*.txt":    "d/a.txt d/m/b.txt d/z.txt",
		"m/**/[bc].*": "d/m/b.txt d/m/n/c.gz",
	} {
		files, err := corpus.Expand([]string{"one.md", "d", "e", corpus.Stdin}, strings.Fields(include)...)
		require.NoError(t, err)
		assert.Equal(t, "one.md "+want+" -", filepath.ToSlash(strings.Join(files, " ")), include)
	}
	_, err := corpus.Expand([]string{"one.md", "d"}, "*.jsonl")
	require.EqualError(t, err, `no file under d matches -include ["*.jsonl"]`)
	_, err = corpus.Expand([]string{"d"}, "[a")
	require.ErrorContains(t, err, `-include "[a": syntax error`)
	_, err = corpus.Expand([]string{"e"})
	require.ErrorContains(t, err, "there is no file under e")
	_, err = corpus.Expand([]string{"missing"})
	require.ErrorIs(t, err, os.ErrNotExist)
}
