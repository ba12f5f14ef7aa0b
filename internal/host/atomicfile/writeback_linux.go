package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback sends what has been written on its way to the disk. It reports nothing, and since it
// does not wait for the result it leaves any fault for Sync to find.
func startWriteback(f *os.File) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _ = unix.SyncFileRange(int(fd), 0, 0, unix.SYNC_FILE_RANGE_WRITE) })
	}
}
