package tokimpl

import "github.com/tokgen/tokgen/runtime/internal/engine"

// Model is a whole tokenizer.
type Model = engine.Model
