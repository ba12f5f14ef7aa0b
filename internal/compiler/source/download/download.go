// Package download fetches a file over HTTP into memory, and tries again after a fault that may
// pass. Its errors hold no address, which may have a password or a signature in it.
package download

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/tokgen/tokgen/internal/host/terminal"
)

const (
	maxRedirects = 10
	chunkSize    = 64 << 10
)

var errRedirect = errors.New("refused a redirect")

// A Range is a part of a file.
type Range struct{ Start, Size int64 }

// A Request asks for a file, for a part of it, or for its headers alone.
type Request struct {
	URL     string
	Setting string // the variable that URL comes from, for messages
	Token   string // goes to URL's own scheme, host and port only
	Head    bool
	Part    *Range        // nil for the whole file
	MaxSize int64         // of a whole file
	Timeout time.Duration // for any silence of the server's

	Progress io.Writer // a terminal for the progress bar, or nil
	Label    string    // on the bar

	// Note, if set, sees the headers of each answer in a chain of redirects. A Head request
	// follows no more of them once it has seen enough.
	Note func(http.Header) (enough bool)
	// Explain, if set, returns the error for a refusal that the caller knows better, or else nil.
	Explain func(*http.Response) error
}

// Attempt makes the request once.
func (r *Request) Attempt(parent context.Context) ([]byte, error) {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	silence := time.AfterFunc(r.Timeout, cancel)
	defer silence.Stop()

	data, err := r.transfer(ctx, func() { silence.Reset(r.Timeout) })
	switch {
	case err != nil && parent.Err() != nil:
		err = interrupted(parent)
	case err != nil && ctx.Err() != nil:
		err = Transientf("timed out: the server sent nothing for %v", r.Timeout)
	}
	return data, err
}

// transfer calls alive whenever data arrives.
func (r *Request) transfer(ctx context.Context, alive func()) ([]byte, error) {
	req, err := r.build(ctx)
	if err != nil {
		return nil, err
	}
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		enough := r.note(next.Response.Header)
		if r.Head && enough {
			return http.ErrUseLastResponse
		}
		return checkRedirect(next, via)
	}}
	resp, err := client.Do(req)
	if err != nil {
		return nil, unreachable(req.URL.Host, err)
	}
	defer resp.Body.Close()
	r.note(resp.Header)
	switch status := resp.StatusCode; {
	case r.Head && status < http.StatusBadRequest:
		return nil, nil
	case r.Part != nil && (status/100 == 2 || status == http.StatusRequestedRangeNotSatisfiable):
		return r.readPart(resp, alive)
	case status == http.StatusOK:
		return r.readWhole(resp, alive)
	}
	if r.Explain != nil {
		if err := r.Explain(resp); err != nil {
			return nil, err
		}
	}
	return nil, refusal(resp)
}

func (r *Request) note(h http.Header) (enough bool) { return r.Note != nil && r.Note(h) }

func (r *Request) build(ctx context.Context) (*http.Request, error) {
	method := http.MethodGet
	if r.Head {
		method = http.MethodHead
	}
	req, err := http.NewRequestWithContext(ctx, method, r.URL, nil)
	if err != nil || req.URL.Host == "" || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return nil, fmt.Errorf("%s is not an http:// or https:// address", r.Setting)
	}
	req.Header.Set("User-Agent", "tokgen")
	if r.Part != nil {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", r.Part.Start, r.Part.Start+r.Part.Size-1))
	}
	if r.Token != "" {
		req.Header.Set("Authorization", "Bearer "+r.Token)
	}
	return req, nil
}

// checkRedirect keeps the token for the first server alone. net/http would also send it to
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

func (r *Request) readWhole(resp *http.Response, alive func()) ([]byte, error) {
	tooLarge := fmt.Errorf("the file is larger than the limit of %d MiB", r.MaxSize>>20)
	if resp.ContentLength > r.MaxSize {
		return nil, tooLarge
	}
	bar := terminal.Bar{Out: r.Progress, Terminal: true, Total: resp.ContentLength}
	defer bar.Erase()
	var data bytes.Buffer
	data.Grow(int(max(resp.ContentLength, 0)))
	chunk := make([]byte, chunkSize)
	for {
		n, err := resp.Body.Read(chunk)
		data.Write(chunk[:n])
		alive()
		bar.Update(int64(data.Len()), func() string { return fmt.Sprintf("%.1f MB of %.36s", float64(data.Len())/1e6, r.Label) })
		switch {
		case int64(data.Len()) > r.MaxSize:
			return nil, tooLarge
		case errors.Is(err, io.EOF):
			return data.Bytes(), nil
		case err != nil:
			return nil, Transientf("the download broke off after %d bytes: %w", data.Len(), err)
		}
	}
}

// readPart also copes with a server that ignores the range.
func (r *Request) readPart(resp *http.Response, alive func()) ([]byte, error) {
	var skip int64
	switch resp.StatusCode {
	case http.StatusRequestedRangeNotSatisfiable:
		return nil, nil
	case http.StatusOK:
		skip = r.Part.Start
	}
	var data []byte
	body := io.LimitReader(resp.Body, skip+r.Part.Size)
	chunk := make([]byte, chunkSize)
	for {
		n, err := body.Read(chunk)
		alive()
		skipped := min(skip, int64(n))
		skip -= skipped
		data = append(data, chunk[skipped:n]...)
		switch {
		case errors.Is(err, io.EOF):
			return data, nil
		case err != nil:
			return nil, Transientf("the download broke off: %w", err)
		}
	}
}
