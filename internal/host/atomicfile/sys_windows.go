package atomicfile

import (
	"io/fs"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// lock waits until f is this writer's alone. A file system without locks is used unlocked.
func lock(f *os.File) { _ = lockFarByte(f, windows.LOCKFILE_EXCLUSIVE_LOCK) }

// isFree reports whether f surely has no writer, and then keeps any out until it is closed.
func isFree(f *os.File) bool { return lockFarByte(f, windows.LOCKFILE_FAIL_IMMEDIATELY) == nil }

// lockFarByte locks past any data, since Windows lets nobody else read what is locked.
func lockFarByte(f *os.File, flags uint32) error {
	return windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: math.MaxInt32})
}

// keepOwner leaves access to what the folder hands down.
func keepOwner(*os.File, fs.FileInfo) {}
