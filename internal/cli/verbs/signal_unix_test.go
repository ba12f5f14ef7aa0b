//go:build unix

package verbs

import (
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/generated/gpt2"
)

// TestMain lets a test run this binary as a standalone program.
func TestMain(m *testing.M) {
	if os.Getenv("AS_PROGRAM") != "" {
		Main(gpt2.Tokenizer, nil)
	}
	m.Run()
}

func TestDatasetLeavesNoPartialFiles(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	for _, hangsUp := range []bool{true, false} {
		dir := t.TempDir()
		closed, stderr, err := os.Pipe()
		require.NoError(t, err)
		require.NoError(t, closed.Close())
		// A handler here keeps the child from inheriting nohup.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
		cmd := exec.CommandContext(t.Context(), self, "dataset", "-o", "out")
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "AS_PROGRAM=1")
		cmd.Stderr = stderr
		stdin, err := cmd.StdinPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		signal.Reset(syscall.SIGHUP)
		files := func() []string {
			names, _ := fs.Glob(os.DirFS(dir), "*")
			return names
		}
		require.Eventually(t, func() bool { return len(files()) == 2 }, time.Minute, time.Millisecond)
		if hangsUp {
			require.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
			require.Error(t, cmd.Wait())
			assert.Empty(t, files())
		} else {
			require.NoError(t, stdin.Close())
			require.NoError(t, cmd.Wait())
			assert.Equal(t, []string{"out.npy", "out.offsets.npy"}, files())
		}
		require.NoError(t, stderr.Close())
	}
}
