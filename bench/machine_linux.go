package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// startPinned starts cmd on the first n of the cores that this process may use.
func startPinned(cmd *exec.Cmd, n int) error {
	// A child inherits the affinity of the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed, chosen unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	for core := 0; chosen.Count() < min(n, allowed.Count()); core++ {
		if allowed.IsSet(core) {
			chosen.Set(core)
		}
	}
	if err := unix.SchedSetaffinity(0, &chosen); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	return unix.SchedSetaffinity(0, &allowed)
}

// peakMegabytes returns the most memory that an ended process held.
func peakMegabytes(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

// machine describes the hardware and the toolchain.
func machine() string {
	cpu := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // without it, the architecture has to do
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		cpu = string(match[1])
	}
	return fmt.Sprintf("%s, %d cores, %s", cpu, runtime.NumCPU(), runtime.Version())
}
