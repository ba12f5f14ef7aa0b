//go:build linux || darwin

package dataset

import (
	"maps"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A limit on the size of files fails a write part of the way, as a full disk does.
func TestFinishedShardsSurviveAFullDisk(t *testing.T) {
	s := newSample(t)
	want := s.result(t.TempDir())
	dir := t.TempDir()
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 150_000, Max: limit.Max}))
	_, err := s.run(dir)
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.ErrorIs(t, err, syscall.EFBIG)
	assert.Equal(t, []string{"out-00000.npy", "out-00000.offsets.npy", "out.json"}, slices.Sorted(maps.Keys(snapshot(dir))))
	assertSame(t, want, s.result(dir, resuming), "with room again")
}
