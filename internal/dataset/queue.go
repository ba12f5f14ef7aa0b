package dataset

import (
	"context"

	"github.com/tokgen/tokgen/internal/host/corpus"
)

// A block is a part of the input, and what it is encoded to.
type block struct {
	corpus.Block

	encoded chan struct{} // signals that the rest is set
	packed  []byte        // the ids as they are stored
	ends    []int         // of the documents that end here, in ids from the block's start
	err     error
}

// queue hands blocks to workers in any order and to the writer in the reader's. Each
// channel has room for every block, so sending never waits.
type queue struct{ free, work, ordered chan *block }

func newQueue(blocks int) queue {
	q := queue{make(chan *block, blocks), make(chan *block, blocks), make(chan *block, blocks)}
	for range blocks {
		q.free <- &block{encoded: make(chan struct{}, 1)}
	}
	return q
}

// exchange is the corpus.Sink that waits for a free block.
func (q queue) exchange(ctx context.Context, full corpus.Block) (free corpus.Block, err error) {
	b, err := receive(ctx, q.free)
	if err == nil {
		free, b.Block = b.Block, full
		q.ordered <- b
		q.work <- b
	}
	if err == nil && len(full.Data) > corpus.LongBlock {
		err = q.drain(ctx)
	}
	return free, err
}

// drain waits until every block is written, so that long ones are never in memory together.
func (q queue) drain(ctx context.Context) (err error) {
	blocks := make([]*block, cap(q.free))
	for i := range blocks {
		if blocks[i], err = receive(ctx, q.free); err != nil {
			return err
		}
	}
	for _, b := range blocks {
		q.free <- b
	}
	return nil
}

func (q queue) close() {
	close(q.work)
	close(q.ordered)
}

// next waits for the oldest block to be encoded. It returns nil after the last.
func (q queue) next(ctx context.Context) (*block, error) {
	b, err := receive(ctx, q.ordered)
	if b != nil {
		_, err = receive(ctx, b.encoded)
	}
	return b, err
}

func (q queue) recycle(b *block) {
	if len(b.Data) > corpus.LongBlock {
		*b = block{encoded: b.encoded}
	}
	q.free <- b
}

func receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
	case <-ctx.Done():
	}
	return value, ctx.Err()
}
