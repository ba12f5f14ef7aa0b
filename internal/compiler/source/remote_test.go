package source

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type files = map[string]string

var (
	oldCommit, newCommit = strings.Repeat("a", 40), strings.Repeat("b", 40)

	oldFiles = files{"vocab.txt": "old", "tokenizer_config.json": `{"v": 1}`, "generation_config.json": `{"v": 1}`}
	newFiles = files{"vocab.txt": "new", "tokenizer_config.json": `{"v": 2}`, "chat_template.jinja": "new"}
)

// A repository is hf://org/model on a local server.
type repository struct {
	cache string

	sync.Mutex
	head     string
	moves    bool // to newCommit, once vocab.txt has been sent
	plain    bool // a mirror that has none of the Hub's headers on a refusal
	mainOnly bool
	refuses  func(name string) (status int)
}

func newRepository(t *testing.T) *repository {
	dir := t.TempDir()
	r := &repository{cache: filepath.Join(dir, "models--org--model"), head: oldCommit}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HUB_CACHE", dir)
	t.Setenv("HF_HUB_OFFLINE", "0")
	t.Setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
	return r
}

func (r *repository) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r.Lock()
	defer r.Unlock()
	commit, name, _ := strings.Cut(strings.TrimPrefix(req.URL.Path, "/org/model/resolve/"), "/")
	if r.refuses != nil && r.refuses(name) != 0 {
		w.WriteHeader(r.refuses(name))
		return
	}
	if commit == "main" {
		commit = r.head
	} else if r.mainOnly {
		commit = ""
	}
	text, ok := map[string]files{oldCommit: oldFiles, newCommit: newFiles}[commit][name]
	if !ok {
		if !r.plain {
			w.Header().Set("X-Repo-Commit", commit)
			w.Header().Set("X-Error-Code", "EntryNotFound")
		}
		w.WriteHeader(http.StatusNotFound)
		return
	}
	w.Header().Set("X-Repo-Commit", commit)
	w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(text))))
	_, _ = io.WriteString(w, text)
	if r.moves && name == "vocab.txt" {
		r.head = newCommit
	}
}

func (r *repository) change(set func()) {
	r.Lock()
	defer r.Unlock()
	set()
}

func saveAll(t *testing.T, dir string, all files) {
	for name, text := range all {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	}
}

func requireFiles(t *testing.T, want files) {
	t.Helper()
	s, err := Read(t.Context(), "hf://org/model", io.Discard)
	require.NoError(t, err)
	got := files{s.Name: string(s.Data)}
	for name, data := range s.Beside {
		got[name] = string(data)
	}
	require.Equal(t, want, got)
}

func requireRefusal(t *testing.T, message string) {
	t.Helper()
	_, err := Read(t.Context(), "hf://org/model", io.Discard)
	require.ErrorContains(t, err, message)
}

func TestACachedRepositoryOutlastsTheHub(t *testing.T) {
	for _, plain := range []bool{false, true} {
		r := newRepository(t)
		r.change(func() { r.plain = plain })
		requireFiles(t, oldFiles)
		r.change(func() { r.refuses = func(string) int { return http.StatusServiceUnavailable } })
		requireFiles(t, oldFiles)
		t.Setenv("HF_HUB_OFFLINE", "1")
		requireFiles(t, oldFiles)
	}
}

func TestAllFilesAreOfOneCommit(t *testing.T) {
	r := newRepository(t)
	r.change(func() { r.moves = true })
	requireFiles(t, oldFiles)
	t.Setenv("HF_HUB_OFFLINE", "1")
	requireFiles(t, oldFiles)
	t.Setenv("HF_HUB_OFFLINE", "0")
	requireFiles(t, newFiles)
}

func TestAMirrorWithoutCommitsServesUntilItsBranchMoves(t *testing.T) {
	r := newRepository(t)
	r.change(func() { r.plain, r.mainOnly, r.moves = true, true, true })
	requireRefusal(t, "has moved on from commit "+oldCommit)
	requireFiles(t, newFiles)
}

func TestAFailedLoadLeavesTheLastWholeOne(t *testing.T) {
	r := newRepository(t)
	requireFiles(t, oldFiles)
	r.change(func() {
		r.head = newCommit
		r.refuses = func(name string) int { return map[string]int{"generation_config.json": http.StatusForbidden}[name] }
	})
	requireRefusal(t, "generation_config.json, on which")
	t.Setenv("HF_HUB_OFFLINE", "1")
	requireFiles(t, oldFiles)
}

func TestCachesThatPythonFilled(t *testing.T) {
	const tree = `{"format_version": 1, "files": {"vocab.txt": {"size": 3}, "tokenizer_config.json": {}, "generation_config.json": {}}}`
	for _, evidence := range []files{
		{"trees/" + oldCommit + ".json": tree},
		{"snapshots/" + oldCommit + "/.gitattributes": "*.bin filter=lfs"},
	} {
		r := newRepository(t)
		t.Setenv("HF_HUB_OFFLINE", "1")
		snapshot := filepath.Join(r.cache, "snapshots", oldCommit)
		saveAll(t, snapshot, oldFiles)
		saveAll(t, r.cache, files{"refs/main": oldCommit})
		requireRefusal(t, "tokenizer.json nor says that there is none")
		saveAll(t, r.cache, evidence)
		requireFiles(t, oldFiles)

		damaged := maps.Clone(oldFiles)
		damaged["generation_config.json"] = ""
		saveAll(t, snapshot, damaged)
		requireRefusal(t, "generation_config.json nor says that there is none")
	}
}

func TestOfflineAFileThatIsNotCachedIsNotAbsent(t *testing.T) {
	r := newRepository(t)
	requireFiles(t, oldFiles)
	require.NoError(t, os.Remove(filepath.Join(r.cache, "snapshots", oldCommit, "generation_config.json")))
	t.Setenv("HF_HUB_OFFLINE", "1")
	requireRefusal(t, "generation_config.json nor says that there is none")
}

func TestABrokenLinkIsNotAbsent(t *testing.T) {
	dir := t.TempDir()
	saveAll(t, dir, files{"tokenizer.json": "{}"})
	if err := os.Symlink("gone", filepath.Join(dir, "generation_config.json")); err != nil {
		t.Skip(err)
	}
	_, err := Read(t.Context(), dir, io.Discard)
	require.ErrorContains(t, err, "generation_config.json is a link to gone")
}

func TestTiktokensCacheMayBeUnderHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("TIKTOKEN_CACHE_DIR", "~/c")
	assert.Equal(t, filepath.Join(home, "c"), filepath.Dir(tiktokenCache("a")))
}
