package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A job is one `dataset` command.
type job struct {
	program string
	model   model
	files   []string
	output  string // the name that -o gets
	cores   int
}

// A cost is what a whole process took.
type cost struct{ seconds, cpuSeconds, megabytes float64 }

// A trial is one timed run of something.
type trial func() (cost, error)

func (j job) reading(files ...string) job {
	j.files = files
	return j
}

func (j job) on(cores int) job {
	j.cores = cores
	return j
}

func (j job) arrays() []string { return []string{j.output + ".npy", j.output + ".offsets.npy"} }

func (j job) command() []string {
	return slices.Concat([]string{j.program, "dataset", "-quiet", "-o", j.output, j.model.path}, j.files)
}

// clear removes the last output, whose pages the next run would have to free.
func (j job) clear() error {
	return errors.Join(os.RemoveAll(j.arrays()[0]), os.RemoveAll(j.arrays()[1]))
}

func (j job) run() (cost, error) {
	if err := j.clear(); err != nil {
		return cost{}, err
	}
	var stderr bytes.Buffer
	cmd := exec.Command(j.program, j.command()[1:]...)
	cmd.Stderr = &stderr
	begin := time.Now()
	err := startPinned(cmd, j.cores)
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	state := cmd.ProcessState
	return cost{time.Since(begin).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMegabytes(state)}, nil
}

// sameBytes compares what two jobs have written.
func (j job) sameBytes(other job) (bool, error) {
	for i, path := range j.arrays() {
		cmd := exec.Command("cmp", "-s", path, other.arrays()[i])
		if err := cmd.Run(); cmd.ProcessState.ExitCode() == 1 {
			return false, nil
		} else if err != nil {
			return false, fmt.Errorf("%s: %w", cmd, err)
		}
	}
	return true, nil
}

// inputMegabytes is the size of the job's files as they are stored.
func (j job) inputMegabytes() (total float64) {
	for _, path := range j.files {
		if info, err := os.Stat(path); err == nil { // the job itself reports a missing one
			total += float64(info.Size()) / 1e6
		}
	}
	return total
}

// newJob runs a program once, which fills its load cache.
func newJob(program string, m model, output, text string) (job, error) {
	j := job{program: program, model: m, files: []string{text}, output: filepath.Clean(output), cores: runtime.NumCPU()}
	_, err := j.run()
	return j, err
}

// selfTimed is the trial of a program that prints the seconds that count.
func selfTimed(program string, args ...string) trial {
	return func() (cost, error) {
		cmd := exec.Command(program, args...)
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err != nil {
			return cost{}, fmt.Errorf("%s: %w", cmd, err)
		}
		seconds, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
		return cost{seconds: seconds}, err
	}
}

// alternate runs the trials in turn, round after round, and returns the medians of each.
func alternate(rounds int, trials ...trial) ([]cost, error) {
	samples := make([]struct{ seconds, cpuSeconds, megabytes []float64 }, len(trials))
	for range rounds {
		for i, run := range trials {
			c, err := run()
			if err != nil {
				return nil, err
			}
			s := &samples[i]
			s.seconds = append(s.seconds, c.seconds)
			s.cpuSeconds = append(s.cpuSeconds, c.cpuSeconds)
			s.megabytes = append(s.megabytes, c.megabytes)
		}
	}
	medians := make([]cost, len(trials))
	for i, s := range samples {
		medians[i] = cost{median(s.seconds), median(s.cpuSeconds), median(s.megabytes)}
	}
	return medians, nil
}
