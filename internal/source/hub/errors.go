package hub

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

var (
	errInterrupted = errors.New("the download was interrupted")
	errRedirect    = errors.New("refused a redirect")
	errNoFile      = errors.New("the model has no " + fileName)
	errNoRevision  = errors.New("revision not found")
)

// transientError is a fault that another attempt may not meet.
type transientError struct {
	error
	retryAfter time.Duration
}

// refusal explains an answer other than 200 and says what to do next.
func (c *Client) refusal(ref Ref, resp *http.Response) error {
	page := ref.Repo
	if endpoint, err := url.Parse(c.Endpoint); err == nil {
		page = endpoint.JoinPath(ref.Repo).Redacted()
	}
	status, code := resp.StatusCode, resp.Header.Get("X-Error-Code")
	answer := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	switch {
	case code == "GatedRepo" && c.Token == "":
		return fmt.Errorf("the model is gated: accept its terms at %s, then set HF_TOKEN to an access token", page)
	case code == "GatedRepo":
		return fmt.Errorf("the model is gated and the token has no access: accept its terms at %s with the account behind HF_TOKEN", page)
	case code == "RevisionNotFound":
		return fmt.Errorf("%w: %s has no branch, tag or commit %q", errNoRevision, page, ref.Revision)
	case code == "EntryNotFound":
		return fmt.Errorf("%w at %q; write one with Python's transformers: AutoTokenizer.from_pretrained(%q).save_pretrained(FOLDER)", errNoFile, ref.Revision, ref.Repo)
	case code == "RepoNotFound":
		return fmt.Errorf("model not found: check the name %s; a private model needs HF_TOKEN", page)
	case status == http.StatusNotFound:
		return fmt.Errorf("not found (%s): check the model's name, the revision, and that %s has a %s", answer, page, fileName)
	case status == http.StatusUnauthorized && c.Token != "":
		return fmt.Errorf("the token was not accepted (%s): check HF_TOKEN, or unset it for a public model", answer)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("access denied (%s): check the name %s; a gated or private model needs HF_TOKEN with access to it", answer, page)
	}
	err := fmt.Errorf("the server answered %s", answer)
	if status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		seconds, _ := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32) // zero leaves the wait to the backoff
		return transientError{err, time.Duration(seconds) * time.Second}
	}
	return err
}
