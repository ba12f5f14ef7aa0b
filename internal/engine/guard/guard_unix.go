//go:build unix

package guard

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func allocate(tb testing.TB, size int) Region {
	tb.Helper()
	page := os.Getpagesize()
	size += -size & (page - 1)
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, unix.Munmap(all)) })
	inner := all[page : page+size : page+size]
	require.NoError(tb, unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE))
	return inner
}
