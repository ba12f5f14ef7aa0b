//go:build unix && !aix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// lock waits until f is this writer's alone. A file system without locks is used unlocked.
func lock(f *os.File) {
	for {
		if !errors.Is(unix.Flock(int(f.Fd()), unix.LOCK_EX), unix.EINTR) {
			return
		}
	}
}

// isFree reports whether f surely has no writer, and then keeps any out until it is closed.
func isFree(f *os.File) bool { return unix.Flock(int(f.Fd()), unix.LOCK_SH|unix.LOCK_NB) == nil }

// keepOwner gives f the group and the owner of old, as far as this user may.
func keepOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(-1, int(stat.Gid))
		_ = f.Chown(int(stat.Uid), -1)
	}
}
