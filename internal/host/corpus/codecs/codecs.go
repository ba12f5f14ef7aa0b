// Package codecs has the readers of a corpus that need large libraries: zstd, Parquet and a quick gzip.
//
// Memory follows what a file holds, never what it claims. parquet-go's reader allocates for the
// sizes in a footer, a page header or a run before it has seen the data, so one column of strings is
// read here instead: footer.go finds it, pages.go unpacks its pages and values.go decodes them.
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
