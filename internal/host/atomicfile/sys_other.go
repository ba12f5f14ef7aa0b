//go:build (!unix && !windows) || aix

package atomicfile

import (
	"io/fs"
	"os"
)

// These systems have no flock, so nothing shows that a file's writer is gone.

func lock(*os.File) {}

func isFree(*os.File) bool { return false }

func keepOwner(*os.File, fs.FileInfo) {}
