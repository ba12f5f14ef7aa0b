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
	"math"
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
	idsPath, offsetsPath := name+".npy", name+".offsets.npy"
	set, err := createArrays(files, idsPath, offsetsPath)
	if err != nil {
		return Summary{}, err
	}
	defer set.Discard()
	out := arrays{newNPY(set[0], idsPath, 'u', j.idWidth()), newNPY(set[1], offsetsPath, 'i', offsetWidth)}
	if err := j.convert(ctx, files, out); err != nil {
		return Summary{}, err
	}
	if err := errors.Join(out.ids.finish(), out.offsets.finish()); err != nil {
		return Summary{}, err
	}
	return out.summary(), set.Publish()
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

func (j *Job) convert(ctx context.Context, files []string, out arrays) error {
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
	e := j.Encoder()
	for range workers {
		go e.work(q.work, out.ids.width)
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

// arrays are the output.
type arrays struct{ ids, offsets *npyFile }

func (o arrays) write(b *block) error {
	var offset [offsetWidth]byte
	for _, end := range b.ends {
		binary.LittleEndian.PutUint64(offset[:], uint64(o.ids.length())+uint64(end))
		if err := o.offsets.write(offset[:]); err != nil {
			return err
		}
	}
	return o.ids.write(b.packed)
}

func (o arrays) summary() Summary {
	return Summary{
		IDsPath:     o.ids.path,
		OffsetsPath: o.offsets.path,
		Documents:   o.offsets.length() - 1,
		Tokens:      o.ids.length(),
		Width:       o.ids.width,
	}
}
