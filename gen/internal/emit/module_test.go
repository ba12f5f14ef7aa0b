package emit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// emittedPath lies under this module's, so that tests may import its internal packages.
const emittedPath = "github.com/tokgen/tokgen/runtime/emitted"

// A module is a temporary module that depends on this checkout.
type module struct{ Dir string }

// newModule writes files as the module's root package.
func newModule(tb testing.TB, files map[string][]byte) module {
	tb.Helper()
	goMod := strings.TrimSpace(module{}.Go(tb, nil, "env", "GOMOD"))
	root := filepath.Dir(goMod)
	m := module{Dir: tb.TempDir()}
	for name, data := range files {
		require.NoError(tb, os.WriteFile(filepath.Join(m.Dir, name), data, 0o600))
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		require.NoError(tb, err)
		require.NoError(tb, os.WriteFile(filepath.Join(m.Dir, name), data, 0o600))
	}
	m.Go(tb, nil, "mod", "edit", "-module="+emittedPath,
		"-require=github.com/tokgen/tokgen@v0.0.0", "-replace=github.com/tokgen/tokgen="+root)
	return m
}

// Test vets the package and runs its tests. If TOKGEN_GOARCH is set they are built for
// that architecture, and if TOKGEN_EXEC is set they run under that emulator.
func (m module) Test(tb testing.TB) {
	tb.Helper()
	args := []string{"test", "-v", "-vet=all", "-exec=" + os.Getenv("TOKGEN_EXEC")}
	env := []string{"GOARCH=" + os.Getenv("TOKGEN_GOARCH")}
	if os.Getenv("TOKGEN_EXEC") != "" {
		env = append(env, "CGO_ENABLED=0") // emulators have no C library
	}
	tb.Log(m.Go(tb, env, args...))
}

// Go runs the go command with extra environment variables and returns its output.
func (m module) Go(tb testing.TB, env []string, args ...string) string {
	tb.Helper()
	out, err := m.command(tb, env, args...).CombinedOutput()
	require.NoError(tb, err, "go %s\n%s", strings.Join(args, " "), out)
	return string(out)
}

func (m module) command(tb testing.TB, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(tb.Context(), "go", args...)
	cmd.Dir = m.Dir
	cmd.Env = append(append(os.Environ(), "GOWORK=off"), env...)
	return cmd
}
