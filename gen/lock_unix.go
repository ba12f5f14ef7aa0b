//go:build unix && !aix && !solaris

package gen

import (
	"io"
	"os"
	"syscall"
)

// lockFolder waits for a lock that lasts until it is closed or the process ends.
func lockFolder(path string) (io.Closer, error) {
	dir, err := os.Open(path)
	for err == nil && syscall.Flock(int(dir.Fd()), syscall.LOCK_EX) == syscall.EINTR { //nolint:revive // a file system without locks is used unlocked
	}
	return dir, err
}
