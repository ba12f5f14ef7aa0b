package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tokgen/tokgen/gen/internal/emit"
	"github.com/tokgen/tokgen/internal/format"
)

// Folder is a place on disk and the generated files that belong there.
type Folder struct {
	Path  string
	Files Files
}

// State says how a file on disk differs from what belongs there.
type State string

// The states.
const (
	Missing  State = "missing"
	Outdated State = "out of date"
	Leftover State = "no longer generated"
	Foreign  State = "not written by tokgen" // and in the way of a generated file
)

// Stale is a file that keeps a folder from being up to date.
type Stale struct {
	Path  string
	State State

	want []byte
}

const attributesName = ".gitattributes"

// Check compares folders with the disk and changes nothing. Files that tokgen did not write
// count only if they are in the way. A .gitattributes of the user's own never does.
func Check(folders ...Folder) ([]Stale, error) {
	var stale []Stale
	for _, f := range folders {
		found, err := f.check()
		if err != nil {
			return nil, err
		}
		stale = append(stale, found...)
	}
	return stale, nil
}

func (f Folder) check() ([]Stale, error) {
	disk, err := f.onDisk()
	if err != nil {
		return nil, err
	}
	var stale []Stale
	for _, name := range slices.Sorted(maps.Keys(f.Files)) {
		if name != filepath.Base(name) || !filepath.IsLocal(name) {
			return nil, fmt.Errorf("%q is not a plain file name", name)
		}
		s := Stale{Path: filepath.Join(f.Path, name), want: f.Files[name]}
		switch have, exists := disk[name]; {
		case !exists:
			s.State = Missing
		case have != nil && bytes.Equal(have, s.want):
			continue
		case ours(disk, name) || have != nil && len(have) == 0:
			s.State = Outdated
		case name == attributesName:
			continue
		default:
			s.State = Foreign
		}
		stale = append(stale, s)
	}
	for _, name := range slices.Sorted(maps.Keys(disk)) {
		if _, wanted := f.Files[name]; !wanted && ours(disk, name) {
			// Every package has tokenizer.go and every program main.go, so this is the other kind.
			if name == "tokenizer.go" || name == "main.go" {
				return nil, fmt.Errorf("%s holds another generated package, which would be deleted; choose another folder", f.Path)
			}
			stale = append(stale, Stale{Path: filepath.Join(f.Path, name), State: Leftover})
		}
	}
	return stale, nil
}

// onDisk reads the files in the folder that tokgen could have written, going by their
// names. Anything but a regular file has nil contents.
func (f Folder) onDisk() (Files, error) {
	entries, err := os.ReadDir(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	disk := Files{}
	for _, e := range entries {
		name := e.Name()
		_, wanted := f.Files[name]
		if !wanted && name != emit.BlobName && !slices.Contains([]string{".go", ".s", attributesName}, filepath.Ext(name)) {
			continue
		}
		disk[name] = nil
		if e.Type().IsRegular() {
			if disk[name], err = os.ReadFile(filepath.Join(f.Path, name)); err != nil {
				return nil, err
			}
		}
	}
	return disk, nil
}

// ours reports whether tokgen wrote the file. A blob may be damaged past recognition, so it
// is also ours if generated code beside it embeds it.
func ours(disk Files, name string) bool {
	if name != emit.BlobName || disk[name] == nil {
		return hasHeader(disk[name])
	}
	for _, data := range disk {
		if hasHeader(data) && bytes.Contains(data, []byte("//go:embed "+emit.BlobName)) {
			return true
		}
	}
	return bytes.HasPrefix(disk[name], []byte(format.Magic))
}

func hasHeader(data []byte) bool {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	return string(bytes.Trim(first, "\uFEFF/# \r")) == emit.Header
}
