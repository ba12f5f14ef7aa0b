package source

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/tokgen/tokgen/internal/compiler/formats"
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
	if len(refs) > 1 && (errors.Is(err, hub.ErrNoRevision) || isAbsent(err)) {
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
		s.Data, _, err = client.Fetch(ctx, ref)
		return s, err
	}
	commit, found := "", false
	var passedOver []string
	return readFolder(client.Log, func(name string) (data []byte, err error) {
		if found {
			return client.FetchAt(ctx, ref.Join(name), commit)
		}
		if data, commit, err = client.Fetch(ctx, ref.Join(name)); err == nil {
			found = true
			client.Progress = nil // the rest come all at once
			for _, name := range passedOver {
				client.NoteUnserved(ref.Join(name), commit)
			}
		} else if errors.Is(err, hub.ErrNotFound) {
			passedOver = append(passedOver, name)
		}
		return data, err
	}, candidates...)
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
