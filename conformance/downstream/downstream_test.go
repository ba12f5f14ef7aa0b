//go:build downstream

package downstream

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/format"
)

func TestDownstream(t *testing.T) {
	checkout := shell{t: t}
	checkout.dir = filepath.Dir(checkout.run("go", "env", "GOMOD"))
	url, env := publish(checkout)

	t.Run("from a git URL", func(t *testing.T) {
		sh := newModule(t, env)
		sh.run("sh", "-ec", readmeInstall(t, checkout, "From a git URL", "https://git.example.com/tokgen.git", url))
		assert.NotContains(t, sh.read("go.mod"), "replace")
		generateAndUse(sh, "llama3", "go", "tool", "tokgen")
	})

	t.Run("from a clone", func(t *testing.T) {
		sh := newModule(t, env)
		sh.run("sh", "-ec", readmeInstall(t, checkout, "From a clone", "/path/to/clone", checkout.dir))
		assert.Contains(t, sh.read("go.mod"), "replace")
		generateAndUse(sh, "gpt2", "go", "tool", "tokgen")

		// go generate mends a package of another format, though that does not compile.
		sh.write("mytok/abi.go", strings.ReplaceAll(sh.read("mytok/abi.go"), format.Name, "0123abcd"))
		out, err := sh.command("go", "build", "./mytok").CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(out), "RunGoGenerate")
		sh.run("go", "generate", "./...")
		sh.run("go", "build", "./mytok")
	})

	env = append(env, "GOPRIVATE="+module, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+url+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)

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

// readmeInstall returns the README's commands that follow a label, with a value for their placeholder.
func readmeInstall(t *testing.T, checkout shell, label, placeholder, value string) string {
	block := regexp.MustCompile(`(?s)\*\*` + label + ".*?```sh\n(.*?)```").FindStringSubmatch(checkout.read("README.md"))
	require.NotNil(t, block, "the README has no install %q", label)
	require.Contains(t, block[1], placeholder)
	return strings.Replace(block[1], placeholder, "'"+value+"'", 1)
}

// publish commits the working tree to a new repository, and returns its URL and the environment of
// a new user. That has its own Git settings and module cache, so the real cache never holds a
// made-up version. Every test uses it, since `go tool` compiles again whatever lies in another folder.
func publish(checkout shell) (url string, env []string) {
	t := checkout.t
	repo := shell{t: t, dir: t.TempDir(), env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	repo.run("git", "init", "--initial-branch=main")
	repo.run("git", "--work-tree="+checkout.dir, "add", "--all")
	repo.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Snapshot")
	downloads := filepath.Join(checkout.run("go", "env", "GOMODCACHE"), "cache", "download")
	return fileURL(repo.dir), []string{
		"GIT_CONFIG_GLOBAL=" + filepath.Join(t.TempDir(), "gitconfig"),
		"GOPROXY=" + fileURL(downloads) + "," + checkout.run("go", "env", "GOPROXY"),
		"GOSUMDB=off",
		"GOMODCACHE=" + t.TempDir(),
		"GOFLAGS=-modcacherw -trimpath " + checkout.run("go", "env", "GOFLAGS"),
		"GOWORK=off",
		"GOGC=off", // most of the time goes to the compiler
		"GOMEMLIMIT=1GiB",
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
		require.Equal(t, fmt.Sprint(c.IDs), fmt.Sprint(strings.Fields(sh.run(program, "encode", "-format", "text", "input.txt"))), "%q", c.Text)
	}

	sh.write("mytok/tables.bin", "damaged")
	out, err := sh.command(generate[0], check...).CombinedOutput()
	assert.EqualError(t, err, "exit status 1")
	assert.Contains(t, string(out), "tables.bin")
}
