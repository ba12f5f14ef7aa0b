package corpus

import (
	"runtime/debug"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

const (
	// usualBlock is the size at which rows, or the parts of a long document, make a block.
	usualBlock = 256 << 10
	// LongBlock is the most bytes in a block whose memory is used again. Only text without a
	// boundary makes a longer one.
	LongBlock = 4 << 20
)

// Reclaim frees the garbage that one step has left, if it handled a huge block. The collector would
// wait until the heap had doubled, and so let the next step's memory come on top.
func Reclaim(blockSize int) {
	if blockSize > 4*LongBlock {
		debug.FreeOSMemory()
	}
}

// spread sends the documents of a long block as if each were a text file. All cores then share a
// long line, and nothing but the line itself has its size.
func (r *reader) spread(b Block) error {
	var sinkErr error
	parser := Parser{Skip: func(bad *LineError) {
		if sinkErr == nil {
			sinkErr = r.sendFault(b.Layout, bad)
		}
	}}
	err := parser.documents(&b, func(text []byte) {
		if sinkErr == nil {
			sinkErr = r.sendParts(Block{Layout: Layout{Format: Text}, File: b.File, Line: b.Line, First: true}, text)
		}
	})
	if sinkErr != nil {
		return sinkErr
	}
	return err
}

func (r *reader) sendParts(b Block, text []byte) error {
	for ; !b.Last; b.First = false {
		end := r.partEnd(text)
		b.Last = end == len(text)
		if end > LongBlock {
			b.Data = text[:end:end]
		} else {
			b.Data = r.free.Data[:0]
			b.Data = append(b.Data, text[:end]...)
		}
		if err := r.hand(b); err != nil {
			return err
		}
		text = text[end:]
	}
	return nil
}

// partEnd returns a boundary near usualBlock, or else the first that it finds, or else the text's end.
func (r *reader) partEnd(text []byte) int {
	for seen := 0; seen+usualBlock < len(text); seen += usualBlock {
		if end := r.atBoundary(stream.String(text[:seen+usualBlock]), seen); end > 0 {
			return end
		}
	}
	return len(text)
}
