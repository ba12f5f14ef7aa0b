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
	"strings"
	"time"

	"github.com/tokgen/tokgen/internal/console"
)

const (
	maxAttempts  = 4
	maxRedirects = 10
	maxWait      = 30 * time.Second // between attempts, whatever the server asks for
)

// file is a download and what the Hub says about it.
type file struct {
	data         []byte
	commit, etag string
}

// note takes the commit and the tag from the first answer in a chain of redirects that has them.
func (f *file) note(h http.Header) {
	if f.commit == "" {
		f.commit = h.Get("X-Repo-Commit")
		f.etag = strings.Trim(strings.TrimPrefix(cmp.Or(h.Get("X-Linked-Etag"), h.Get("Etag")), "W/"), `"`)
	}
}

// describe asks for the commit and the tag that ref stands for now.
func (c *Client) describe(ctx context.Context, ref Ref) (file, error) {
	return c.attempt(ctx, http.MethodHead, ref, c.CheckTimeout)
}

func (c *Client) download(ctx context.Context, ref Ref) (file, error) {
	for n := 1; ; n++ {
		f, err := c.attempt(ctx, http.MethodGet, ref, c.StallTimeout)
		fault, ok := errors.AsType[transientError](err)
		if !ok {
			return f, err
		}
		if n == maxAttempts {
			return f, fmt.Errorf("%w; gave up after %d attempts: check the network and HF_ENDPOINT, or give a local file", err, n)
		}
		wait := min(max(c.Backoff<<(n-1), fault.retryAfter), maxWait)
		fmt.Fprintf(c.Log, "%v; trying again in %v\n", err, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return f, errInterrupted
		}
	}
}

// attempt makes one request, which ends when the server is silent for the timeout.
func (c *Client) attempt(parent context.Context, method string, ref Ref, timeout time.Duration) (file, error) {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	silence := time.AfterFunc(timeout, cancel)
	defer silence.Stop()

	f, err := c.transfer(ctx, method, ref, func() { silence.Reset(timeout) })
	switch {
	case err != nil && parent.Err() != nil:
		err = errInterrupted
	case err != nil && ctx.Err() != nil:
		err = transientError{error: fmt.Errorf("timed out: the server sent nothing for %v", timeout)}
	}
	return f, err
}

// transfer calls alive whenever data arrives.
func (c *Client) transfer(ctx context.Context, method string, ref Ref, alive func()) (file, error) {
	var f file
	address := c.Endpoint + "/" + ref.Repo + "/resolve/" + url.PathEscape(ref.Revision) + "/" + fileName
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil || req.URL.Host == "" || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return f, errors.New("HF_ENDPOINT is not an http:// or https:// address")
	}
	req.Header.Set("User-Agent", "tokgen")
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
	bar := console.Bar{Out: c.Progress, Terminal: true, Total: resp.ContentLength}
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
