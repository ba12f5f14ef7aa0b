package gen

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/tokgen/tokgen/gen/internal/emit"
)

// CommandFor returns a main package that encodes, decodes, counts and more with the generated
// package at importPath. For every profile but Small it also reads Parquet and zstd.
func CommandFor(importPath string, profile Profile) (Files, error) {
	return CommandOf(nil, importPath, profile)
}

// CommandOf is CommandFor for the package that Generate has returned as pkg. If that has a Chat, the
// program has dataset -chat.
func CommandOf(pkg Files, importPath string, profile Profile) (Files, error) {
	if err := module.CheckImportPath(importPath); err != nil {
		return nil, err
	}
	return emit.Command(importPath, profile == Small, emit.HasChat(pkg))
}

// ImportPath returns the import path of dir, which need not exist yet, from the nearest
// go.mod in it or above it.
func ImportPath(dir string) (string, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	below := ""
	for {
		name := filepath.Join(root, "go.mod")
		data, err := os.ReadFile(name)
		switch {
		case err == nil && modfile.ModulePath(data) == "":
			return "", fmt.Errorf("%s names no module", name)
		case err == nil:
			return path.Join(modfile.ModulePath(data), below), nil
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		case root == filepath.Dir(root):
			return "", fmt.Errorf(`%s is in no Go module, so it has no import path; run "go mod init" first`, dir)
		}
		root, below = filepath.Dir(root), path.Join(filepath.Base(root), below)
	}
}
