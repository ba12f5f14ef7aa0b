package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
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
//	.unserved/COMMIT/PATH  says that a mirror had none, which only tokgen reads, when it cannot ask
//	trees/COMMIT.json      lists all the files, cached or not; snapshot_download writes it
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

// listed reports whether a commit's tree has a file, if the tree is known.
func (c cache) listed(commit, path string) (listed, known bool) {
	var tree struct {
		Version int                 `json:"format_version"`
		Files   map[string]struct{} `json:"files"`
	}
	data, _ := os.ReadFile(c.path("trees", commit+".json"))
	if json.Unmarshal(data, &tree) != nil || tree.Version != 1 || len(tree.Files) == 0 {
		return false, false
	}
	_, listed = tree.Files[path]
	return listed, true
}

// lacks reports whether the Hub has said that a commit has no such file.
func (c cache) lacks(commit, path string) bool {
	listed, known := c.listed(commit, path)
	return known && !listed || c.has(noExist, commit, path)
}

// seemsToLack also takes the evidence that serves only when the Hub cannot be asked.
func (c cache) seemsToLack(commit, path string) bool {
	if c.lacks(commit, path) || c.has(unserved, commit, path) {
		return true
	}
	// An older snapshot_download leaves no tree. But only the download of a whole repository
	// brings its .gitattributes.
	_, known := c.listed(commit, path)
	_, err := os.Lstat(c.snapshot(commit, path))
	return !known && err != nil && c.has("snapshots", commit, ".gitattributes")
}

func (c cache) note(note, commit, path string) {
	if c != "" && commitHash.MatchString(commit) {
		_ = atomicfile.Write(c.path(note, commit, path), nil) // no result depends on it
	}
}

var blobName = regexp.MustCompile(`^[0-9A-Za-z-]{1,128}$`)

// write stores f. An answer without a commit is not the Hub's, and has no place in the layout.
func (c cache) write(commit, path string, f file, maxSize int64) error {
	if c == "" || commit == "" {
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
	snapshot := c.snapshot(commit, path)
	target := filepath.Join(strings.Repeat("../", 2+strings.Count(path, "/")), "blobs", blob)
	err := atomicfile.Symlink(target, snapshot)
	if err != nil { // Windows keeps links for the privileged
		err = atomicfile.Write(snapshot, f.data)
	}
	return err
}

func (c cache) setCommit(revision, commit string) error {
	if c == "" || commit == "" || commitHash.MatchString(revision) || c.commit(revision) == commit {
		return nil
	}
	return atomicfile.Write(c.path("refs", revision), []byte(commit))
}
