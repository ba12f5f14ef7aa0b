package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// goTool runs the go command in dir and returns what it prints.
func goTool(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	var messages strings.Builder
	cmd.Dir, cmd.Stderr = dir, &messages
	cmd.Env = append(cmd.Environ(), "GOWORK=") // find the workspace by dir, whatever the user has set
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &messages)
	}
	return strings.TrimSpace(string(out)), nil
}

// writeSample joins a few megabytes of the standard library's source: real text that everyone
// with Go has. A short text repeated to that size would time only the cache.
func writeSample(ctx context.Context, path string) error {
	goroot, err := goTool(ctx, ".", "env", "GOROOT")
	if err != nil {
		return err
	}
	files, err := fs.Glob(os.DirFS(goroot), "src/[dgn]*/*/*.go") // database, debug, go and net
	if err != nil {
		return err
	}
	var sample []byte
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(goroot, file))
		if err != nil {
			return err
		}
		sample = append(sample, text...)
	}
	return os.WriteFile(path, sample, 0o666)
}
