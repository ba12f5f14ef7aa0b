package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// cache is one repository's folder in the Hub client's cache, or empty for none:
//
//	refs/REVISION          holds a commit
//	snapshots/COMMIT/PATH  links to a blob
//	.no_exist/COMMIT/PATH  says that there is no such file
//	.unserved/COMMIT/PATH  says that a mirror had none, which only tokgen reads, and only offline
//	blobs/ETAG
type cache string

func newCache(dir, repo string) cache {
	return cache(under(dir, "models--"+strings.ReplaceAll(repo, "/", "--")))
}

// CacheFolder returns where the files of ref's repository are kept, or nothing.
func (c *Client) CacheFolder(ref Ref) string { return string(newCache(c.CacheDir, ref.Repo)) }

func (c cache) path(parts ...string) string { return under(string(c), filepath.Join(parts...)) }

// commit returns the commit that revision stood for when it was last fetched.
func (c cache) commit(revision string) string {
	if commitHash.MatchString(revision) {
		return revision
	}
	saved, _ := os.ReadFile(c.path("refs", revision)) // absent until the first download
	return commitHash.FindString(strings.TrimSpace(string(saved)))
}

// snapshot returns nothing for an unknown commit.
func (c cache) snapshot(commit, path string) string {
	if !commitHash.MatchString(commit) {
		return ""
	}
	return c.path("snapshots", commit, path)
}

// read returns a file, unless it is missing or does not have the hash that names its blob.
func (c cache) read(commit, path string, maxSize int64) ([]byte, bool) {
	blob, _ := os.Readlink(c.snapshot(commit, path)) // a copy in place of a link cannot be checked
	return readChecked(c.snapshot(commit, path), filepath.Base(blob), maxSize)
}

func (c cache) readBlob(etag string, maxSize int64) ([]byte, bool) {
	if !blobName.MatchString(etag) {
		return nil, false
	}
	return readChecked(c.path("blobs", etag), etag, maxSize)
}

func readChecked(path, etag string, maxSize int64) ([]byte, bool) {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || info.Size() > maxSize {
		return nil, false
	}
	data, err := os.ReadFile(path)
	return data, err == nil && matches(data, etag)
}

// matches reports false if etag is a hash, and not that of data. A large file's is its SHA-256,
// and any other's is its name in Git.
func matches(data []byte, etag string) bool {
	if !commitHash.MatchString(etag) {
		return true
	}
	h := sha256.New()
	if len(etag) == 2*sha1.Size {
		h = sha1.New()
		fmt.Fprintf(h, "blob %d\x00", len(data))
	}
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil)) == etag
}

const noExist, unserved = ".no_exist", ".unserved"

func (c cache) has(note, commit, path string) bool {
	_, err := os.Stat(c.path(note, commit, path))
	return err == nil && commitHash.MatchString(commit)
}

func (c cache) note(note, commit, path string) {
	if c != "" && commitHash.MatchString(commit) {
		_ = atomicfile.Write(c.path(note, commit, path), nil) // no result depends on it
	}
}

var blobName = regexp.MustCompile(`^[0-9A-Za-z-]{1,128}$`)

// write stores f. An answer without a commit is not the Hub's, and has no place in the
// layout. The ref comes last, so a reader never follows it to a missing file.
func (c cache) write(ref Ref, f file, maxSize int64) error {
	if c == "" || !commitHash.MatchString(f.commit) {
		return nil
	}
	blob := f.etag
	if !blobName.MatchString(blob) {
		blob = fmt.Sprintf("%x", sha256.Sum256(f.data))
	}
	if _, sound := c.readBlob(blob, maxSize); !sound {
		if err := atomicfile.Write(c.path("blobs", blob), f.data); err != nil {
			return err
		}
	}
	snapshot := c.snapshot(f.commit, ref.Path)
	target := filepath.Join(strings.Repeat("../", 2+strings.Count(ref.Path, "/")), "blobs", blob)
	err := atomicfile.Symlink(target, snapshot)
	if err != nil { // Windows keeps links for the privileged
		err = atomicfile.Write(snapshot, f.data)
	}
	if err != nil || ref.Revision == f.commit || c.commit(ref.Revision) == f.commit {
		return err
	}
	return atomicfile.Write(c.path("refs", ref.Revision), []byte(f.commit))
}
