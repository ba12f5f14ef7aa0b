package hub

import (
	"errors"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// Scheme starts a source that names a model on the Hub.
const Scheme = "hf://"

// Ref is a file or a folder in a model's repository, at a branch, tag or commit.
type Ref struct{ Repo, Revision, Path string }

// Every part of a Ref becomes a path in the cache, so none may climb out of it.
var (
	refSyntax      = regexp.MustCompile(`^(\w[\w.-]{0,95}(?:/\w[\w.-]{0,95})?)(?:@([^/]+))?(?:/([^\\?#:\x00-\x1f]+))?$`)
	revisionSyntax = regexp.MustCompile(`^\w[\w.+-]*(?:/\w[\w.+-]*)*$`)
	specialRef     = regexp.MustCompile(`^refs/(?:pr/\d+|convert/[\w.-]+)(?:/|$)`)
	commitHash     = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)
	fileEnding     = regexp.MustCompile(`(?i)\.(json|gguf|model|txt|tiktoken|spm|model\.v\d\w*)$`)
)

// ParseRef reads hf://[models/]org/model[@revision][/path]. A slash after the revision may also
// be part of it, so there can be two readings, of which the likelier comes first.
func ParseRef(source string) ([]Ref, error) {
	rest := strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(source, Scheme), "/"), "models/")
	m := refSyntax.FindStringSubmatch(rest)
	if kind, _, _ := strings.Cut(rest, "/"); kind == "datasets" || kind == "spaces" || kind == "buckets" || kind == "kernels" {
		return nil, errors.New("only models are read, not " + kind + "; download the file first")
	}
	bad := errors.New("want hf://org/model[@revision][/path]")
	if m == nil || m[2] == "" && strings.Contains(rest, "@") || strings.Contains(m[1], "..") || strings.Contains(m[1], "--") {
		return nil, bad
	}
	revision, err := url.PathUnescape(m[2])
	ref, joined := Ref{m[1], revision, m[3]}, revision+"/"+m[3]
	special := specialRef.FindString(joined)
	if special != "" {
		ref.Revision, ref.Path = strings.TrimSuffix(special, "/"), joined[len(special):]
	} else if m[2] == "" {
		ref.Revision = "main"
	}
	switch {
	case err != nil || !revisionSyntax.MatchString(ref.Revision) || strings.Contains(ref.Revision, "..") || ref.Path != "" && (!fs.ValidPath(ref.Path) || ref.Path == "."):
		return nil, bad
	case m[2] == "" || ref.Path == "" || special != "" || revision != m[2] || revision == "main" || commitHash.MatchString(revision) || !revisionSyntax.MatchString(joined):
		return []Ref{ref}, nil
	case ref.IsFile():
		return []Ref{ref, {ref.Repo, joined, ""}}, nil
	}
	return []Ref{{ref.Repo, joined, ""}, ref}, nil
}

// IsFile reports whether the path ends like the name of a file.
func (r Ref) IsFile() bool { return fileEnding.MatchString(r.Path) }

// Join returns the ref of a file in the folder r.
func (r Ref) Join(name string) Ref {
	r.Path = path.Join(r.Path, name)
	return r
}
