package hub

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// cache is one repository's folder in the Hub client's cache, or empty for none:
//
//	refs/REVISION                    holds a commit
//	snapshots/COMMIT/tokenizer.json  links to a blob
//	blobs/ETAG
type cache string

func newCache(dir, repo string) cache {
	return cache(under(dir, "models--"+strings.ReplaceAll(repo, "/", "--")))
}

func (c cache) path(parts ...string) string { return under(string(c), filepath.Join(parts...)) }

// commit returns the commit that revision stood for when it was last fetched.
func (c cache) commit(revision string) string {
	if commitHash.MatchString(revision) {
		return revision
	}
	saved, _ := os.ReadFile(c.path("refs", revision)) // absent until the first download
	return commitHash.FindString(strings.TrimSpace(string(saved)))
}

func (c cache) read(commit string, maxSize int64) ([]byte, bool) {
	path := c.path("snapshots", commit, fileName)
	if info, err := os.Stat(path); commit == "" || err != nil || info.Size() == 0 || info.Size() > maxSize {
		return nil, false
	}
	data, err := os.ReadFile(path)
	return data, err == nil
}

var blobName = regexp.MustCompile(`^[0-9A-Za-z-]{1,128}$`)

// write stores f. An answer without a commit is not the Hub's, and has no place in the
// layout. The ref comes last, so a reader never follows it to a missing file.
func (c cache) write(revision string, f file) error {
	if c == "" || !commitHash.MatchString(f.commit) {
		return nil
	}
	blob := f.etag
	if !blobName.MatchString(blob) {
		blob = fmt.Sprintf("%x", sha256.Sum256(f.data))
	}
	if err := replace(c.path("blobs", blob), contents(f.data)); err != nil {
		return err
	}
	err := replace(c.path("snapshots", f.commit, fileName), func(path string) error {
		if os.Symlink(filepath.Join("..", "..", "blobs", blob), path) == nil {
			return nil
		}
		return contents(f.data)(path) // Windows keeps links for the privileged
	})
	if err != nil || revision == f.commit {
		return err
	}
	return replace(c.path("refs", revision), contents([]byte(f.commit)))
}

func contents(data []byte) func(path string) error {
	return func(path string) error { return os.WriteFile(path, data, 0o666) }
}

// replace makes a file under another name and renames it, which lets concurrent runs share
// the cache without a lock.
func replace(path string, create func(path string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp := path + "." + rand.Text() + ".incomplete"
	err := create(temp)
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		if left := os.Remove(temp); !errors.Is(left, os.ErrNotExist) {
			return errors.Join(err, left)
		}
	}
	return err
}
