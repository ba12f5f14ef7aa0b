package hub

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/source/download"
)

// file is a download and what the Hub says about it.
type file struct {
	data         []byte
	commit, etag string
	size         string // in decimal, if the Hub gives it
}

// note takes the commit and the tag from the first answer in a chain of redirects that has them.
func (f *file) note(h http.Header) (found bool) {
	if f.commit == "" {
		f.commit = h.Get("X-Repo-Commit")
		f.size = cmp.Or(h.Get("X-Linked-Size"), f.size)
		f.etag = strings.Trim(strings.TrimPrefix(cmp.Or(h.Get("X-Linked-Etag"), h.Get("Etag")), "W/"), `"`)
	}
	return f.commit != ""
}

// check holds a whole download to what the Hub has said of it.
func (f *file) check() error {
	switch {
	case htmlPage.Match(f.data[:min(len(f.data), 512)]):
		return errors.New("the answer is an HTML page, not the file; a proxy or a login page may be in the way")
	case f.size != "" && f.size != strconv.Itoa(len(f.data)):
		return download.Transientf("the download has %d bytes, not the %.20q announced", len(f.data), f.size)
	case f.commit != "" && !matches(f.data, f.etag):
		return download.Transientf("the download of %d bytes does not have the hash announced, so it is cut off or damaged", len(f.data))
	}
	return nil
}

var htmlPage = regexp.MustCompile(`(?i)^\s*<(!doctype html|html|head|body)[\s>]`)

// request asks for ref, and has f note what the Hub says about it.
func (c *Client) request(ref Ref, f *file) *download.Request {
	return &download.Request{
		URL:      c.Endpoint + "/" + ref.Repo + "/resolve/" + url.PathEscape(ref.Revision) + "/" + (&url.URL{Path: ref.Path}).EscapedPath(),
		Setting:  "HF_ENDPOINT",
		Token:    c.Token,
		MaxSize:  c.MaxSize,
		Timeout:  c.StallTimeout,
		Progress: c.Progress,
		Label:    ref.Repo,
		Note:     f.note,
		Explain:  func(resp *http.Response) error { return c.explain(ref, resp) },
	}
}

// describe asks, once, for the commit and the tag that ref stands for now.
func (c *Client) describe(ctx context.Context, ref Ref) (file, error) {
	var f file
	r := c.request(ref, &f)
	r.Head = true
	r.Timeout = c.CheckTimeout
	_, err := r.Attempt(ctx)
	return f, err
}

// download fetches a part of a file, or all of it if part is nil.
func (c *Client) download(ctx context.Context, ref Ref, part *download.Range) (file, error) {
	retrier := download.Retrier{
		Backoff:    c.Backoff,
		Log:        c.Log,
		Advice:     "check the network and HF_ENDPOINT, or give a local file",
		RateAdvice: "try again later; requests with an HF_TOKEN get a higher limit",
	}
	var f file
	err := retrier.Do(ctx, func() (err error) {
		f = file{}
		r := c.request(ref, &f)
		r.Part = part
		f.data, err = r.Attempt(ctx)
		if err != nil || part != nil {
			return err
		}
		if f.commit == "" { // some mirrors name the commit only in answer to HEAD
			about, _ := c.describe(ctx, ref) // without it, the file just is not cached
			f.commit, f.etag = about.commit, about.etag
			f.size = cmp.Or(about.size, f.size)
		}
		return f.check()
	})
	return f, err
}
