package spec

import (
	"fmt"
	"strconv"
	"unicode/utf8"
)

// Limits on a source, all far above any published tokenizer. They bound the time and
// memory that a damaged file can cost. docs/sources.md lists them.
const (
	// MaxFileSize is the largest source, in bytes.
	MaxFileSize = 256 << 20

	MaxDepth      = 64        // of JSON objects and arrays
	MaxMembers    = 1 << 20   // of any object or array but the vocabulary and the merges
	MaxMerges     = 1 << 23   // listed or derived
	MaxTokenBytes = 1<<16 - 1 // of one token's text
	MaxStageBytes = 8 << 20   // of the JSON for one stage, which is rescanned at each depth
	MaxSteps      = 256       // of one stage, with its Sequences flattened
	MaxPadding    = 1 << 24   // tokens in a padded row
)

// ErrTooLarge refuses a source past MaxFileSize.
var ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)

// TooLong is the message for a token past MaxTokenBytes.
func TooLong(token string) string {
	return fmt.Sprintf("the token %s is longer than the limit of %d bytes", Quote(token), MaxTokenBytes)
}

// Quote makes a file's text short and harmless enough for a terminal.
func Quote(s string) string {
	const most = 60
	if utf8.RuneCountInString(s) > most {
		return fmt.Sprintf("%.*q...", most, s)
	}
	return strconv.Quote(s)
}
