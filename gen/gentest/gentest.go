// Package gentest makes tokenizers for tests without generating and compiling a package.
//
// They have the blob and the runtime of a generated one, with an interpreter in place of
// its state machines and classify kernels.
package gentest

import (
	"testing"

	"github.com/tokgen/tokgen/internal/plan"
	"github.com/tokgen/tokgen/internal/spec"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Load returns the tokenizer that a tokenizer.json describes, or fails the test.
func Load(tb testing.TB, tokenizerJSON []byte) *tok.Tokenizer {
	tb.Helper()
	t, err := spec.Parse(tokenizerJSON)
	if err != nil {
		tb.Fatal(err)
	}
	p, err := plan.Compile(t, false)
	if err != nil {
		tb.Fatal(err)
	}
	return &tok.Tokenizer{Impl: p.Pipeline()}
}
