package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/tokgen/tokgen/internal/cli/console"
	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// checkOutput finds what would keep a file from being written, before the work is done.
func checkOutput(flag, path string, inputs []string) error {
	if path == "" || os.IsPathSeparator(path[len(path)-1]) {
		return usagef("no %s FILE: name the file to write", flag)
	}
	if slices.ContainsFunc(inputs, func(input string) bool { return samePath(input, path) }) {
		return usagef("%s %s would replace an input", flag, path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a regular file", path)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// writeFile writes all of data or nothing, and swallows Ctrl-C for that moment.
func writeFile(path string, data []byte) error {
	_, stop := console.Interruptible()
	defer stop()
	if err := atomicfile.Write(path, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
