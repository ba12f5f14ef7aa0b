//go:build !linux

package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
)

// startPinned leaves it to the environment to keep cmd to few threads.
func startPinned(cmd *exec.Cmd, _ int) error { return cmd.Start() }

func peakMegabytes(*os.ProcessState) float64 { return math.NaN() }

func machine() string {
	return fmt.Sprintf("%s/%s, %d cores, not pinned, %s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
}
