package main

import (
	"fmt"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	sampleRate = 5000 // in a second of CPU time
	// A thread that moves to another core can look like two for a moment.
	leastOverlaps = 3
	ourPackages   = "github.com/tokgen/tokgen/"
)

// The kinds of work that one core does at a time, whichever goroutine does it.
const (
	loading = "loading"
	writing = "writing" // Linux locks a file for each write
	inOrder = "ordering"
)

var serialWork = []struct{ kind, function string }{
	{loading, ourPackages + "load."},
	{loading, "runtime.doInit"},
	{loading, "do_execve"},
	{writing, "shmem_file_write_iter"},
	{inOrder, "dataset.(*pipeline).takeTurn"},
}

// A sample is the stack of a running thread, innermost frame first.
type sample struct {
	thread  string
	seconds float64
	stack   []string
}

// profile runs a job under perf, whose samples include the kernel's work.
func (j job) profile() ([]sample, error) {
	if err := j.clear(); err != nil {
		return nil, err
	}
	data := j.output + ".perf"
	record := []string{"record", "-q", "-B", "-N", "--no-bpf-event", "-g", "-e", "cpu-clock:uk", "-F", strconv.Itoa(sampleRate), "-o", data, "--"}
	if err := runQuietly(exec.Command("perf", slices.Concat(record, j.command())...)); err != nil {
		return nil, err
	}
	script, err := exec.Command("perf", "script", "--no-inline", "-F", "tid,time,ip,sym", "-i", data).Output()
	if err != nil {
		return nil, fmt.Errorf("perf script: %w", err)
	}
	return parseSamples(string(script))
}

// parseSamples reads paragraphs of one line "THREAD SECONDS:" and a line "ADDRESS FUNCTION" for each frame.
func parseSamples(script string) (samples []sample, err error) {
	for paragraph := range strings.SplitSeq(strings.TrimSpace(script), "\n\n") {
		head, frames, _ := strings.Cut(paragraph, "\n")
		var s sample
		if _, err := fmt.Sscanf(strings.TrimSpace(head), "%s %f:", &s.thread, &s.seconds); err != nil {
			return nil, fmt.Errorf("perf script printed %q: %w", head, err)
		}
		for frame := range strings.Lines(frames) {
			_, function, _ := strings.Cut(strings.TrimSpace(frame), " ")
			s.stack = append(s.stack, function)
		}
		samples = append(samples, s)
	}
	return samples, nil
}

// entry names a sample's kind of goroutine, by the outermost function that tells it from others.
func (s sample) entry() string {
	for _, function := range slices.Backward(s.stack) {
		ours := strings.HasPrefix(function, ourPackages) || strings.HasPrefix(function, "main.")
		if ours && !strings.Contains(function, ".gowrap") {
			return function
		}
	}
	return "runtime"
}

func (s sample) calls(part string) bool {
	return slices.ContainsFunc(s.stack, func(function string) bool { return strings.Contains(function, part) })
}

// parallelEntries returns the kinds of goroutine that were seen on two threads at once: one
// was sampled while another ran without a break from one of its samples to the next.
func parallelEntries(samples []sample) map[string]bool {
	overlaps := map[string]int{}
	last := map[string]int{} // the index of each thread's latest sample
	for i, s := range samples {
		previous, known := last[s.thread]
		last[s.thread] = i
		entry := s.entry()
		same := func(other sample) bool { return other.entry() == entry }
		unbroken := known && s.seconds-samples[previous].seconds < 1.5/sampleRate && same(samples[previous])
		if unbroken && slices.ContainsFunc(samples[previous+1:i], same) {
			overlaps[entry]++
		}
	}
	parallel := map[string]bool{}
	for entry, count := range overlaps {
		parallel[entry] = count >= leastOverlaps
	}
	return parallel
}

// serialKind names the work that only one core can do, or is empty if the sample is of no such work.
func (s sample) serialKind(parallel map[string]bool) string {
	if s.calls("rwsem_down_write_slowpath") {
		return "" // any number of cores can wait for a lock
	}
	for _, work := range serialWork {
		if s.calls(work.function) {
			return work.kind
		}
	}
	// The goroutine that starts the workers may be one of them.
	if parallel[s.entry()] || slices.ContainsFunc(s.stack, func(function string) bool { return parallel[function] }) {
		return ""
	}
	return path.Base(s.entry())
}

// serialShares returns the percentage of the samples in each kind of serial work.
func serialShares(samples []sample) map[string]float64 {
	parallel := parallelEntries(samples)
	shares := map[string]float64{}
	for _, s := range samples {
		if kind := s.serialKind(parallel); kind != "" {
			shares[kind] += 100 / float64(len(samples))
		}
	}
	return shares
}

// serialColumns returns the whole serial share, those of loading and writing, and the list of the others.
func serialColumns(shares map[string]float64) (figures []string, rest string) {
	var total float64
	var others []string
	for _, kind := range slices.Sorted(maps.Keys(shares)) {
		total += shares[kind]
		if kind != loading && kind != writing && shares[kind] >= 0.1 {
			others = append(others, fmt.Sprintf("`%s` %.1f", kind, shares[kind]))
		}
	}
	for _, share := range []float64{total, shares[loading], shares[writing], total - shares[loading] - shares[writing]} {
		figures = append(figures, strconv.FormatFloat(max(share, 0), 'f', 1, 64))
	}
	return figures, strings.Join(others, ", ")
}
