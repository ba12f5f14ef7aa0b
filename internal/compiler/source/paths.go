package source

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/formats/vocabfiles"
	"github.com/tokgen/tokgen/internal/compiler/source/hub"
)

// Paths lists what a source is read from on this machine, or would be if it were there: files, or
// a repository's folder in the cache.
func Paths(location string) []string {
	if strings.HasPrefix(location, hub.Scheme) {
		refs, err := hub.ParseRef(location)
		if err != nil {
			return nil
		}
		return []string{hub.FromEnv(0, io.Discard).CacheFolder(refs[0])}
	}
	info, err := os.Stat(location)
	switch {
	case err != nil:
		return nil
	case info.IsDir():
		return folderPaths(location, mainFiles...)
	case needsFolder(filepath.Base(location)):
		return folderPaths(filepath.Dir(location), filepath.Base(location))
	}
	return []string{location}
}

func folderPaths(dir string, main ...string) []string {
	paths := slices.Concat(main, transformers.SettingsFiles(), []string{vocabfiles.MergesFile})
	for i, name := range paths {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}
