// Package codecs has the readers of a corpus that need large libraries: zstd, Parquet and a quick gzip.
//
// Memory follows what a file holds, never what it claims. parquet-go's reader allocates for the
// sizes in a footer, a page header or a run before it has seen the data, so columns are read here
// instead: footer.go and schema.go find them, pages.go unpacks their pages and values.go decodes those.
// column.go yields one column of strings, and records.go whole rows as JSON.
package codecs

import (
	"io"

	"github.com/klauspost/compress/gzip"
)

// large is the size above which a window or a page is announced to the caller.
const large = 16 << 20

// All implements corpus.Codecs.
type All struct{}

// Gzip implements corpus.Codecs.
func (All) Gzip(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }
