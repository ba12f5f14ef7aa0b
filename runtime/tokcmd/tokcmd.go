// Package tokcmd is the program that `tokgen generate -cmd` wraps around one tokenizer.
// Only such programs import it.
package tokcmd

import (
	"github.com/tokgen/tokgen/internal/cli/verbs"
	"github.com/tokgen/tokgen/runtime/tok"
)

// An Option adds to the program. Package withchat has one.
type Option = verbs.Option

// Main runs the command line with t and exits: with 0 when done, 1 on bad input and 2 on
// wrong usage. It reads neither Parquet nor zstd; package full does.
func Main(t *tok.Tokenizer, options ...Option) { verbs.Main(t, nil, options...) }
