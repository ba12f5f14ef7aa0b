//go:build downstream

package downstream

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
)

func TestDownstream(t *testing.T) {
	checkout := shell{t: t}
	checkout.dir = filepath.Dir(checkout.run("go", "env", "GOMOD"))
	env := publish(checkout)

	t.Run("go tool", func(t *testing.T) {
		sh := newModule(t, env)
		sh.run("go", "get", "-tool", module+"/cmd/tokgen@main")
		generateAndUse(sh, "llama3", "go", "tool", "tokgen")
		assert.NotContains(t, sh.read("go.mod"), "replace")
	})

	t.Run("as in the README", func(t *testing.T) {
		sh := newModule(t, []string{"GOWORK=off"})
		sh.run("go", "mod", "edit", "-replace", module+"="+checkout.dir, "-tool", module+"/cmd/tokgen")
		sh.run("go", "mod", "tidy")
		generateAndUse(sh, "gpt2", "go", "tool", "tokgen")
	})

	t.Run("release binary", func(t *testing.T) {
		dist := shell{t: t, dir: t.TempDir()}
		shell{t: t, dir: checkout.dir}.run("go", "run", "./cmd/tokgen/internal/dist", "-o", dist.dir, "-platforms", runtime.GOOS+"/"+runtime.GOARCH)
		archive := strings.Fields(dist.read("SHA256SUMS"))[1]
		dist.run("tar", "-xf", archive)

		sh := newModule(t, env)
		sh.run("go", "get", module+"/runtime/tokcmd/full@main")
		generateAndUse(sh, "t5", filepath.Join(dist.dir, "tokgen"))
	})

	t.Run("checked-in package", func(t *testing.T) {
		const model = module + "/generated/gpt2"
		sh := newModule(t, env)
		sh.run("go", "get", model+"@main")
		sh.write("main.go", fmt.Sprintf("package main\nimport %q\nfunc main() { println(gpt2.Count(`Hello`)) }\n", model))
		sh.run("go", "build", "-o", "program.exe", ".")

		outside := slices.DeleteFunc(sh.imports("."), func(pkg string) bool { return runtimePackage.MatchString(pkg) })
		assert.Subset(t, []string{"example.com/app", model, "golang.org/x/sys/cpu"}, outside)
		info, err := buildinfo.ReadFile(filepath.Join(sh.dir, "program.exe"))
		require.NoError(t, err)
		for _, dep := range info.Deps {
			assert.Contains(t, []string{module, "golang.org/x/sys"}, dep.Path)
		}
	})
}

// publish commits the working tree to a new repository, and returns an environment in
// which the module's address leads there. Its module cache is its own, so the real one never
// holds a made-up version, and is filled from the real one where possible.
func publish(checkout shell) []string {
	t := checkout.t
	repo := shell{t: t, dir: t.TempDir(), env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	repo.run("git", "init", "--initial-branch=main")
	repo.run("git", "--work-tree="+checkout.dir, "add", "--all")
	repo.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Snapshot")
	downloads := filepath.Join(checkout.run("go", "env", "GOMODCACHE"), "cache", "download")
	return []string{
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url." + fileURL(repo.dir) + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + module,
		"GOPRIVATE=" + module,
		"GOPROXY=" + fileURL(downloads) + "," + checkout.run("go", "env", "GOPROXY"),
		"GOSUMDB=off",
		"GOMODCACHE=" + t.TempDir(),
		"GOFLAGS=-modcacherw -trimpath " + checkout.run("go", "env", "GOFLAGS"),
		"GOWORK=off",
	}
}

func fileURL(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }

func newModule(t *testing.T, env []string) shell {
	sh := shell{t: t, dir: t.TempDir(), env: env}
	sh.run("go", "mod", "init", "example.com/app")
	return sh
}

func (s shell) write(name, text string) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666))
}

func (s shell) read(name string) string {
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	require.NoError(s.t, err)
	return string(data)
}

// generateAndUse does what the README tells a newcomer to do. It needs no further "go mod tidy".
func generateAndUse(sh shell, model string, tokgen ...string) {
	t := sh.t
	source, err := answers.Testdata().Tokenizer(model)
	require.NoError(t, err)
	generate := slices.Concat(tokgen, []string{"generate", "-o", "mytok", "-cmd", "cmd/mytok", "tokenizer.json"})
	sh.write("tokenizer.json", string(source))
	sh.write("app.go", "package app\n\n//go:generate "+strings.Join(generate, " ")+"\n")

	sh.run("go", "generate", "./...")
	sh.run("go", "vet", "./...")
	assert.Regexp(t, `ok\s+example.com/app/mytok`, sh.run("go", "test", "./..."))
	check := append(slices.Clone(generate[1:]), "-check")
	sh.run(generate[0], check...)

	program := filepath.Join(sh.dir, "program.exe")
	sh.run("go", "build", "-o", program, "./cmd/mytok")
	cases, err := answers.Testdata().Cases(model)
	require.NoError(t, err)
	for _, c := range cases {
		sh.write("input.txt", c.Text)
		require.Equal(t, fmt.Sprint(c.IDs), fmt.Sprint(strings.Fields(sh.run(program, "encode", "input.txt"))), "%q", c.Text)
	}

	sh.write("mytok/tables.bin", "damaged")
	out, err := sh.command(generate[0], check...).CombinedOutput()
	assert.EqualError(t, err, "exit status 1")
	assert.Contains(t, string(out), "tables.bin")
}
