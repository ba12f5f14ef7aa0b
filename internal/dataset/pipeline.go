package dataset

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/tokgen/tokgen/internal/host/corpus"
)

// A pipeline takes a fixed set of tasks round, which bounds the memory: from the reader to a worker
// that encodes, through place in the reader's order, to a worker that writes. A worker whose task is
// early leaves it for another to place, so none waits for a slower one.
type pipeline struct {
	*sharder
	stop context.CancelCauseFunc

	free, filled chan *task // each has room for every task, so sending never waits

	// Only the reader uses these.
	sent   int
	toPass chan int64 // for the next task

	turn  sync.Mutex // guards the sharder's places, and these
	early map[int]*task
	next  int
}

var (
	errAllRead     = errors.New("all input is read")
	errInterrupted = errors.New("interrupted")
)

// fill encodes the files, from where the ledger's shards end, and completes the dataset.
func (l *ledger) fill(parent context.Context, files []string) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	from := l.position()
	workers := make([]*worker, runtime.GOMAXPROCS(0))
	for i := range workers {
		workers[i] = &worker{Encoder: l.job.Encoder(), chats: l.newChatEncoder(), resumesAfterBad: l.afterBad}
	}
	tasks := 3*len(workers) + 2
	s, err := newSharder(l, tasks, stop)
	if err != nil {
		return err
	}
	p := &pipeline{
		sharder: s,
		stop:    stop,
		free:    make(chan *task, tasks),
		filled:  make(chan *task, tasks),
		toPass:  make(chan int64, 1),
		early:   map[int]*task{},
	}
	for range tasks {
		p.free <- new(task)
	}
	p.toPass <- from.Documents

	// Nobody waits for the reader, which may be stuck on a pipe.
	go func() { stop(p.read(ctx, files[from.Input:])) }()
	var working sync.WaitGroup
	for _, w := range workers {
		working.Go(func() { p.work(ctx, w) })
	}
	working.Wait()
	p.writePlaced()

	switch err = context.Cause(ctx); {
	case errors.Is(err, errAllRead):
		err = nil
	case parent.Err() != nil:
		err = errInterrupted
	}
	return s.finish(err)
}

// read returns once all that it has read is written, so that the first fault in the input is the one
// that is reported.
func (p *pipeline) read(ctx context.Context, files []string) error {
	prevBoundary := p.job.Tokenizer.Impl.Engine().PrevBoundary
	layout := p.job.Layout
	if p.job.Chat != nil {
		layout.Records = p.job.Chat.Records(layout.Field)
	}
	err := p.job.Opener.Blocks(files, layout, prevBoundary, func(b corpus.Block) (corpus.Block, error) {
		return p.exchange(ctx, b)
	})
	if stopped := p.drain(ctx); stopped != nil {
		return stopped
	}
	if err != nil {
		return err
	}
	return errAllRead
}

// exchange is the corpus.Sink that waits for a free task.
func (p *pipeline) exchange(ctx context.Context, full corpus.Block) (free corpus.Block, err error) {
	t, err := p.take(ctx)
	if err != nil {
		return free, err
	}
	free, t.Block = t.Block, full
	t.number = p.sent
	p.sent++
	t.toPass, t.passOn = nil, nil
	if full.Input == 0 && p.from.Documents > 0 {
		t.toPass, t.passOn = p.toPass, make(chan int64, 1)
		p.toPass = t.passOn
	}
	p.filled <- t
	if len(full.Data) > corpus.LongBlock { // long blocks are never in memory together
		err = p.drain(ctx)
	}
	return free, err
}

func (p *pipeline) take(ctx context.Context) (t *task, err error) {
	select {
	case t = <-p.free:
	case <-ctx.Done():
	}
	return t, ctx.Err()
}

// drain waits until every task is written.
func (p *pipeline) drain(ctx context.Context) (err error) {
	tasks := make([]*task, cap(p.free))
	for i := range tasks {
		if tasks[i], err = p.take(ctx); err != nil {
			return err
		}
	}
	for _, t := range tasks {
		p.free <- t
	}
	return nil
}

func (p *pipeline) work(ctx context.Context, w *worker) {
	for {
		// Writing comes first: it frees a task, and the ids are still in the processor's cache.
		select {
		case t := <-p.placed:
			p.write(t, &w.scratch)
			continue
		default:
		}
		select {
		case t := <-p.placed:
			p.write(t, &w.scratch)
		case t := <-p.filled:
			w.encode(t)
			p.takeTurn(ctx, t)
		case <-ctx.Done():
			return
		}
	}
}

// takeTurn places every task whose turn has come, now that t is encoded.
func (p *pipeline) takeTurn(ctx context.Context, t *task) {
	p.turn.Lock()
	defer p.turn.Unlock()
	p.early[t.number] = t
	for ctx.Err() == nil && p.early[p.next] != nil {
		due := p.early[p.next]
		delete(p.early, p.next)
		p.next++
		if err := p.place(ctx, due, p.writePlaced); err != nil {
			p.stop(err)
		}
		p.placed <- due
	}
}

func (p *pipeline) write(t *task, scratch *[]byte) {
	p.writeRuns(t, scratch)
	if len(t.Data) > corpus.LongBlock {
		*t = task{}
		*scratch = nil
	}
	p.free <- t
}

// writePlaced writes the tasks that no worker has taken.
func (p *pipeline) writePlaced() {
	var scratch []byte
	for {
		select {
		case t := <-p.placed:
			p.write(t, &scratch)
		default:
			return
		}
	}
}
