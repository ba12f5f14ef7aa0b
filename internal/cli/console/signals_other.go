//go:build !unix

package console

import "syscall"

// These systems send neither.
const hangUp, brokenPipe = syscall.SIGTERM, syscall.SIGTERM
