package gen

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// lockFolder waits for a lock that lasts until it is closed or the process ends. It puts no file
// in the folder, which is the user's package. The path is absolute and has no links.
func lockFolder(path string) (io.Closer, error) {
	if runtime.GOOS == "windows" { // which cannot lock a folder
		name := fmt.Sprintf("tokgen-%x.lock", sha256.Sum256([]byte(strings.ToLower(path))))
		lock := flock.New(filepath.Join(os.TempDir(), name))
		return lock, lock.Lock()
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	for {
		// Any other error is a file system without locks, which is used unlocked.
		if !errors.Is(lock.Lock(), syscall.EINTR) {
			return lock, nil
		}
	}
}
