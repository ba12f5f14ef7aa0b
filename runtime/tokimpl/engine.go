package tokimpl

import "github.com/tokgen/tokgen/internal/engine"

// Model is a whole tokenizer.
type Model = engine.Model
