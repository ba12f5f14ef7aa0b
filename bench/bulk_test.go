package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBulkTextNeverRepeats(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a": "one", "b": "one", "c": "a\x00b", "d": "<|endoftext|>", "e": "two", "f": "three"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	documents, err := distinctDocuments([]string{dir, dir}, 1000)
	require.NoError(t, err)
	assert.Equal(t, []string{"one", "two", "three"}, documents)
	documents, err = distinctDocuments([]string{dir}, 6)
	require.NoError(t, err)
	assert.Equal(t, []string{"one", "two"}, documents)
}

func TestEscapedLinesAreASCII(t *testing.T) {
	assert.Contains(t, string(asASCII(jsonLines([]string{"<天😀\n"}))), `"<\u5929\ud83d\ude00\n"`)
}

func TestSerialWorkIsWhatNeverOverlaps(t *testing.T) {
	const worker = ourPackages + "dataset.work"
	const reader = ourPackages + "corpus.read"
	var script strings.Builder
	for tick := range 50 {
		stacks := [2][]string{{worker}, {worker, "main.main"}}
		switch {
		case tick < 10: // the reader moves between the threads, but is never on both
			stacks = [2][]string{{worker}, {worker}}
			stacks[tick/5] = []string{reader}
		case tick < 12:
			stacks[0] = []string{"shmem_file_write_iter", worker}
			stacks[1] = []string{"rwsem_down_write_slowpath", "shmem_file_write_iter", worker}
		case tick < 40:
			stacks[1] = []string{worker}
		}
		for thread, stack := range stacks {
			fmt.Fprintf(&script, " %d  %.6f: \n", thread, 7+(float64(tick)+float64(thread)/2)/sampleRate)
			for _, function := range stack {
				fmt.Fprintf(&script, "\t  4a0 %s\n", function)
			}
			script.WriteString("\t  4b0 runtime.goexit.abi0\n\n")
		}
	}
	samples, err := parseSamples(script.String())
	require.NoError(t, err)
	assert.Equal(t, map[string]float64{"corpus.read": 10, writing: 2}, serialShares(samples))
}
