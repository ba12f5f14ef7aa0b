package download

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyFaultsThatMayPassAreTriedAgain(t *testing.T) {
	for status, want := range map[int]struct {
		requests int
		message  string
	}{
		404: {1, "the server answered HTTP 404 Not Found"},
		408: {maxAttempts, "gave up after 4 attempts: look outside"},
		429: {maxAttempts, "gave up after 4 attempts: try again later"},
		502: {maxAttempts, "gave up after 4 attempts: look outside"},
	} {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.WriteHeader(status)
		}))
		r := Request{URL: strings.Replace(server.URL, "//", "//me:secret@", 1), Timeout: time.Minute}
		err := Retrier{Log: io.Discard, Advice: "look outside"}.Do(t.Context(), func() error {
			_, err := r.Attempt(t.Context())
			return err
		})
		server.Close()
		if assert.ErrorContains(t, err, want.message) {
			assert.NotContains(t, err.Error(), "secret")
		}
		assert.EqualValues(t, want.requests, requests.Load(), status)
	}
}

func TestARedirectMayNotLeaveHTTPS(t *testing.T) {
	secure := &http.Request{URL: &url.URL{Scheme: "https"}}
	plain := &http.Request{URL: &url.URL{Scheme: "http"}}
	assert.ErrorIs(t, checkRedirect(plain, []*http.Request{secure}), errRedirect)
}
