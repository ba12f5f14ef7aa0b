package tokimpl

import "github.com/tokgen/tokgen/runtime/internal/scan"

// Classifier maps characters to atoms.
type Classifier = scan.Classifier

// The bytes that a Classifier writes.
const (
	AtomTail  = scan.Tail
	AtomEnd   = scan.End
	AtomSlack = scan.Slack
	MaxAtoms  = scan.MaxAtoms
)

// The layout of a Classifier's table.
const (
	AtomRowSize     = scan.RowSize
	AtomIndexOffset = scan.IndexOffset
	AtomHeadSize    = scan.HeadSize
)
