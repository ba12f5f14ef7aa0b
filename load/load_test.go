package load_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/chat"
)

func Example() {
	m, err := load.Open(context.Background(), "../examples/gpt2/tokenizer.json", load.WithCacheDir(""))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Tokenizer.Encode("Hello, world"), m.Chat)
	// Output: [15496 11 995] <nil>
}

func testdata(tb testing.TB, name string) ([]byte, []answers.Case) {
	data, err := answers.Testdata().Tokenizer(name)
	require.NoError(tb, err)
	cases, err := answers.Testdata().Cases(name)
	require.NoError(tb, err)
	return data, cases
}

func entries(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	return paths
}

func TestCacheCostsOnlyTime(t *testing.T) {
	data, cases := testdata(t, "gpt2")
	dir := t.TempDir()
	open := func(dir string) {
		m, err := load.Bytes(data, load.WithCacheDir(dir))
		require.NoError(t, err)
		compare(t, m.Tokenizer, cases)
	}
	open(dir)
	require.Len(t, entries(dir), 1)
	path := entries(dir)[0]
	good, err := os.ReadFile(path)
	require.NoError(t, err)
	before, _ := os.Stat(path)
	open(dir)
	after, _ := os.Stat(path)
	assert.True(t, os.SameFile(before, after), "a good entry is used")

	otherData, _ := testdata(t, "qwen")
	otherDir := t.TempDir()
	_, err = load.Bytes(otherData, load.WithCacheDir(otherDir))
	require.NoError(t, err)
	other, err := os.ReadFile(entries(otherDir)[0])
	require.NoError(t, err)
	flipped := bytes.Clone(good)
	flipped[len(good)/2] ^= 1
	for _, damaged := range [][]byte{nil, good[:len(good)/2], flipped, make([]byte, len(good)), other} {
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		open(dir)
		mended, _ := os.ReadFile(path)
		assert.True(t, bytes.Equal(good, mended))
	}
	open(filepath.Join(path, "under a file"))
}

func TestCacheKeysAndPruning(t *testing.T) {
	data, _ := testdata(t, "gpt2")
	dir, model := t.TempDir(), t.TempDir()
	t.Setenv("TOKGEN_CACHE", dir)
	for _, name := range []string{strings.Repeat("0", 64) + ".bin", "notes.bin"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		require.NoError(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().AddDate(0, -1, 0)))
	}
	require.NoError(t, os.WriteFile(filepath.Join(model, "tokenizer.json"), data, 0o600))
	render := func(template string, opts ...load.Option) string {
		require.NoError(t, os.WriteFile(filepath.Join(model, "chat_template.jinja"), []byte(template+"{{ messages[0].content }}"), 0o600))
		m, err := load.Open(t.Context(), model, opts...)
		require.NoError(t, err)
		if m.Chat == nil {
			return ""
		}
		if m.Chat.Err != nil {
			return m.Chat.Err.Error()
		}
		text, err := m.Chat.Render(&chat.Request{Messages: []chat.Message{{Role: "user"}}})
		require.NoError(t, err)
		return text
	}
	for range 2 {
		assert.Equal(t, "one", render("one"))
		assert.Equal(t, "two", render("two"))
		assert.Equal(t, "own", render("two", load.WithChatTemplate("{{ 'own' }}")))
		assert.Empty(t, render("two", load.WithoutChat()))
		assert.Contains(t, render("{% if %}"), "chat_template.jinja: line 1")
	}
	assert.Len(t, entries(dir), 6, "five entries and the notes")
	_, err := load.Open(t.Context(), model, load.WithSHA256(strings.Repeat("0", 64)))
	assert.ErrorContains(t, err, "SHA-256 mismatch")
}

func TestDroppedModelsLeaveMemoryFlat(t *testing.T) {
	data, _ := testdata(t, "gpt2")
	dir := t.TempDir()
	var words strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&words, " %c%c%c", 'a'+i%26, 'a'+i/26%26, 'a'+i/676)
	}
	held := func() int {
		runtime.GC()
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc) + cache.Held()
	}
	before := held()
	for range 200 {
		m, err := load.Bytes(data, load.WithCacheDir(dir))
		require.NoError(t, err)
		m.Tokenizer.Encode(words.String())
	}
	assert.Eventually(t, func() bool { return held() < before+4<<20 }, 10*time.Second, 10*time.Millisecond)
}

func TestGGUFComesFromTheHubInRanges(t *testing.T) {
	head, err := os.ReadFile(filepath.Join(*formatsDir, "llama.gguf"))
	require.NoError(t, err)
	cases, err := answers.ReadLines[answers.Case](filepath.Join(*formatsDir, "llama.gguf.jsonl.gz"))
	require.NoError(t, err)
	file := slices.Concat(head, make([]byte, 16<<20))
	var ranges []string
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ranges = append(ranges, r.URL.Path+" "+r.Header.Get("Range"))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file))
	}))
	for name, value := range map[string]string{
		"HF_ENDPOINT": hub.URL, "HF_HUB_CACHE": t.TempDir(), "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
	} {
		t.Setenv(name, value)
	}
	m, err := load.Open(t.Context(), "hf://org/repo/q4/m.gguf", uncached)
	hub.Close()
	require.NoError(t, err)
	compare(t, m.Tokenizer, cases)
	assert.NotNil(t, m.Chat)
	assert.Equal(t, []string{"/org/repo/resolve/main/q4/m.gguf bytes=0-1048575"}, ranges)
}

func TestAFolderFromAPlainMirrorLoadsOffline(t *testing.T) {
	cases, err := answers.ReadLines[answers.Case](filepath.Join(*formatsDir, "bert-cased.jsonl.gz"))
	require.NoError(t, err)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, err := os.ReadFile(filepath.Join(*formatsDir, "bert-cased", path.Base(r.URL.Path)))
		if err != nil {
			w.WriteHeader(http.StatusNotFound) // with none of the Hub's headers
			return
		}
		w.Header().Set("X-Repo-Commit", strings.Repeat("a", 40))
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		_, _ = w.Write(data)
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
	for _, offline := range []string{"0", "1"} {
		t.Setenv("HF_HUB_OFFLINE", offline)
		m, err := load.Open(t.Context(), "hf://org/repo", uncached)
		require.NoError(t, err)
		compare(t, m.Tokenizer, cases)
	}
}

func BenchmarkOpen(b *testing.B) {
	if *shared == "" {
		b.Skip("needs -shared")
	}
	data, err := answers.ReadFile(filepath.Join(*shared, "models/gpt-oss.json"))
	require.NoError(b, err)
	for b.Loop() {
		_, err := load.Bytes(data, uncached)
		require.NoError(b, err)
	}
}
