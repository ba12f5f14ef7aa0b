// Package codecs has the readers of a corpus that need large libraries: zstd and Parquet.
//
// Memory follows what a file holds, never what it claims. parquet-go's reader allocates for the
// sizes in a footer, a page header or a run before it has seen the data, so one column of strings is
// read here instead: footer.go finds it, pages.go unpacks its pages and values.go decodes them.
package codecs

// All implements corpus.Codecs.
type All struct{}
