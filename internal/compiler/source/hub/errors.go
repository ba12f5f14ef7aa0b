package hub

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tokgen/tokgen/internal/host/terminal"
)

// The faults that a caller may want to pass over.
var (
	ErrNoFile     = errors.New("the model has no")
	ErrNoRevision = errors.New("revision not found")
	ErrNotFound   = errors.New("not found") // and the server does not say what
	ErrOffline    = errors.New("offline mode is on")
)

var (
	errInterrupted = errors.New("the download was interrupted")
	errRedirect    = errors.New("refused a redirect")
)

// transientError is a fault that another attempt may not meet.
type transientError struct {
	error
	retryAfter time.Duration
	advice     string // for when no attempt is left, if the network is not to blame
}

// refusal explains an answer other than 200 and says what to do next.
func (c *Client) refusal(ref Ref, resp *http.Response) error {
	page := ref.Repo
	if endpoint, err := url.Parse(c.Endpoint); err == nil {
		page = endpoint.JoinPath(ref.Repo).Redacted()
	}
	status, code := resp.StatusCode, resp.Header.Get("X-Error-Code")
	answer := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	if reason := resp.Header.Get("X-Error-Message"); reason != "" {
		answer += fmt.Sprintf(": %.400s", terminal.Printable(reason, ""))
	}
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
		return fmt.Errorf("%w %s at %q", ErrNoFile, ref.Path, ref.Revision)
	case code == "RepoNotFound":
		return fmt.Errorf("model not found (%s): check the name %s; %s", answer, page, token)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w (%s): check the model's name, the revision, and that %s has a %s", ErrNotFound, answer, page, ref.Path)
	case status == http.StatusUnauthorized && c.Token != "":
		return fmt.Errorf("the token was not accepted (%s): %s; renew it, or remove it for a public model", answer, token)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("access denied (%s): check the name %s; %s", answer, page, token)
	case status == http.StatusTooManyRequests:
		wait := toldToWait(resp.Header)
		return transientError{fmt.Errorf("the server limits the rate of requests (%s) and asks for a wait of %v", answer, wait), wait, "try again later; requests with an HF_TOKEN get a higher limit"}
	}
	err := fmt.Errorf("the server answered %s", answer)
	if status == http.StatusRequestTimeout || status >= http.StatusInternalServerError {
		return transientError{error: err, retryAfter: min(toldToWait(resp.Header), time.Minute)}
	}
	return err
}

var rateLimitReset = regexp.MustCompile(`;\s*t\s*=\s*(\d+)`)

// toldToWait returns zero if the server leaves the wait to the client.
func toldToWait(h http.Header) time.Duration {
	after := h.Get("Retry-After")
	if m := rateLimitReset.FindStringSubmatch(h.Get("RateLimit")); m != nil {
		after = m[1]
	} else if at, err := http.ParseTime(after); err == nil {
		return max(time.Until(at), 0).Round(time.Second)
	}
	seconds, _ := strconv.ParseUint(after, 10, 31)
	return time.Duration(seconds) * time.Second
}
