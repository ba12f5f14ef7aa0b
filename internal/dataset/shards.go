package dataset

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tokgen/tokgen/internal/dataset/store"
	"github.com/tokgen/tokgen/runtime/tok"
)

// mostFull is how many shards may wait to be published. It bounds the open files where the disk is
// slower than the cores.
const mostFull = 8

// A shard is an output that is being written.
type shard struct {
	*store.Writer
	tokens  int64
	end     Position
	skipped map[int]int64 // of each input, up to the end

	writes sync.WaitGroup
	fault  atomic.Pointer[error] // of a write
}

// A run is ids that have their place in a shard.
type run struct {
	store.Run
	shard *shard
}

// A sharder gives ids their places, and publishes the shards. Until finish, only its goroutine that
// publishes changes the ledger.
type sharder struct {
	job     *Job
	ledger  *ledger
	options store.Options
	from    Position
	fail    func(error)

	placed    chan *task // has room for every task
	full      chan *shard
	published chan error

	// These belong to whoever is placing.
	open          *shard // nil between shards
	created       int
	at            Position
	skipped       map[int]int64
	named         int // of the skipped lines
	namedUnmasked int
	progress      Progress
}

// newSharder starts the first shard at once, so that an output is checked before any work.
func newSharder(l *ledger, tasks int, fail func(error)) (*sharder, error) {
	s := &sharder{
		job:       l.job,
		ledger:    l,
		options:   l.job.storeOptions(),
		from:      l.position(),
		fail:      fail,
		placed:    make(chan *task, tasks),
		full:      make(chan *shard, mostFull),
		published: make(chan error, 1),
		created:   len(l.Shards),
		skipped:   map[int]int64{},
		progress:  Progress{Files: len(l.Inputs), Bytes: l.bytesLeft(), Tokens: l.Tokens},
	}
	if err := s.create(); err != nil {
		return nil, err
	}
	go func() { s.published <- s.publishAll() }()
	return s, nil
}

func (s *sharder) create() error {
	w, err := store.Create(s.job.shardName(s.ledger.name, s.created), s.options)
	if err != nil {
		return err
	}
	s.open = &shard{Writer: w}
	s.created++
	return nil
}

// place reserves room for the next task of the input. Even if it fails, t's runs must be written.
// writePlaced must write the tasks that were placed before.
func (s *sharder) place(ctx context.Context, t *task, writePlaced func()) error {
	s.account(t)
	ids, ends := t.ids, t.ends
	for (len(ids) > 0 || len(ends) > 0) && ctx.Err() == nil {
		if s.open == nil {
			if err := s.create(); err != nil {
				return err
			}
		}
		last, _ := slices.BinarySearchFunc(ends, s.job.ShardTokens-s.open.tokens, func(end int, room int64) int {
			return cmp.Compare(int64(end), room)
		})
		if s.job.ShardTokens == 0 || last == len(ends) {
			return cmp.Or(s.reserve(t, ids, ends), t.err)
		}
		size := ends[last]
		if err := s.reserve(t, ids[:size], ends[:last+1]); err != nil {
			return err
		}
		s.close(t, writePlaced)
		ids, ends = ids[size:], ends[last+1:]
		for i := range ends {
			ends[i] -= size
		}
	}
	return t.err
}

// account notes where in the input t is, and tells the user.
func (s *sharder) account(t *task) {
	input := s.from.Input + t.Input
	if input != s.at.Input {
		s.at = Position{Input: input}
	}
	s.at.Documents += t.passed
	if t.skipped > 0 {
		s.skipped[input] += t.skipped
	}
	for _, bad := range t.bad[:min(len(t.bad), namedBad-s.named)] {
		s.job.notef("skipped %v", bad)
		s.named++
	}
	for _, chat := range t.unmasked[:min(len(t.unmasked), namedBad-s.namedUnmasked)] {
		s.job.notef("%v", chat)
		s.namedUnmasked++
	}
	s.progress.File, s.progress.Input = t.File, input
	s.progress.Tokens += int64(len(t.ids))
	if s.job.Progress != nil {
		s.job.Progress(s.progress)
	}
}

func (s *sharder) reserve(t *task, ids []tok.ID, ends []int) error {
	var mask []bool
	if s.options.Masked {
		mask = t.mask[t.reserved:][:len(ids)]
	}
	t.reserved += len(ids)
	reserved, err := s.open.Reserve(ids, mask, ends)
	if err != nil {
		return err
	}
	s.at.Documents += int64(len(ends))
	s.open.end = s.at
	s.open.tokens += int64(len(ids))
	s.open.writes.Add(1)
	t.runs = append(t.runs, run{reserved, s.open})
	return nil
}

// close hands the open shard over to be published.
func (s *sharder) close(t *task, writePlaced func()) {
	s.open.skipped = maps.Clone(s.skipped)
	if len(s.full) == cap(s.full) {
		// The shards ahead may be waiting for these very writes, and every other worker for its turn.
		s.writeRuns(t, new([]byte))
		writePlaced()
	}
	s.full <- s.open
	s.open = nil
}

// writeRuns may be called by any goroutine.
func (s *sharder) writeRuns(t *task, scratch *[]byte) {
	for _, r := range t.runs {
		if err := r.Write(scratch); err != nil {
			r.shard.fault.Store(new(err))
			s.fail(err)
		}
		r.shard.writes.Done()
	}
	clear(t.runs)
	t.runs = t.runs[:0]
}

// publishAll publishes the full shards in order, up to the first that fails.
func (s *sharder) publishAll() (err error) {
	var saved time.Time
	unsaved := false
	for full := range s.full {
		full.writes.Wait()
		if err == nil {
			err = s.publish(full)
			unsaved = unsaved || err == nil
		}
		full.Discard()
		// To write a long manifest for each of many tiny shards would take quadratic time.
		canWait := s.ledger.isLong() && len(s.full) > 0 && time.Since(saved) < time.Second
		if unsaved && (err != nil || !canWait) {
			err = cmp.Or(err, s.ledger.save())
			saved = time.Now()
			unsaved = false
		}
		if err != nil {
			s.fail(err)
		}
	}
	return err
}

func (s *sharder) publish(full *shard) error {
	if fault := full.fault.Load(); fault != nil {
		return *fault
	}
	if err := s.ledger.checkOwned(); err != nil {
		return err
	}
	return s.job.do("publish a shard", func() error {
		written, err := full.Commit()
		if err != nil {
			return err
		}
		s.ledger.setSkipped(full.skipped)
		return s.ledger.add(written, full.end)
	})
}

// finish comes after the last write. It waits for the full shards and, unless the job has stopped
// for a cause, completes the dataset.
func (s *sharder) finish(cause error) error {
	close(s.full)
	last := s.open
	if last != nil {
		defer last.Discard()
	}
	if err := cmp.Or(cause, <-s.published); err != nil {
		return err
	}
	hasDocuments := last != nil && last.end.Documents > 0
	if !hasDocuments && len(s.ledger.Shards) == 0 && len(s.skipped) > 0 {
		return errors.New("every line is bad, so nothing was written; check -format and -field")
	}
	if hasDocuments || s.job.ShardTokens == 0 {
		if err := s.publish(last); err != nil {
			return err
		}
	}
	s.ledger.setSkipped(s.skipped)
	s.ledger.Complete = true
	return s.ledger.save()
}
