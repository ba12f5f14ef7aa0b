// Package decode turns ids back into text.
package decode

import "github.com/tokgen/tokgen/runtime/internal/vocab"

// Decoder is a file's chain of decoders.
type Decoder struct {
	Tokens vocab.Strings
}
