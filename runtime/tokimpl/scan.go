package tokimpl

import "github.com/tokgen/tokgen/internal/engine/scan"

// Classifying.
type (
	Classifier      = scan.Classifier
	ClassifyKernel  = scan.Kernel
	ClassifyKernels = scan.Kernels
)

// The bytes that a Classifier writes.
const (
	AtomTail  = scan.Tail
	AtomEnd   = scan.End
	AtomSlack = scan.Slack
	MaxAtoms  = scan.MaxAtoms
)

// The layout of a Classifier's table, and the sizes that its kernels work in.
const (
	AtomRowSize       = scan.RowSize
	AtomIndexOffset   = scan.IndexOffset
	AtomHeadSize      = scan.HeadSize
	ClassifyBlock     = scan.Block
	ClassifyLookahead = scan.Lookahead
)

// CheckClassifiers compares each kernel that the CPU can run with the portable code.
func CheckClassifiers(classifiers ...*Classifier) error {
	for _, c := range classifiers {
		if err := c.Check(); err != nil {
			return err
		}
	}
	return nil
}
