package spec

import "fmt"

// Limits on a source, all far above any published tokenizer. They bound the time and
// memory that a damaged file can cost. docs/sources.md lists them.
const (
	// MaxFileSize is the largest source, in bytes.
	MaxFileSize = 256 << 20

	maxDepth      = 64        // of JSON objects and arrays
	maxMembers    = 1 << 20   // of any object or array but the vocabulary and the merges
	maxMerges     = 1 << 23   // listed or derived
	maxTokenBytes = 1<<16 - 1 // of one token's text
	maxStageBytes = 8 << 20   // of the JSON for one stage, which is rescanned at each depth
	maxSteps      = 256       // of one stage, with its Sequences flattened
	maxPadding    = 1 << 24   // tokens in a padded row
)

// ErrTooLarge refuses a source past MaxFileSize.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)
