package tokimpl

import "github.com/tokgen/tokgen/runtime/internal/decode"

// Decoding.
type (
	Decoder = decode.Decoder
)
