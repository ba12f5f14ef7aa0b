package dataset

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/internal/host/corpus"
)

// What a dataset holds is tested through the verb, in internal/cli/verbs.

func TestInterruptedDatasetLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	stdin, feed := io.Pipe()
	defer feed.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(feed, `{"text": "one"}`+"\n") // and then the input stalls
		assert.NoFileExists(t, filepath.Join(dir, "out.npy"))
		interrupt()
	}()
	job := Job{
		Tokenizer: gentest.Load(t, []byte(`{"model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "one": 1}}}`)),
		Opener:    &corpus.Opener{Stdin: stdin},
		Layout:    corpus.Layout{Format: corpus.JSONL, Field: "text"},
	}
	_, err := job.Write(ctx, filepath.Join(dir, "out"), []string{corpus.Stdin})
	assert.ErrorContains(t, err, "interrupted")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}
