package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tokgen/tokgen/internal/host/terminal"
)

// Backoff is the usual wait before a second attempt.
const Backoff = time.Second / 2

const (
	maxAttempts = 4
	maxWait     = 6 * time.Minute // above the Hub's window for rate limits; between attempts, whatever the server asks for
)

// ErrInterrupted is the end of a download's context. The context's own error comes with it.
var ErrInterrupted = errors.New("the download was interrupted")

func interrupted(ctx context.Context) error { return fmt.Errorf("%w: %w", ErrInterrupted, ctx.Err()) }

// transientError is a fault that another attempt may not meet.
type transientError struct {
	error
	retryAfter  time.Duration
	rateLimited bool
}

// Transientf returns an error after which a Retrier tries again.
func Transientf(format string, args ...any) error {
	return transientError{error: fmt.Errorf(format, args...)}
}

// IsTransient reports whether err is a fault of the network or the server, and so no answer.
func IsTransient(err error) bool { return errors.As(err, new(transientError)) }

// A Retrier repeats an attempt whose fault may pass.
type Retrier struct {
	Backoff time.Duration // before the second attempt; it doubles from there
	Log     io.Writer

	// What the user can do when no attempt is left: in general, and about a rate limit.
	Advice, RateAdvice string
}

// Do returns the error of the last attempt.
func (r Retrier) Do(ctx context.Context, attempt func() error) error {
	for n := 1; ; n++ {
		err := attempt()
		fault, ok := errors.AsType[transientError](err)
		if !ok {
			return err
		}
		if n == maxAttempts || fault.retryAfter > maxWait {
			advice := r.Advice
			if fault.rateLimited {
				advice = cmp.Or(r.RateAdvice, "try again later")
			}
			return fmt.Errorf("%w; gave up after %d attempts: %s", err, n, advice)
		}
		wait := max(r.Backoff<<(n-1), fault.retryAfter)
		fmt.Fprintf(r.Log, "%v; trying again in %v\n", err, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return interrupted(ctx)
		}
	}
}

// Status spells an answer's status, with the server's reason if it gives one.
func Status(resp *http.Response) string {
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)))
	if reason := resp.Header.Get("X-Error-Message"); reason != "" {
		status += fmt.Sprintf(": %.400s", terminal.Printable(reason, ""))
	}
	return status
}

// refusal is the error for an answer that is not the file.
func refusal(resp *http.Response) error {
	wait := toldToWait(resp.Header)
	if resp.StatusCode == http.StatusTooManyRequests {
		err := fmt.Errorf("the server limits the rate of requests (%s) and asks for a wait of %v", Status(resp), wait)
		return transientError{error: err, retryAfter: wait, rateLimited: true}
	}
	err := fmt.Errorf("the server answered %s", Status(resp))
	if resp.StatusCode == http.StatusRequestTimeout || resp.StatusCode >= http.StatusInternalServerError {
		return transientError{error: err, retryAfter: min(wait, time.Minute)}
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
