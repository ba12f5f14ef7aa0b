package main

import (
	"bytes"
	"context"
	"errors"
	"io"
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

type upload struct {
	bytes.Buffer
	*store
	ended func() error
	path  string
}

func (s *store) Close() error { return nil }

func (s *store) OpenWrite(ctx context.Context, path string) (io.WriteCloser, error) {
	u := &upload{store: s, ended: ctx.Err, path: path}
	return struct{ io.WriteCloser }{u}, nil
}

func (u *upload) Write(p []byte) (int, error) {
	if u.Len()+len(p) > u.room {
		return 0, errors.New("no room")
	}
	return u.Buffer.Write(p)
}

func (u *upload) Close() error {
	if u.ended() == nil {
		u.objects[u.path] = u.Bytes()
	}
	return u.ended()
}

func TestObjectStoresGetWholeArraysWithoutCopies(t *testing.T) {
	s := &store{objects: map[string][]byte{}, room: 128}
	filesystem.Register("store", func(context.Context) filesystem.Interface { return s })
	a, err := newArray(int64Type)
	require.NoError(t, err)
	defer a.discard()
	a.append(7)
	require.ErrorContains(t, a.save(t.Context(), "store://a.npy"), "no room")
	assert.Empty(t, s.objects)
	s.room += 8
	require.NoError(t, a.save(t.Context(), "store://a.npy"))
	assert.Equal(t, map[string][]byte{"store://a.npy": []byte(a.header() + "\x07\x00\x00\x00\x00\x00\x00\x00")}, s.objects)
}
