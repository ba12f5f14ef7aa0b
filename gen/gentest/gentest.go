// Package gentest makes tokenizers for tests without generating and compiling a package.
package gentest

import (
	"sync"
	"testing"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/runtime/tok"
)

// blobs has the plan of each small source that was loaded, by that source.
var blobs sync.Map

const mostKept = 1 << 20

// Load returns a new tokenizer that a tokenizer.json describes, or fails the test. It is
// what package load makes, and writes nothing to disk.
func Load(tb testing.TB, tokenizerJSON []byte) *tok.Tokenizer {
	tb.Helper()
	blob, ok := blobs.Load(string(tokenizerJSON))
	if !ok {
		p, err := plan.CompileSource(formats.Source{Data: tokenizerJSON}, false)
		if err != nil {
			tb.Fatal(err)
		}
		blob = p.Data
		if len(tokenizerJSON) <= mostKept {
			blobs.Store(string(tokenizerJSON), blob)
		}
	}
	return &tok.Tokenizer{Impl: plan.Interpret(blob.([]byte))}
}
