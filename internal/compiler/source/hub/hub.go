// Package hub fetches a model's files from the Hugging Face Hub. It obeys the environment
// variables of the Hub's own client and shares its cache.
package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/tokgen/tokgen/internal/compiler/source/download"
)

// Client fetches files. FromEnv makes one.
type Client struct {
	Endpoint  string
	Token     string
	TokenFrom string // a variable or a file, for messages
	CacheDir  string // empty for no cache
	Offline   bool
	MaxSize   int64

	CheckTimeout time.Duration // for the answer to whether a cached file is current
	StallTimeout time.Duration // for any silence during a download
	Backoff      time.Duration // before the second attempt; it doubles from there

	Log      io.Writer // for retries and fallbacks
	Progress io.Writer // a terminal for the progress bar, or nil
}

// Fetch returns a file, and the commit that it is from if that is known. Nothing reaches the disk
// until it is complete and has the size and the hash that the Hub gives for it.
func (c *Client) Fetch(ctx context.Context, ref Ref) (data []byte, commit string, err error) {
	store := newCache(c.CacheDir, ref.Repo)
	commit = store.commit(ref.Revision)
	cached, ok := store.read(commit, ref.Path, c.MaxSize)
	switch {
	case ok && (c.Offline || commit == ref.Revision):
		return cached, commit, nil
	case c.Offline || commit == ref.Revision && store.has(noExist, commit, ref.Path):
		return nil, commit, c.notCached(store, commit, ref)
	case ok:
		current, err := c.describe(ctx, ref)
		if ctx.Err() != nil || errors.Is(err, ErrNoFile) || errors.Is(err, ErrNoRevision) {
			return nil, "", err
		}
		if err != nil {
			fmt.Fprintf(c.Log, "using the cached copy of %s (commit %s): %v\n", ref.Repo, commit, err)
			return cached, commit, nil
		}
		if current.commit == commit {
			return cached, commit, nil
		}
		if current.data, ok = store.readBlob(current.etag, c.MaxSize); ok { // the branch has moved, and the file has not
			return c.keep(store, ref, current)
		}
	}
	f, err := c.download(ctx, ref, nil)
	if errors.Is(err, ErrNoFile) {
		store.note(noExist, f.commit, ref.Path)
	}
	if err != nil {
		return nil, f.commit, err
	}
	return c.keep(store, ref, f)
}

func (c *Client) keep(store cache, ref Ref, f file) ([]byte, string, error) {
	if err := store.write(ref, f, c.MaxSize); err != nil {
		fmt.Fprintf(c.Log, "the download was not cached: %v\n", err)
	}
	return f.data, f.commit, nil
}

func (c *Client) notCached(store cache, commit string, ref Ref) error {
	if store.has(noExist, commit, ref.Path) || store.has(unserved, commit, ref.Path) {
		return fmt.Errorf("%w %s at %q", ErrNoFile, ref.Path, ref.Revision)
	}
	return fmt.Errorf("%w and the cache (%s) does not hold a sound copy of %s; unset HF_HUB_OFFLINE for one run, or give a local file", ErrOffline, c.CacheDir, ref.Path)
}

// NoteUnserved records that Fetch gave ErrNotFound at a commit that the caller learnt from another
// file, so that an offline run passes over the same files.
func (c *Client) NoteUnserved(ref Ref, commit string) {
	newCache(c.CacheDir, ref.Repo).note(unserved, commit, ref.Path)
}

// FetchAt is Fetch for a caller who has just learnt the revision's commit, if any, so that the
// cache can answer without a request.
func (c *Client) FetchAt(ctx context.Context, ref Ref, commit string) ([]byte, error) {
	store := newCache(c.CacheDir, ref.Repo)
	if data, ok := store.read(commit, ref.Path, c.MaxSize); ok {
		return data, nil
	}
	if store.has(noExist, commit, ref.Path) {
		return nil, c.notCached(store, commit, ref)
	}
	data, _, err := c.Fetch(ctx, ref)
	if errors.Is(err, ErrNotFound) {
		c.NoteUnserved(ref, commit)
	}
	return data, err
}

// Stream reads a file from its start, and fetches no more of it than about what is read. It
// adds nothing to the cache, but uses a whole copy there if it is current.
func (c *Client) Stream(ctx context.Context, ref Ref) (io.ReadCloser, error) {
	store := newCache(c.CacheDir, ref.Repo)
	commit := store.commit(ref.Revision)
	if local, err := os.Open(store.snapshot(commit, ref.Path)); err == nil {
		if c.Offline || commit == ref.Revision {
			return local, nil
		}
		if current, err := c.describe(ctx, ref); err != nil || current.commit == commit {
			return local, nil //nolint:nilerr // as in Fetch, the copy serves when the Hub does not answer
		}
		local.Close()
	}
	if c.Offline {
		return nil, c.notCached(store, commit, ref)
	}
	fetch := func(part *download.Range) (file, error) { return c.download(ctx, ref, part) }
	return io.NopCloser(&ranges{fetch: fetch}), nil
}

// ranges reads a file in ever larger parts.
type ranges struct {
	fetch  func(*download.Range) (file, error)
	last   file
	offset int64
	ended  bool
}

func (r *ranges) Read(p []byte) (int, error) {
	if len(r.last.data) == 0 && !r.ended {
		part := download.Range{Start: r.offset, Size: min(max(r.offset, 1<<20), 8<<20)}
		f, err := r.fetch(&part)
		if err != nil {
			return 0, err
		}
		if r.offset > 0 && f.etag != r.last.etag {
			return 0, errors.New("the file changed while it was read; try again, or name a commit")
		}
		r.last = f
		r.offset += int64(len(f.data))
		r.ended = int64(len(f.data)) < part.Size
	}
	n := copy(p, r.last.data)
	r.last.data = r.last.data[n:]
	if n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return n, nil
}
