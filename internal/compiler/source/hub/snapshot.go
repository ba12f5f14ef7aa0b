package hub

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/tokgen/tokgen/internal/compiler/source/download"
)

// A Snapshot reads a folder of a repository at one commit: the first that the Hub names for the
// revision or, if the Hub does not answer, the one that is cached. It is safe for concurrent use.
type Snapshot struct {
	client *Client
	folder Ref
	store  cache
	bar    sync.Mutex // held by the download that draws the progress bar

	settling sync.Mutex // guards the rest, which is constant once settled
	settled  bool
	commit   string   // empty for a server that names none
	cutOff   bool     // the Hub has not answered, or may not be asked
	unserved []string // the paths that were not found before the commit was known
}

// Snapshot makes no request yet.
func (c *Client) Snapshot(folder Ref) *Snapshot {
	s := &Snapshot{client: c, folder: folder, store: newCache(c.CacheDir, folder.Repo), cutOff: c.Offline}
	s.commit = s.store.commit(folder.Revision)
	s.settled = c.Offline || s.commit == folder.Revision
	return s
}

// Get returns a file. Only ErrNoFile and ErrNotFound say that there is none. Nothing reaches the
// disk until it is complete and has the size and the hash that the Hub gives for it.
func (s *Snapshot) Get(ctx context.Context, name string) ([]byte, error) {
	ref := s.folder.Join(name)
	s.settling.Lock()
	if !s.settled {
		defer s.settling.Unlock()
		return s.getFirst(ctx, ref)
	}
	s.settling.Unlock()
	return s.getAtCommit(ctx, ref)
}

// Keep points the cache's revision at the commit. It comes after the last Get, so that a load
// which fails halfway leaves the last whole one for offline use.
func (s *Snapshot) Keep() {
	if s.settled && !s.cutOff {
		s.noteUncached(s.store.setCommit(s.folder.Revision, s.commit))
	}
}

// getFirst learns what the revision stands for now.
func (s *Snapshot) getFirst(ctx context.Context, ref Ref) ([]byte, error) {
	_, cached := s.store.read(s.commit, ref.Path, s.client.MaxSize)
	if cached || s.store.seemsToLack(s.commit, ref.Path) {
		now, err := s.client.describe(ctx, ref)
		switch {
		case ctx.Err() != nil || errors.Is(err, ErrNoRevision):
			return nil, errors.Join(err, ctx.Err())
		case errors.Is(err, ErrNoFile) || errors.Is(err, ErrNotFound) && !cached:
			return s.takeFirst(ref, now, err)
		case err != nil:
			fmt.Fprintf(s.client.Log, "using the cached copy of %s (commit %s): %v\n", ref.Repo, s.commit, err)
			s.settled = true
			s.cutOff = true
			return s.getAtCommit(ctx, ref)
		case cached && now.commit == s.commit:
			s.settle(now.commit)
			return s.getAtCommit(ctx, ref)
		}
		if data, ok := s.store.readBlob(now.etag, s.client.MaxSize); ok { // the branch has moved, and the file has not
			now.data = data
			return s.takeFirst(ref, now, nil)
		}
	}
	f, err := s.download(ctx, ref)
	return s.takeFirst(ref, f, err)
}

// takeFirst settles on the commit of an answer. A mirror may name none for a file that it lacks.
func (s *Snapshot) takeFirst(ref Ref, f file, err error) ([]byte, error) {
	switch {
	case err == nil || IsAbsent(err) && f.commit != "":
		s.settle(f.commit)
		return s.take(ref, f, err)
	case IsAbsent(err):
		s.unserved = append(s.unserved, ref.Path)
	}
	return nil, err
}

func (s *Snapshot) settle(commit string) {
	s.settled = true
	s.commit = commitHash.FindString(commit)
	for _, path := range s.unserved {
		s.store.note(unserved, s.commit, path)
	}
}

func (s *Snapshot) getAtCommit(ctx context.Context, ref Ref) ([]byte, error) {
	if data, ok := s.store.read(s.commit, ref.Path, s.client.MaxSize); ok {
		return data, nil
	}
	likelyAbsent := s.store.seemsToLack(s.commit, ref.Path)
	switch {
	case s.store.lacks(s.commit, ref.Path) || likelyAbsent && s.cutOff:
		return nil, noFile(ref)
	case s.client.Offline:
		return nil, s.client.notCached(ref)
	}
	f, err := s.downloadAtCommit(ctx, ref)
	if likelyAbsent && download.IsTransient(err) {
		return nil, noFile(ref)
	}
	return s.take(ref, f, err)
}

// downloadAtCommit asks by the revision's name first, since some mirrors know no other.
func (s *Snapshot) downloadAtCommit(ctx context.Context, ref Ref) (file, error) {
	named, err := s.download(ctx, ref)
	if s.commit == "" || named.commit == s.commit || ref.Revision == s.commit || err != nil && !IsAbsent(err) {
		return named, err
	}
	pinned, pinnedErr := s.download(ctx, Ref{ref.Repo, s.commit, ref.Path})
	switch {
	case pinnedErr == nil && (pinned.commit == s.commit || pinned.commit == ""):
		return pinned, nil
	case download.IsTransient(pinnedErr) || errors.Is(pinnedErr, download.ErrInterrupted):
		return pinned, pinnedErr
	case named.commit == "": // nothing says that the branch has moved
		return named, err
	case errors.Is(pinnedErr, ErrNoFile):
		return pinned, pinnedErr
	}
	return file{}, fmt.Errorf("%q has moved on from commit %s, for which the server does not give %s; try again", ref.Revision, s.commit, ref.Path)
}

func (s *Snapshot) download(ctx context.Context, ref Ref) (file, error) {
	client := *s.client
	if s.bar.TryLock() {
		defer s.bar.Unlock()
	} else {
		client.Progress = nil
	}
	return client.download(ctx, ref, nil)
}

// take caches an answer for the commit, be it the file or its absence.
func (s *Snapshot) take(ref Ref, f file, err error) ([]byte, error) {
	switch {
	case err == nil:
		s.noteUncached(s.store.write(s.commit, ref.Path, f, s.client.MaxSize))
		return f.data, nil
	case errors.Is(err, ErrNoFile) && f.commit == s.commit:
		s.store.note(noExist, s.commit, ref.Path)
	case IsAbsent(err):
		s.store.note(unserved, s.commit, ref.Path)
	}
	return nil, err
}

func (s *Snapshot) noteUncached(err error) {
	if err != nil {
		fmt.Fprintf(s.client.Log, "the download was not cached: %v\n", err)
	}
}
