//go:build unix

package console

import "syscall"

const hangUp, brokenPipe = syscall.SIGHUP, syscall.SIGPIPE
