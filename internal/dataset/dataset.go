// Package dataset turns documents into two NumPy arrays: all their ids, and the offset at which
// each starts.
//
// One goroutine reads blocks, all cores encode them, and the caller's writes them in order. A
// fixed set of blocks goes round, which bounds the memory.
package dataset

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"runtime"
	"slices"

	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A Job says how documents are read and encoded.
type Job struct {
	Tokenizer *tok.Tokenizer
	Options   tok.Options
	Separator []tok.ID // ends each document
	Opener    *corpus.Opener
	Layout    corpus.Layout
	Progress  func(Summary) // if set, is called after each block
}

// A Summary says what has been written.
type Summary struct {
	IDsPath, OffsetsPath string
	Documents, Tokens    int64
	Width                int // of an id, in bytes
}

const offsetWidth = 8

// Write makes NAME.npy and NAME.offsets.npy from files. A fault in the input, a full disk or the
// end of ctx leaves earlier output as it was.
func (j *Job) Write(ctx context.Context, name string, files []string) (Summary, error) {
	ids, err := createNPY(name+".npy", 'u', j.idWidth())
	if err != nil {
		return Summary{}, err
	}
	defer ids.file.Discard()
	offsets, err := createNPY(name+".offsets.npy", 'i', offsetWidth)
	if err != nil {
		return Summary{}, err
	}
	defer offsets.file.Discard()
	out := output{ids, offsets}
	if err := j.convert(ctx, files, out); err != nil {
		return Summary{}, err
	}
	return out.summary(), out.publish()
}

// idWidth depends on the tokenizer alone, so that all shards of a corpus agree.
func (j *Job) idWidth() int {
	var largest tok.ID
	for _, slot := range j.Tokenizer.Impl.Engine().Post.Single {
		largest = max(largest, slot.ID)
	}
	for id := range j.Tokenizer.Vocabulary() {
		largest = max(largest, id)
	}
	if largest > math.MaxUint16 {
		return 4
	}
	return 2
}

// frame returns what surrounds each document.
func (j *Job) frame() (before, after []tok.ID) {
	if !j.Options.AddSpecial {
		return nil, j.Separator
	}
	template := &j.Tokenizer.Impl.Engine().Post
	return template.Before, slices.Concat(template.After, j.Separator)
}

func (j *Job) convert(ctx context.Context, files []string, out output) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	workers := runtime.GOMAXPROCS(0)
	q := newQueue(2*workers + 2)
	var readErr error
	go func() {
		defer q.close()
		readErr = j.Opener.Blocks(files, j.Layout, j.Tokenizer.Impl.Engine().PrevBoundary, func(b corpus.Block) (corpus.Block, error) {
			return q.exchange(ctx, b)
		})
	}()
	before, after := j.frame()
	for range workers {
		e := &encoder{Job: j, before: before, after: after, width: out.ids.width}
		go e.work(q.work)
	}
	if err := out.offsets.write(make([]byte, offsetWidth)); err != nil {
		return err
	}
	for {
		b, err := q.next(ctx)
		switch {
		case err != nil:
			return errors.New("interrupted; nothing was written")
		case b == nil:
			return readErr
		case b.err != nil:
			return b.err
		}
		if err := out.write(b); err != nil {
			return err
		}
		if j.Progress != nil {
			j.Progress(out.summary())
		}
		q.recycle(b)
	}
}

// output is the two arrays.
type output struct{ ids, offsets *npyFile }

func (o output) write(b *block) error {
	var offset [offsetWidth]byte
	for _, end := range b.ends {
		binary.LittleEndian.PutUint64(offset[:], uint64(o.ids.length())+uint64(end))
		if err := o.offsets.write(offset[:]); err != nil {
			return err
		}
	}
	return o.ids.write(b.packed)
}

func (o output) summary() Summary {
	return Summary{
		IDsPath:     o.ids.path,
		OffsetsPath: o.offsets.path,
		Documents:   o.offsets.length() - 1,
		Tokens:      o.ids.length(),
		Width:       o.ids.width,
	}
}

// publish puts the ids in place last, so that whoever finds them finds their own offsets.
func (o output) publish() error {
	if err := errors.Join(o.ids.finish(), o.offsets.finish()); err != nil {
		return err
	}
	if err := os.Remove(o.ids.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := o.offsets.file.Publish(); err != nil {
		return err
	}
	return o.ids.file.Publish()
}
