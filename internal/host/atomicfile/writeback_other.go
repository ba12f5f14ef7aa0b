//go:build !linux

package atomicfile

import "os"

// startWriteback does nothing, as these systems can only sync and wait.
func startWriteback(*os.File) {}
