package main

import (
	"errors"
	"os"
	"slices"

	"github.com/tokgen/tokgen/internal/cli/console"
	"github.com/tokgen/tokgen/internal/compiler/formats/hfjson"
	"github.com/tokgen/tokgen/internal/compiler/source"
	"github.com/tokgen/tokgen/internal/host/atomicfile"
	"github.com/tokgen/tokgen/internal/host/output"
)

// checkOutput is checkFile for a tokenizer.json.
func checkOutput(flag, path string, sources []string) error {
	return checkFile(flag, path, output.Kind{Name: "a tokenizer.json", Is: hfjson.IsFile}, filesOf(sources))
}

// checkFile finds, before the work is done, what would keep a file from being written.
func checkFile(flag, path string, kind output.Kind, inputs []string) error {
	if path == "" || os.IsPathSeparator(path[len(path)-1]) {
		return usagef("no %s FILE: name the file to write", flag)
	}
	return blameUsage(kind.Check(inputs, path))
}

// filesOf lists the files that sources have.
func filesOf(sources []string) (files []string) {
	for _, location := range sources {
		files = append(files, source.Paths(location)...)
	}
	return slices.DeleteFunc(files, func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
}

// blameUsage makes wrong usage of an output that belongs to an input.
func blameUsage(err error) error {
	if errors.Is(err, output.ErrInput) {
		return usagef("%v", err)
	}
	return err
}

// writeFile writes all of data or nothing, and swallows Ctrl-C for that moment.
func writeFile(path string, data []byte) error {
	_, stop := console.Interruptible()
	defer stop()
	return atomicfile.Save([]string{path}, data)
}
