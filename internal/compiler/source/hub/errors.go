package hub

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/tokgen/tokgen/internal/compiler/source/download"
)

// The faults that a caller may want to pass over.
var (
	ErrNoFile     = errors.New("the model has no")
	ErrNoRevision = errors.New("revision not found")
	ErrNotFound   = errors.New("not found") // and the server does not say what
	ErrOffline    = errors.New("offline mode is on")
)

// IsAbsent reports whether err says that there is no such file, and not only that it cannot be had.
func IsAbsent(err error) bool { return errors.Is(err, ErrNoFile) || errors.Is(err, ErrNotFound) }

func noFile(ref Ref) error { return fmt.Errorf("%w %s at %q", ErrNoFile, ref.Path, ref.Revision) }

func (c *Client) notCached(ref Ref) error {
	return fmt.Errorf("%w and the cache (%s) neither holds a sound copy of %s nor says that there is none; unset HF_HUB_OFFLINE for one run, or give a local file or folder",
		ErrOffline, c.CacheDir, ref.Path)
}

// explain says what one of the Hub's own refusals means and what to do next. It returns nil for any other.
func (c *Client) explain(ref Ref, resp *http.Response) error {
	page := ref.Repo
	if endpoint, err := url.Parse(c.Endpoint); err == nil {
		page = endpoint.JoinPath(ref.Repo).Redacted()
	}
	status, code := resp.StatusCode, resp.Header.Get("X-Error-Code")
	answer := download.Status(resp)
	token := "no token was sent; a gated or private model needs HF_TOKEN"
	if c.Token != "" {
		token = "the token came from " + c.TokenFrom
	}
	switch {
	case code == "GatedRepo" && c.Token == "":
		return fmt.Errorf("the model is gated: accept its terms at %s, then set HF_TOKEN to an access token (%s)", page, answer)
	case code == "GatedRepo":
		return fmt.Errorf("the model is gated and the token has no access (%s): accept its terms at %s with the token's account; %s", answer, page, token)
	case code == "RevisionNotFound":
		return fmt.Errorf("%w: %s has no branch, tag or commit %q", ErrNoRevision, page, ref.Revision)
	case code == "EntryNotFound":
		return noFile(ref)
	case code == "RepoNotFound":
		return fmt.Errorf("model not found (%s): check the name %s; %s", answer, page, token)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w (%s): check the model's name, the revision, and that %s has a %s", ErrNotFound, answer, page, ref.Path)
	case status == http.StatusUnauthorized && c.Token != "":
		return fmt.Errorf("the token was not accepted (%s): %s; renew it, or remove it for a public model", answer, token)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("access denied (%s): check the name %s; %s", answer, page, token)
	}
	return nil
}
