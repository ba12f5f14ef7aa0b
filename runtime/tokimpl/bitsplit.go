package tokimpl

import "github.com/tokgen/tokgen/internal/engine/bitsplit"

// The bit-parallel splitters.
type (
	BitSplitter  = bitsplit.BitSplitter
	SplitKernel  = bitsplit.SplitKernel
	SplitSampler = bitsplit.Sampler
)

// The kinds of a BitSplitter's atoms, which are their low bits.
const (
	KindPunct   = bitsplit.Punct
	KindJoiner  = bitsplit.Joiner
	KindLetter  = bitsplit.Letter
	KindNumber  = bitsplit.Number
	KindBlank   = bitsplit.Blank
	KindSpace   = bitsplit.Space
	KindNewline = bitsplit.Newline
	KindBits    = bitsplit.KindBits
)

// CheckSplitters compares each split kernel among steps with the portable path, on this
// CPU. It is for a generated package's self-test.
func CheckSplitters(steps []PreTokenizer) error { return bitsplit.CheckAll(steps) }
