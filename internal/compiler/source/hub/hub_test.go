package hub

import (
	"bytes"
	"context"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/source/download"
)

var (
	commitA, commitB = strings.Repeat("a", 40), strings.Repeat("b", 40)
	mainBranch       = Ref{Repo: "org/model", Revision: "main", Path: "tokenizer.json"}
)

// fakeHub is a local server whose answers a test can swap, and a client for it.
type fakeHub struct {
	*Client
	server *httptest.Server
	log    bytes.Buffer

	mu       sync.Mutex
	script   []http.HandlerFunc // one for each request; the last repeats
	requests []string
}

func newHub(t *testing.T, script ...http.HandlerFunc) *fakeHub {
	h := &fakeHub{script: script}
	h.server = httptest.NewServer(h)
	t.Cleanup(h.server.Close)
	h.Client = &Client{
		Endpoint: h.server.URL, CacheDir: t.TempDir(), MaxSize: 1 << 20, Log: &h.log,
		CheckTimeout: time.Minute, StallTimeout: time.Minute, Backoff: time.Millisecond,
	}
	return h
}

func (h *fakeHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	h.requests = append(h.requests, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+r.Header.Get("Authorization")))
	answer := h.script[0]
	if len(h.script) > 1 {
		h.script = h.script[1:]
	}
	h.mu.Unlock()
	answer(w, r)
}

// then sets the next answers and returns the requests so far.
func (h *fakeHub) then(script ...http.HandlerFunc) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	requests := h.requests
	h.script, h.requests = script, nil
	return requests
}

func (h *fakeHub) requireFetch(t *testing.T, ref Ref, want string) {
	t.Helper()
	data, err := h.Fetch(t.Context(), ref)
	require.NoError(t, err)
	require.Equal(t, want, string(data))
}

func (h *fakeHub) requireFault(t *testing.T, message string) {
	t.Helper()
	_, err := h.Fetch(t.Context(), mainBranch)
	require.ErrorContains(t, err, message)
	require.Empty(t, h.cached(t))
}

func (h *fakeHub) cached(t *testing.T) (files []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(h.CacheDir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func serve(commit, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Repo-Commit", commit)
		w.Header().Set("Etag", `W/"tag-`+body+`"`)
		_, _ = w.Write([]byte(body))
	}
}

func refuse(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Error-Code", code)
		w.WriteHeader(status)
	}
}

func redirect(to, commit string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Repo-Commit", commit)
		w.Header().Set("X-Linked-Etag", `"linked"`)
		http.Redirect(w, r, to, http.StatusFound)
	}
}

func cutOff(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("X-Repo-Commit", commitA)
	w.Header().Set("Content-Length", "100")
	_, _ = w.Write([]byte("half"))
	w.(http.Flusher).Flush()
}

func stall(w http.ResponseWriter, r *http.Request) {
	cutOff(w, r)
	<-r.Context().Done()
}

func TestParseRef(t *testing.T) {
	for source, want := range map[string][]Ref{
		"org/model":                        {{"org/model", "main", ""}},
		"models/org/model":                 {{"org/model", "main", ""}},
		"gpt2/":                            {{"gpt2", "main", ""}},
		"o/m-1.5_B@refs/pr/1":              {{"o/m-1.5_B", "refs/pr/1", ""}},
		"o/m@refs%2Fpr%2F1":                {{"o/m", "refs/pr/1", ""}},
		"o/m@refs/pr/1/a/b.gguf":           {{"o/m", "refs/pr/1", "a/b.gguf"}},
		"o/m/sub":                          {{"o/m", "main", "sub"}},
		"o/m@main/sub/tokenizer.json":      {{"o/m", "main", "sub/tokenizer.json"}},
		"o/m@feature%2Fx/sub":              {{"o/m", "feature/x", "sub"}},
		"o/m@feature/x":                    {{"o/m", "feature/x", ""}, {"o/m", "feature", "x"}},
		"o/m@v1/tokenizer.json":            {{"o/m", "v1", "tokenizer.json"}, {"o/m", "v1/tokenizer.json", ""}},
		"o/m@" + commitA + "/tokenizer_2/": {{"o/m", commitA, "tokenizer_2"}},
	} {
		got, err := ParseRef(Scheme + source)
		assert.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
	for _, rest := range []string{"", "o/m@", "o/m/../x", "../m", "o/m@../x", "o/m@a/../x", "o/m@%2E%2E", "o/m@/x", `o\m`, "o/m?x", "o--m", "datasets/o/m"} {
		_, err := ParseRef(Scheme + rest)
		assert.Error(t, err, rest)
	}
}

func TestCacheFollowsTheBranch(t *testing.T) {
	const path = " /org/model/resolve/main/tokenizer.json"
	h := newHub(t, serve(commitA, "one"))
	h.requireFetch(t, mainBranch, "one")
	assert.Equal(t, []string{
		"models--org--model/blobs/tag-one",
		"models--org--model/refs/main",
		"models--org--model/snapshots/" + commitA + "/tokenizer.json",
	}, h.cached(t))
	h.requireFetch(t, mainBranch, "one")
	assert.Equal(t, []string{"GET" + path, "HEAD" + path}, h.then(serve(commitB, "two")))

	h.requireFetch(t, mainBranch, "two")
	h.then(refuse(http.StatusBadGateway, ""))
	h.requireFetch(t, Ref{"org/model", commitA, "tokenizer.json"}, "one")
	h.Offline = true
	h.requireFetch(t, mainBranch, "two")
	assert.Empty(t, h.then(refuse(http.StatusNotFound, "EntryNotFound")))

	h.Offline = false
	_, err := h.Fetch(t.Context(), mainBranch)
	assert.ErrorIs(t, err, ErrNoFile)
	h.server.Close()
	h.requireFetch(t, mainBranch, "two")
	assert.Contains(t, h.log.String(), "using the cached copy")
}

func TestMirrorThatNamesTheCommitOnlyForHEAD(t *testing.T) {
	h := newHub(t, serve("", "one"), serve(commitA, "one"))
	h.requireFetch(t, mainBranch, "one")
	h.Offline = true
	h.requireFetch(t, Ref{"org/model", commitA, "tokenizer.json"}, "one")
}

func TestServerCannotChoosePaths(t *testing.T) {
	h := newHub(t, serve("../../x", "one"), serve(commitA, "/../../two"))
	h.requireFetch(t, mainBranch, "one")
	assert.Empty(t, h.cached(t))
	h.requireFetch(t, Ref{"org/model", "refs/pr/1", "tokenizer.json"}, "/../../two")
	assert.Regexp(t, `^models--org--model/blobs/[0-9a-f]{64}$`, h.cached(t)[0])
	assert.Equal(t, "GET /org/model/resolve/refs%2Fpr%2F1/tokenizer.json", h.then()[1])
}

func TestUnwritableCacheIsOnlyNoted(t *testing.T) {
	h := newHub(t, serve(commitA, "one"))
	require.NoError(t, os.WriteFile(filepath.Join(h.CacheDir, "models--org--model"), nil, 0o666))
	h.requireFetch(t, mainBranch, "one")
	assert.Contains(t, h.log.String(), "not cached")
}

func TestTokenStaysWithTheEndpoint(t *testing.T) {
	storage := newHub(t, serve("", "one"))
	h := newHub(t, redirect("/renamed", ""), redirect(storage.Endpoint+"/blob", commitA))
	h.Token = "secret"
	h.requireFetch(t, mainBranch, "one")
	assert.Equal(t, []string{"GET /org/model/resolve/main/tokenizer.json Bearer secret", "GET /renamed Bearer secret"}, h.then())
	assert.Equal(t, []string{"GET /blob"}, storage.then())
	assert.Contains(t, h.cached(t), "models--org--model/blobs/linked")
}

func TestFaults(t *testing.T) {
	large := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 1<<20+1)) }
	for _, c := range []struct {
		answer         http.HandlerFunc
		token, message string
		requests       int
	}{
		{refuse(401, "GatedRepo"), "", "gated: accept its terms", 1},
		{refuse(403, "GatedRepo"), "x", "gated and the token has no access", 1},
		{refuse(401, "RepoNotFound"), "", "model not found", 1},
		{refuse(404, "RevisionNotFound"), "", `no branch, tag or commit "main"`, 1},
		{refuse(404, "EntryNotFound"), "", "has no tokenizer.json", 1},
		{refuse(404, ""), "", "not found (HTTP 404", 1},
		{refuse(401, ""), "x", "token was not accepted", 1},
		{refuse(403, ""), "", "access denied", 1},
		{refuse(400, ""), "", "HTTP 400", 1},
		{refuse(503, ""), "", "HTTP 503 Service Unavailable; gave up after 4 attempts", 4},
		{cutOff, "", "broke off after 4 bytes", 4},
		{large, "", "larger than the limit of 1 MiB", 1},
		{redirect("/again", ""), "", "more than 10 in a row", 11},
	} {
		h := newHub(t, c.answer)
		h.Token = c.token
		h.requireFault(t, c.message)
		assert.Len(t, h.then(), c.requests, c.message)
	}

	h := newHub(t, stall)
	h.StallTimeout = 20 * time.Millisecond
	h.requireFault(t, "timed out")
	h.server.Close()
	h.StallTimeout = time.Minute
	h.requireFault(t, "cannot reach")
	h.Endpoint = "no-scheme"
	h.requireFault(t, "HF_ENDPOINT is not")
	h.Offline = true
	h.requireFault(t, "offline mode")
}

func TestRetriesRecover(t *testing.T) {
	h := newHub(t, refuse(429, ""), cutOff, refuse(500, ""), serve(commitA, "one"))
	var terminal bytes.Buffer
	h.Progress = &terminal
	h.requireFetch(t, mainBranch, "one")
	assert.Contains(t, terminal.String(), "\r[====================] 0.0 MB of org/model\r ")
}

func TestInterruptionLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	h := newHub(t, func(w http.ResponseWriter, r *http.Request) {
		cutOff(w, r)
		cancel()
		<-r.Context().Done()
	})
	_, err := h.Fetch(ctx, mainBranch)
	assert.ErrorIs(t, err, download.ErrInterrupted)
	assert.Empty(t, h.cached(t))
}

func TestFromEnv(t *testing.T) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "HF_") || strings.HasPrefix(name, "HUGGING") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "token"), []byte("saved\n"), 0o600))
	t.Setenv("SCRATCH", home)
	t.Setenv("HF_HOME", "$SCRATCH")
	t.Setenv("TRANSFORMERS_OFFLINE", "")
	want := &Client{
		Endpoint: "https://huggingface.co", Token: "saved", TokenFrom: "the file " + filepath.Join(home, "token"), CacheDir: filepath.Join(home, "hub"), MaxSize: 1,
		CheckTimeout: 10 * time.Second, StallTimeout: 10 * time.Second, Backoff: time.Second / 2,
	}
	assert.Equal(t, want, FromEnv(1, nil))

	t.Setenv("HF_TOKEN", "set")
	t.Setenv("HF_ENDPOINT", "https://mirror.example/")
	t.Setenv("HF_HUB_CACHE", "elsewhere")
	t.Setenv("HF_HUB_OFFLINE", "true")
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "60")
	want.TokenFrom = "HF_TOKEN"
	want.Token = "set"
	want.Endpoint = "https://mirror.example"
	want.CacheDir = "elsewhere"
	want.Offline = true
	want.StallTimeout = time.Minute
	assert.Equal(t, want, FromEnv(1, nil))
}
