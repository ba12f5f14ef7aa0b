// Package tokimpl is what generated code and the generator refer to. Programs use
// package tok instead.
//
// Its names and fields are part of the format: a package generated for any supported
// format version keeps compiling against it.
package tokimpl

import (
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
)

// The format versions that this runtime reads.
const (
	MinVersion = 1
	MaxVersion = format.Version
)

// EnforceVersion is the type of two constants in generated code, which overflow and so
// fail to compile when the package's format is outside MinVersion to MaxVersion.
type EnforceVersion uint

// What passes between the steps of a pipeline.
type (
	Table        = format.Table
	Strings      = vocab.Strings
	Span         = stage.Span
	Text         = stage.Text
	Pieces       = stage.Pieces
	Buffer       = stage.Buffer
	Normalizer   = stage.Normalizer
	PreTokenizer = stage.PreTokenizer
	Matcher      = stage.Matcher
)
