package hub

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tokgen/tokgen/internal/host/terminal"
)

const (
	maxAttempts  = 4
	maxRedirects = 10
	maxWait      = 6 * time.Minute // above the Hub's window for rate limits; between attempts, whatever the server asks for
)

// file is a download and what the Hub says about it.
type file struct {
	data         []byte
	commit, etag string
	size         string // in decimal, if the Hub gives it
}

// note takes the commit and the tag from the first answer in a chain of redirects that has them.
func (f *file) note(h http.Header) {
	if f.commit == "" {
		f.commit, f.size = h.Get("X-Repo-Commit"), cmp.Or(h.Get("X-Linked-Size"), f.size)
		f.etag = strings.Trim(strings.TrimPrefix(cmp.Or(h.Get("X-Linked-Etag"), h.Get("Etag")), "W/"), `"`)
	}
}

// check holds a whole download to what the Hub has said of it.
func (f *file) check() error {
	switch {
	case htmlPage.Match(f.data[:min(len(f.data), 512)]):
		return errors.New("the answer is an HTML page, not the file; a proxy or a login page may be in the way")
	case f.size != "" && f.size != strconv.Itoa(len(f.data)):
		return transientError{error: fmt.Errorf("the download has %d bytes, not the %.20q announced", len(f.data), f.size)}
	case f.commit != "" && !matches(f.data, f.etag):
		return transientError{error: fmt.Errorf("the download of %d bytes does not have the hash announced, so it is cut off or damaged", len(f.data))}
	}
	return nil
}

var htmlPage = regexp.MustCompile(`(?i)^\s*<(!doctype html|html|head|body)[\s>]`)

// describe asks for the commit and the tag that ref stands for now.
func (c *Client) describe(ctx context.Context, ref Ref) (file, error) {
	return c.attempt(ctx, http.MethodHead, ref, nil, c.CheckTimeout)
}

// download fetches a part of a file, or all of it if part is nil.
func (c *Client) download(ctx context.Context, ref Ref, part *byteRange) (file, error) {
	for n := 1; ; n++ {
		f, err := c.attempt(ctx, http.MethodGet, ref, part, c.StallTimeout)
		if err == nil && part == nil {
			if f.commit == "" { // some mirrors name the commit only in answer to HEAD
				about, _ := c.describe(ctx, ref) // without it, the file just is not cached
				f.commit, f.etag, f.size = about.commit, about.etag, cmp.Or(about.size, f.size)
			}
			err = f.check()
		}
		fault, ok := errors.AsType[transientError](err)
		if !ok {
			return f, err
		}
		if n == maxAttempts || fault.retryAfter > maxWait {
			return f, fmt.Errorf("%w; gave up after %d attempts: %s", err, n, cmp.Or(fault.advice, "check the network and HF_ENDPOINT, or give a local file"))
		}
		wait := max(c.Backoff<<(n-1), fault.retryAfter)
		fmt.Fprintf(c.Log, "%v; trying again in %v\n", err, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return f, interrupted(ctx)
		}
	}
}

func interrupted(ctx context.Context) error { return fmt.Errorf("%w: %w", errInterrupted, ctx.Err()) }

// attempt makes one request, which ends when the server is silent for the timeout.
func (c *Client) attempt(parent context.Context, method string, ref Ref, part *byteRange, timeout time.Duration) (file, error) {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	silence := time.AfterFunc(timeout, cancel)
	defer silence.Stop()

	f, err := c.transfer(ctx, method, ref, part, func() { silence.Reset(timeout) })
	switch {
	case err != nil && parent.Err() != nil:
		err = interrupted(parent)
	case err != nil && ctx.Err() != nil:
		err = transientError{error: fmt.Errorf("timed out: the server sent nothing for %v", timeout)}
	}
	return f, err
}

// transfer calls alive whenever data arrives.
func (c *Client) transfer(ctx context.Context, method string, ref Ref, part *byteRange, alive func()) (file, error) {
	var f file
	address := c.Endpoint + "/" + ref.Repo + "/resolve/" + url.PathEscape(ref.Revision) + "/" + (&url.URL{Path: ref.Path}).EscapedPath()
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil || req.URL.Host == "" || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return f, errors.New("HF_ENDPOINT is not an http:// or https:// address")
	}
	req.Header.Set("User-Agent", "tokgen")
	if part != nil {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", part.start, part.start+part.size-1))
	}
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		f.note(next.Response.Header)
		if method == http.MethodHead && f.commit != "" {
			return http.ErrUseLastResponse
		}
		return checkRedirect(next, via)
	}}
	resp, err := client.Do(req)
	if err != nil {
		return f, unreachable(req.URL.Host, err)
	}
	defer resp.Body.Close()
	f.note(resp.Header)
	if method == http.MethodHead && resp.StatusCode < http.StatusBadRequest {
		return f, nil
	}
	if part != nil && (resp.StatusCode/100 == 2 || resp.StatusCode == http.StatusRequestedRangeNotSatisfiable) {
		f.data, err = readPart(resp, *part, alive)
		return f, err
	}
	if resp.StatusCode != http.StatusOK {
		return f, c.refusal(ref, resp)
	}
	f.data, err = c.readBody(resp, ref.Repo, alive)
	return f, err
}

// checkRedirect keeps the token for the endpoint alone. net/http would also send it to
// subdomains and other ports.
func checkRedirect(next *http.Request, via []*http.Request) error {
	origin := via[0].URL
	if next.URL.Scheme != origin.Scheme || next.URL.Host != origin.Host {
		next.Header.Del("Authorization")
	}
	switch {
	case len(via) > maxRedirects:
		return fmt.Errorf("%w: more than %d in a row", errRedirect, maxRedirects)
	case origin.Scheme == "https" && next.URL.Scheme != "https":
		return fmt.Errorf("%w: it leads from https to %s", errRedirect, next.URL.Scheme)
	}
	return nil
}

// unreachable explains a request that got no answer. It drops the address, which after a
// redirect holds a signature.
func unreachable(host string, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if errors.Is(err, errRedirect) {
		return err
	}
	err = fmt.Errorf("cannot reach %s: %w", host, err)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return err
	}
	return transientError{error: err}
}

func (c *Client) readBody(resp *http.Response, label string, alive func()) ([]byte, error) {
	tooLarge := fmt.Errorf("the file is larger than the limit of %d MiB", c.MaxSize>>20)
	if resp.ContentLength > c.MaxSize {
		return nil, tooLarge
	}
	bar := terminal.Bar{Out: c.Progress, Terminal: true, Total: resp.ContentLength}
	defer bar.Erase()
	var data bytes.Buffer
	data.Grow(int(max(resp.ContentLength, 0)))
	chunk := make([]byte, 64<<10)
	for {
		n, err := resp.Body.Read(chunk)
		data.Write(chunk[:n])
		alive()
		bar.Update(int64(data.Len()), func() string { return fmt.Sprintf("%.1f MB of %.36s", float64(data.Len())/1e6, label) })
		switch {
		case int64(data.Len()) > c.MaxSize:
			return nil, tooLarge
		case errors.Is(err, io.EOF):
			return data.Bytes(), nil
		case err != nil:
			return nil, transientError{error: fmt.Errorf("the download broke off after %d bytes: %w", data.Len(), err)}
		}
	}
}

// readPart also copes with a server that ignores the range.
func readPart(resp *http.Response, part byteRange, alive func()) (data []byte, err error) {
	skip := int64(0)
	switch resp.StatusCode {
	case http.StatusRequestedRangeNotSatisfiable:
		return nil, nil
	case http.StatusOK:
		skip = part.start
	}
	chunk := make([]byte, 64<<10)
	for body := io.LimitReader(resp.Body, skip+part.size); err == nil; alive() {
		var n int
		n, err = body.Read(chunk)
		data, skip = append(data, chunk[min(skip, int64(n)):n]...), max(skip-int64(n), 0)
	}
	if !errors.Is(err, io.EOF) {
		return nil, transientError{error: fmt.Errorf("the download broke off: %w", err)}
	}
	return data, nil
}
