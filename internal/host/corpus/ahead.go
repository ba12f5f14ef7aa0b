package corpus

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"sync"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

// Each core has a file open, whose goroutine unpacks it, cuts it and counts its lines, and queues
// the blocks. The caller's goroutine only passes them on, one file after the other.
//
// A compressed stream can be unpacked from its start alone, and the output has an order. So a later
// file's work must wait in memory, and deepQueue bounds it: of a file that is much longer, all the
// rest is unpacked by one core once its turn has come.
//
// Whatever needs much memory, such as a long line, waits for its file's turn, so there is one at a time.

const (
	// blockMemory holds usualBlock bytes and what is left of the line before them.
	blockMemory = usualBlock + usualBlock/4
	// A queue's length is in units of blockMemory.
	deepQueue    = 128
	shallowQueue = 4
)

var errStopped = errors.New("an earlier block has ended the reading")

// Blocks cuts files into blocks, and gives them to sink in order, from one goroutine at a time. A
// text is cut where prevBoundary allows, which is a model's. No cut depends on timing or on the
// number of cores. The error is the first in that order; the sink's own comes back as it is.
func (o *Opener) Blocks(files []string, l Layout, prevBoundary func(string, int) int, sink Sink) error {
	s := &sequence{opener: o, layout: l, atBoundary: stream.AtBoundaries(prevBoundary), sink: sink, stop: make(chan struct{})}
	defer s.running.Wait()
	defer close(s.stop)
	atOnce := min(runtime.GOMAXPROCS(0), len(files))
	depth := deepQueue
	if atOnce == 1 {
		depth = shallowQueue
	}
	var open []*queuedFile
	for i := range files {
		for next := i + len(open); next < min(i+atOnce, len(files)); next++ {
			open = append(open, s.start(files[next], next, depth))
		}
		if err := open[0].deliver(); err != nil {
			return err
		}
		open = open[1:]
	}
	return nil
}

// A sequence is one call of Blocks.
type sequence struct {
	opener     *Opener
	layout     Layout
	atBoundary stream.CutFunc
	sink       Sink
	refusal    error // the sink's

	spare   sync.Pool // of *Block
	stop    chan struct{}
	running sync.WaitGroup
}

// take returns a block whose memory is free.
func (s *sequence) take() Block {
	if b, ok := s.spare.Get().(*Block); ok {
		return *b
	}
	return Block{Data: make([]byte, 0, blockMemory)}
}

func (s *sequence) recycle(b Block) {
	if blockMemory <= cap(b.Data) && cap(b.Data) <= LongBlock {
		s.spare.Put(&Block{Data: b.Data[:0], ends: b.ends[:0]})
	}
}

// A queuedFile is a file that is being read. Outside Blocks it is nil, and always has the turn.
type queuedFile struct {
	*sequence
	own   Opener // what it has read is added to the caller's count once it has the turn
	steps chan *step
	turn  chan struct{}
	err   error // is set before steps is closed

	// These belong to the file's goroutine.
	hasTurn bool // all earlier files are done
	direct  bool // the queue is empty and the caller's goroutine idle, so this one calls the sink
}

// A step is a block, or a wish to be told when all before it have been handed over. A nil step
// stands for more memory of the block before it.
type step struct {
	block    Block
	wantTurn bool
}

func (s *sequence) start(name string, index, depth int) *queuedFile {
	f := &queuedFile{sequence: s, steps: make(chan *step, depth), turn: make(chan struct{}, 1)}
	f.own = Opener{Stdin: s.opener.Stdin, Codecs: s.opener.Codecs, queued: f}
	s.running.Go(func() {
		defer close(f.steps)
		f.err = f.read(name, index)
	})
	return f
}

func (f *queuedFile) read(name string, index int) error {
	r := reader{Opener: &f.own, input: index, atBoundary: f.atBoundary, sink: f.send, free: f.take()}
	defer func() { f.recycle(r.free) }()
	read := func() error {
		return f.own.with(name, func(in Input) error { return r.recognizeAndRead(in, f.layout) })
	}
	if info, err := os.Stat(name); name != Stdin && err == nil && info.Mode().IsRegular() {
		return read()
	}
	// A pipe may be named twice, and a read of it cannot be called off when an earlier file fails.
	return f.inTurn(read)
}

// deliver runs on the caller's goroutine until the file ends.
func (f *queuedFile) deliver() error {
	for s := range f.steps {
		switch {
		case s == nil:
		case s.wantTurn:
			f.turn <- struct{}{}
		default:
			if err := f.handOver(s.block); err != nil {
				return err
			}
		}
	}
	f.opener.Read.Add(f.own.Read.Swap(0))
	return cmp.Or(f.refusal, f.err)
}

func (f *queuedFile) handOver(b Block) error {
	f.opener.Read.Add(f.own.Read.Swap(0))
	b, f.refusal = f.sink(b)
	f.recycle(b)
	return f.refusal
}

// send is the Sink of the file's goroutine.
func (f *queuedFile) send(b Block) (Block, error) {
	if f.direct {
		err := f.handOver(b)
		return f.take(), err
	}
	err := f.enqueue(&step{block: b})
	for size := cap(b.Data); size > blockMemory && err == nil; size -= blockMemory {
		err = f.enqueue(nil)
	}
	return f.take(), err
}

func (f *queuedFile) enqueue(s *step) error {
	select {
	case f.steps <- s:
		return nil
	case <-f.stop:
		return errStopped
	}
}

// drain waits until the sink has had every block so far, of this file and of those before it.
func (f *queuedFile) drain() error {
	if err := f.enqueue(&step{wantTurn: true}); err != nil {
		return err
	}
	select {
	case <-f.turn:
		f.hasTurn = true
		return nil
	case <-f.stop:
		return errStopped
	}
}

// awaitTurn is called before much memory is taken.
func (f *queuedFile) awaitTurn() error {
	if f == nil || f.hasTurn {
		return nil
	}
	return f.drain()
}

// inTurn calls do after all earlier blocks, and passes those that it sends straight to the sink.
func (f *queuedFile) inTurn(do func() error) error {
	if f == nil || f.direct {
		return do()
	}
	if err := f.drain(); err != nil {
		return err
	}
	f.direct = true
	defer func() { f.direct = false }()
	return do()
}
