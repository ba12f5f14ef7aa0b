package downstream

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/tokgen/tokgen"

// shell runs commands in one folder.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), name, args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), s.env...)
	return cmd
}

// run returns the standard output of a command that must succeed.
func (s shell) run(name string, args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	cmd := s.command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(s.t, err, "%s\n%s%s", cmd, out, &stderr)
	return strings.TrimSpace(string(out))
}

// imports lists the packages outside the standard library that pkg depends on, and itself.
func (s shell) imports(pkgs ...string) []string {
	return strings.Fields(s.run("go", append([]string{"list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}"}, pkgs...)...))
}

var runtimePackage = regexp.MustCompile(`^(golang.org/x/sys/cpu|` + module + `/(runtime/(tok|tokimpl|internal/.*)|internal/(engine|format).*))$`)
