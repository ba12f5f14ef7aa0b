package hub

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// gitName is what "git hash-object" prints for "hello".
const gitName = "b6fc4c620b67d95f953a5c1c1230aaab5db5a1b0"

// answer sends a body without its length, and headers given as names and values in turn.
func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		w.(http.Flusher).Flush()
		_, _ = io.WriteString(w, body)
	}
}

func tagged(commit, etag, body string) http.HandlerFunc {
	return answer(200, body, "X-Repo-Commit", commit, "Etag", etag)
}

func TestBadDownloadsAreNotKept(t *testing.T) {
	newHub(t, tagged(commitA, gitName, "hel")).requireFault(t, "does not have the hash")
	newHub(t, tagged(commitA, fmt.Sprintf("%x", sha256.Sum256([]byte("hello"))), "hel")).requireFault(t, "does not have the hash")
	newHub(t, answer(200, "hel", "X-Repo-Commit", commitA, "X-Linked-Size", "5")).requireFault(t, "has 3 bytes")
	newHub(t, tagged(commitA, "x", "<!DOCTYPE html>\nSign in")).requireFault(t, "HTML page")
	newHub(t, tagged(commitA, gitName, "hel"), tagged(commitA, gitName, "hello")).requireFetch(t, mainBranch, "hello")
}

func TestABadBlobIsFetchedAgainAndAGoodOneIsNot(t *testing.T) {
	long := strings.Repeat("c", 64)
	h := newHub(t, tagged(commitA, gitName, "hello"))
	h.requireFetch(t, mainBranch, "hello")
	blob := filepath.Join(h.CacheDir, "models--org--model", "blobs", gitName)
	require.NoError(t, os.WriteFile(blob, []byte("hel"), 0o666))
	h.requireFetch(t, mainBranch, "hello")
	assert.Len(t, h.then(tagged(long, gitName, "")), 2)

	h.requireFetch(t, mainBranch, "hello")
	h.requireFetch(t, Ref{"org/model", long, "tokenizer.json"}, "hello")
	assert.Equal(t, []string{"HEAD /org/model/resolve/main/tokenizer.json"}, h.then())
}

func TestFilesInFoldersAndMissingOnesAreCached(t *testing.T) {
	h := newHub(t, tagged(commitA, gitName, "hello"), answer(404, "", "X-Error-Code", "EntryNotFound", "X-Repo-Commit", commitA))
	for _, revision := range []string{"main", commitA} {
		s := h.Snapshot(Ref{"o/m", revision, ""})
		data, err := s.Get(t.Context(), "a b/c.json")
		require.NoError(t, err)
		assert.Equal(t, "hello", string(data))
		_, err = s.Get(t.Context(), "d.json")
		assert.ErrorIs(t, err, ErrNoFile)
	}
	assert.Equal(t, []string{"GET /o/m/resolve/main/a%20b/c.json", "GET /o/m/resolve/main/d.json"}, h.then())
}

func TestRefusalsGiveTheServersReason(t *testing.T) {
	h := newHub(t, answer(401, "", "X-Error-Message", "Token expired"))
	h.Token, h.TokenFrom = "x", "the file /home/token"
	h.requireFault(t, "Token expired): the token came from the file /home/token")

	h = newHub(t, answer(429, "", "RateLimit", `"resolvers";r=0;t=1`), serve(commitA, "one"))
	h.requireFetch(t, mainBranch, "one")
	assert.Contains(t, h.log.String(), "asks for a wait of 1s; trying again in 1s")
	newHub(t, answer(429, "", "Retry-After", "3600")).requireFault(t, "a wait of 1h0m0s; gave up after 1 attempts: try again later")
}

func TestStreamFetchesOnlyWhatIsRead(t *testing.T) {
	whole := bytes.Repeat([]byte("0123456789"), 1<<19)
	honours := func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(whole))
	}
	for _, server := range []http.HandlerFunc{honours, answer(200, string(whole))} {
		h := newHub(t, server)
		stream, err := h.Stream(t.Context(), mainBranch)
		require.NoError(t, err)
		start := make([]byte, 3<<19)
		_, err = io.ReadFull(stream, start)
		require.NoError(t, err)
		assert.Len(t, h.then(server), 2)
		rest, err := io.ReadAll(stream)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(whole, slices.Concat(start, rest)))
	}
}
