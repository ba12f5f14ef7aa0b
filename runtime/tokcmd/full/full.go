// Package full is package tokcmd with the readers of Parquet and zstd.
package full

import (
	"github.com/tokgen/tokgen/internal/cli/verbs"
	"github.com/tokgen/tokgen/internal/host/corpus/codecs"
	"github.com/tokgen/tokgen/runtime/tok"
	"github.com/tokgen/tokgen/runtime/tokcmd"
)

// Main runs the command line with t and exits, as tokcmd.Main does.
func Main(t *tok.Tokenizer, options ...tokcmd.Option) { verbs.Main(t, codecs.All{}, options...) }
