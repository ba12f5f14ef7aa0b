package source

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/source/hub"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// readHub tries each reading of the location until one names a revision that exists.
func readHub(ctx context.Context, location string, log io.Writer) (formats.Source, error) {
	refs, err := hub.ParseRef(location)
	if err != nil {
		return formats.Source{}, err
	}
	client := hub.FromEnv(spec.MaxFileSize, log)
	client.Log = &lockedWriter{w: log}
	s, err := readRef(ctx, client, refs[0])
	if len(refs) > 1 && (errors.Is(err, hub.ErrNoRevision) || errors.Is(err, hub.ErrOffline) || isAbsent(err)) {
		if other, otherErr := readRef(ctx, client, refs[1]); !errors.Is(otherErr, hub.ErrNoRevision) && (otherErr == nil || errors.Is(err, hub.ErrNoRevision)) {
			return other, otherErr
		}
	}
	return s, err
}

func readRef(ctx context.Context, client *hub.Client, ref hub.Ref) (s formats.Source, err error) {
	candidates := mainFiles
	switch dir, name := path.Split(ref.Path); {
	case strings.EqualFold(path.Ext(name), ".gguf"):
		r, err := client.Stream(ctx, ref)
		if err != nil {
			return s, err
		}
		defer r.Close()
		s.Data, err = readLimited(r, 0)
		return s, err
	case needsFolder(name):
		ref.Path = strings.TrimSuffix(dir, "/")
		candidates = []string{name}
	case ref.IsFile():
		s.Data, err = client.Fetch(ctx, ref)
		return s, err
	}
	snapshot := client.Snapshot(ref)
	s, err = readFolder(func(name string) ([]byte, error) { return snapshot.Get(ctx, name) }, candidates...)
	if err == nil {
		snapshot.Keep()
		transformers.NoteRepository(s.Beside, ref.Repo)
	}
	return s, err
}

type lockedWriter struct {
	sync.Mutex
	w io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.w.Write(p)
}
