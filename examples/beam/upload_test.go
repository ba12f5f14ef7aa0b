package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// store is an object store that cannot copy, and that drops an upload whose context has ended.
type store struct {
	filesystem.Interface
	objects map[string][]byte
	room    int
}

type transfer struct {
	bytes.Buffer
	*store
	ended func() error
	path  string
}

func (s *store) Close() error { return nil }

func (s *store) OpenWrite(ctx context.Context, path string) (io.WriteCloser, error) {
	u := &transfer{store: s, ended: ctx.Err, path: path}
	return struct{ io.WriteCloser }{u}, nil
}

func (u *transfer) Write(p []byte) (int, error) {
	if u.Len()+len(p) > u.room {
		return 0, errors.New("no room")
	}
	return u.Buffer.Write(p)
}

func (u *transfer) Close() error {
	if u.ended() == nil {
		u.objects[u.path] = u.Bytes()
	}
	return u.ended()
}

func TestObjectStoresGetWholeFilesWithoutCopies(t *testing.T) {
	s := &store{objects: map[string][]byte{}, room: 2}
	filesystem.Register("store", func(context.Context) filesystem.Interface { return s })
	save := func(local string) ([]string, error) {
		return []string{"a.bin"}, os.WriteFile(local+".bin", []byte("ids"), 0o666)
	}
	require.ErrorContains(t, publish(t.Context(), "store://bucket/a", save), "no room")
	assert.Empty(t, s.objects)
	s.room++
	require.NoError(t, publish(t.Context(), "store://bucket/a", save))
	assert.Equal(t, map[string][]byte{"store://bucket/a.bin": []byte("ids")}, s.objects)
}
