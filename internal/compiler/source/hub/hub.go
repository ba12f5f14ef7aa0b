// Package hub fetches a model's files from the Hugging Face Hub. It obeys the environment
// variables of the Hub's own client and shares its cache.
package hub

import (
	"context"
	"errors"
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

// Fetch returns a file that is read alone.
func (c *Client) Fetch(ctx context.Context, ref Ref) ([]byte, error) {
	s := c.Snapshot(ref)
	data, err := s.Get(ctx, "")
	if err == nil {
		s.Keep()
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
		return nil, c.notCached(ref)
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
