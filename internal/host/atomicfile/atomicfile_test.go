package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func contents(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func assertAlone(t *testing.T, path string) {
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, entries, 1)
	assert.Equal(t, filepath.Base(path), entries[0].Name())
}

func TestWriteReplacesOrLeavesNothing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(folder, "file")
	for _, text := range []string{"the first", "next"} {
		require.NoError(t, Write(path, []byte(text)))
		assert.Equal(t, text, contents(t, path))
	}
	assert.Error(t, Write(folder, []byte("in a folder's place")))
	assert.ErrorIs(t, Stage(path, []byte("in a file's place")), os.ErrExist)
	assert.Equal(t, "next", contents(t, path))
	assertAlone(t, path)
	assertAlone(t, folder)
}

func TestAStreamShowsOnlyOncePublished(t *testing.T) {
	for want, publishes := range map[string]bool{"old": false, "New": true} {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, Write(path, []byte("old")))
		f, err := Create(path)
		require.NoError(t, err)
		_, err = io.WriteString(f, "new")
		require.NoError(t, err)
		_, err = f.WriteAt([]byte("N"), 0)
		require.NoError(t, err)
		require.NoError(t, f.Finish())
		assert.Equal(t, "old", contents(t, path))
		if publishes {
			require.NoError(t, f.Publish())
		}
		f.Discard()
		assert.Equal(t, want, contents(t, path))
		assertAlone(t, path)
	}
}
