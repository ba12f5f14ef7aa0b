//go:build !windows && (!unix || aix || solaris)

package gen

import (
	"io"
	"os"
)

// lockFolder has no lock to take on this system.
func lockFolder(path string) (io.Closer, error) { return os.Open(path) }
