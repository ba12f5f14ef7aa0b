// Package hub fetches a model's tokenizer.json from the Hugging Face Hub. It obeys the
// environment variables of the Hub's own client and shares its cache.
package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
)

// Scheme starts a source that names a model on the Hub.
const Scheme = "hf://"

const fileName = "tokenizer.json"

// Ref is a model's repository at a branch, tag or commit.
type Ref struct{ Repo, Revision string }

// Both parts of a Ref become paths in the cache, so neither may climb out of it.
var (
	refSyntax  = regexp.MustCompile(`^(\w[\w.-]{0,95}(?:/\w[\w.-]{0,95})?)(?:@(\w[\w.+-]*(?:/\w[\w.+-]*)*))?$`)
	commitHash = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// ParseRef reads hf://org/model[@revision].
func ParseRef(source string) (Ref, error) {
	m := refSyntax.FindStringSubmatch(strings.TrimSuffix(strings.TrimPrefix(source, Scheme), "/"))
	if m == nil || strings.Contains(source, "..") || strings.Contains(m[1], "--") {
		return Ref{}, errors.New("want hf://org/model or hf://org/model@revision")
	}
	if m[2] == "" {
		m[2] = "main"
	}
	return Ref{Repo: m[1], Revision: m[2]}, nil
}

// Client fetches files. FromEnv makes one.
type Client struct {
	Endpoint string
	Token    string
	CacheDir string // empty for no cache
	Offline  bool
	MaxSize  int64

	CheckTimeout time.Duration // for the answer to whether a cached file is current
	StallTimeout time.Duration // for any silence during a download
	Backoff      time.Duration // before the second attempt; it doubles from there

	Log      io.Writer // for retries and fallbacks
	Progress io.Writer // a terminal for the progress bar, or nil
}

// Fetch returns the tokenizer.json of ref. Nothing reaches the disk until it is complete.
func (c *Client) Fetch(ctx context.Context, ref Ref) ([]byte, error) {
	store := newCache(c.CacheDir, ref.Repo)
	commit := store.commit(ref.Revision)
	cached, ok := store.read(commit, c.MaxSize)
	switch {
	case ok && (c.Offline || commit == ref.Revision):
		return cached, nil
	case c.Offline:
		return nil, fmt.Errorf("offline mode is on and the cache (%s) does not hold this file; unset HF_HUB_OFFLINE for one run, or give a local file", c.CacheDir)
	case ok:
		current, err := c.describe(ctx, ref)
		if ctx.Err() != nil || errors.Is(err, errNoFile) || errors.Is(err, errNoRevision) {
			return nil, err
		}
		if err != nil {
			fmt.Fprintf(c.Log, "using the cached copy of %s (commit %s): %v\n", ref.Repo, commit, err)
			return cached, nil
		}
		if current.commit == commit {
			return cached, nil
		}
	}
	f, err := c.download(ctx, ref)
	if err != nil {
		return nil, err
	}
	if f.commit == "" { // some mirrors name the commit only in answer to HEAD
		about, _ := c.describe(ctx, ref) // without it, the file just is not cached
		f.commit, f.etag = about.commit, about.etag
	}
	if err := store.write(ref.Revision, f); err != nil {
		fmt.Fprintf(c.Log, "the download was not cached: %v\n", err)
	}
	return f.data, nil
}
