package tokimpl

import "github.com/tokgen/tokgen/internal/engine/post"

// Post-processing.
type (
	Processor    = post.Processor
	Slot         = post.Slot
	StoredLayout = post.StoredLayout
	Trimmer      = post.Trimmer
)
