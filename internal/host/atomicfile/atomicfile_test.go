package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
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
	assert.ErrorIs(t, Stage(path, path, []byte("in a file's place")), os.ErrExist)
	assert.Equal(t, "next", contents(t, path))
	assertAlone(t, path)
	assertAlone(t, folder)
}

// pair names the files of an output in a new folder.
func pair(t *testing.T) []string {
	dir := t.TempDir()
	return []string{filepath.Join(dir, "ids"), filepath.Join(dir, "offsets")}
}

// listing has all that is in path's folder.
func listing(t *testing.T, path string) map[string]string {
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	files := map[string]string{}
	for _, e := range entries {
		data, _ := os.ReadFile(filepath.Join(filepath.Dir(path), e.Name())) // a folder has none
		files[e.Name()] = string(data)
	}
	return files
}

func started(t *testing.T, paths []string, text string) Set {
	s, err := Create(paths...)
	require.NoError(t, err)
	t.Cleanup(s.Discard)
	for _, f := range s {
		_, err := f.Write([]byte(text))
		require.NoError(t, err)
	}
	return s
}

// kill does to a writer what the end of its process does.
func kill(s Set) {
	for _, f := range s {
		f.temp.Close()
	}
}

func TestAStreamShowsOnlyOncePublished(t *testing.T) {
	for want, publishes := range map[string]bool{"old": false, "New": true} {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, Write(path, []byte("old")))
		s := started(t, []string{path}, "new")
		_, err := s[0].WriteAt([]byte("N"), 0)
		require.NoError(t, err)
		assert.Equal(t, "old", contents(t, path))
		if publishes {
			require.NoError(t, s.Publish())
		}
		s.Discard()
		assert.Equal(t, want, contents(t, path))
		assertAlone(t, path)
	}
}

func TestWritersAtOnceNeverMixTheirFiles(t *testing.T) {
	paths := pair(t)
	for range 30 {
		var writers sync.WaitGroup
		for i := range 4 {
			text := []byte(strconv.Itoa(i))
			writers.Go(func() {
				assert.NoError(t, Prepare(paths...))
				assert.NoError(t, Save(paths, text, text))
			})
		}
		writers.Wait()
		last := contents(t, paths[0])
		require.Equal(t, map[string]string{"ids": last, "offsets": last}, listing(t, paths[0]))
	}
}

func TestOnlyADeadWritersPartialFilesGo(t *testing.T) {
	paths := pair(t)
	require.NoError(t, os.WriteFile(paths[0]+".mine.partial", []byte("mine"), 0o600))
	live := started(t, paths, "live")
	kill(started(t, paths, "dead"))
	require.Len(t, listing(t, paths[0]), 5)
	require.NoError(t, Save(paths, nil, nil))
	require.NoError(t, live.Publish())
	assert.Equal(t, map[string]string{"ids": "live", "offsets": "live", "ids.mine.partial": "mine"}, listing(t, paths[0]))
}

func TestAKillBetweenRenamesLosesNothing(t *testing.T) {
	const steps = 4
	for _, before := range []map[string]string{{}, {"ids": "old"}, {"offsets": "old"}, {"ids": "old", "offsets": "old"}} {
		for done := range steps + 1 {
			paths := pair(t)
			for name, text := range before {
				require.NoError(t, Write(filepath.Join(filepath.Dir(paths[0]), name), []byte(text)))
			}
			s := started(t, paths, "new")
			require.Len(t, s.steps(), steps)
			require.NoError(t, os.WriteFile(paths[0]+lockEnding, nil, 0o600))
			for _, step := range s.steps()[:done] {
				require.NoError(t, step())
			}
			kill(s)
			want := before
			if done == steps {
				want = map[string]string{"ids": "new", "offsets": "new"}
			} else if done > 0 {
				assert.NoFileExists(t, paths[0])
			}
			require.NoError(t, Prepare(paths...))
			assert.Equal(t, want, listing(t, paths[0]), "after %d steps", done)
		}
	}
}

func TestAFailedRenameBringsBackTheOldFiles(t *testing.T) {
	paths := pair(t)
	require.NoError(t, Save(paths, []byte("old"), []byte("old")))
	s := started(t, paths, "new")
	steps := s.steps()
	steps[len(steps)-1] = func() error { return os.ErrPermission }
	require.ErrorIs(t, s.inTurn(steps), os.ErrPermission)
	s.Discard()
	assert.Equal(t, map[string]string{"ids": "old", "offsets": "old"}, listing(t, paths[0]))
}

func TestLinksAndModesStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no modes, and keeps links for the privileged")
	}
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("disk/deep", 0o777))
	require.NoError(t, os.Symlink("disk/deep", "here"))
	require.NoError(t, os.Symlink("../ids", "here/ids"))
	require.NoError(t, os.Symlink("../offsets", "here/offsets"))
	paths := []string{"here/ids", "here/offsets"}
	require.NoError(t, Save(paths, nil, nil))
	for _, mode := range []os.FileMode{0o600, 0o666, 0o440} {
		require.NoError(t, os.Chmod("disk/ids", mode))
		s := started(t, paths, "new")
		require.NoError(t, Stage("staged", "disk/ids", nil))
		assertMode := func(path string) {
			info, err := os.Lstat(path)
			require.NoError(t, err)
			assert.Equal(t, mode, info.Mode(), path)
		}
		assertMode(s[0].temp.Name())
		require.NoError(t, s.Publish())
		assertMode("disk/ids")
		assertMode("staged")
		require.NoError(t, os.Remove("staged"))
	}
	assert.Equal(t, map[string]string{"deep": "", "ids": "new", "offsets": "new"}, listing(t, "disk/ids"))

	require.NoError(t, Write("here/ids", []byte("cached")))
	assert.Equal(t, "new", contents(t, "disk/ids"))
	assert.ErrorContains(t, Prepare("disk/offsets", "here/offsets"), "linked to another file")
	require.NoError(t, os.Symlink("circle", "circle"))
	assert.ErrorContains(t, Prepare("circle"), "in a circle")
}

func TestPrepareMakesNoFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, Prepare(filepath.Join(path, "a", "b"), filepath.Join(path, "a", "c")))
	assert.Empty(t, listing(t, path))
	require.NoError(t, Write(path, nil))
	assert.ErrorContains(t, Prepare(filepath.Join(path, "a")), "cannot write "+path)
	assert.ErrorContains(t, Prepare(filepath.Dir(path)), "not a regular file")
}
