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

// A module is a temporary module in a workspace with this checkout. A replace line would give the
// checkout a version, and so have it compiled again.
type module struct{ Dir string }

// newModule writes files as the module's root package.
func newModule(tb testing.TB, files map[string][]byte) module {
	tb.Helper()
	root, err := filepath.Abs("../../..")
	require.NoError(tb, err)
	m := module{Dir: tb.TempDir()}
	m.write(tb, files)
	m.Go(tb, nil, "mod", "init", emittedPath)
	m.Go(tb, nil, "work", "init", ".", root)
	return m
}

func (m module) write(tb testing.TB, files map[string][]byte) {
	for name, data := range files {
		require.NoError(tb, os.WriteFile(filepath.Join(m.Dir, name), data, 0o600))
	}
}

// Test vets the package, and then adds the tests and runs them. If TOKGEN_GOARCH is set they are
// built for that architecture, and if TOKGEN_EXEC is set they run under that emulator.
func (m module) Test(tb testing.TB, tests map[string][]byte) {
	tb.Helper()
	env := []string{"GOARCH=" + os.Getenv("TOKGEN_GOARCH")}
	if os.Getenv("TOKGEN_EXEC") != "" {
		env = append(env, "CGO_ENABLED=0") // emulators have no C library
	}
	m.Go(tb, env, "vet") // with the tests, it would also analyse all that they import
	m.write(tb, tests)
	tb.Log(m.Go(tb, env, "test", "-v", "-count=1", "-vet=off", "-exec="+os.Getenv("TOKGEN_EXEC")))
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
	cmd.Env = append(append(os.Environ(), "GOWORK="), env...)
	return cmd
}
