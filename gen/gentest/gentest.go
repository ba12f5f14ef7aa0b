// Package gentest makes tokenizers for tests without generating and compiling a package.
package gentest

import (
	"testing"

	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Load returns the tokenizer that a tokenizer.json describes, or fails the test. It is
// [load.Bytes] without the cache.
func Load(tb testing.TB, tokenizerJSON []byte) *tok.Tokenizer {
	tb.Helper()
	m, err := load.Bytes(tokenizerJSON, load.WithCacheDir(""))
	if err != nil {
		tb.Fatal(err)
	}
	return m.Tokenizer
}
