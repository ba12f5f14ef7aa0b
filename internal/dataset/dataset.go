// Package dataset turns documents into the files that trainers read.
//
// All cores parse and encode blocks, and write their ids at their own places (pipeline.go). Only
// giving out those places goes in order, and one goroutine publishes the shards that are full
// (shards.go). A ledger keeps the manifest, by which a later run goes on (ledger.go, resume.go).
// Chats take the same way, with a mask beside their ids (chat.go).
package dataset

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/dataset/store"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/output"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A Job says how documents are read, encoded and stored.
type Job struct {
	Tokenizer *tok.Tokenizer
	Options   tok.Options
	Separator []tok.ID // ends each document

	Chat        ChatTemplate // if it is set, a document is a chat request, and has a mask
	ChatOptions ChatOptions

	Opener  *corpus.Opener
	Layout  corpus.Layout
	Include corpus.Include
	Part    Part
	SkipBad bool

	Kind        store.Kind
	ShardTokens int64 // zero for no shards
	Resume      bool

	// These may be nil. No two calls are made at once.
	Progress func(Progress) // after each block
	Note     func(string)   // what the user should know

	// step lets a test stop the job wherever it is about to change what is published.
	step func(name string) error
}

// Progress says how far a job is.
type Progress struct {
	File         string
	Input, Files int   // File's index, and how many there are
	Bytes        int64 // that this run has to read in all, or zero if that is not known
	Tokens       int64
}

// A Summary says what has been written, by this run and those that it resumed.
type Summary struct {
	Paths                      []string // of the files or, if there are shards, of the manifest
	Shards                     int
	Documents, Tokens, Skipped int64
	EmptyMasks                 int64
	DType                      string
}

// A Part is every Count-th input file, starting with the one at Index. The zero Part is all of
// them. It is a flag.Value.
type Part struct{ Index, Count int }

func (p *Part) String() string {
	if p.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", p.Index, p.Count)
}

// Set implements flag.Value.
func (p *Part) Set(value string) error {
	index, count, _ := strings.Cut(value, "/")
	i, errIndex := strconv.Atoi(index)
	n, errCount := strconv.Atoi(count)
	if errIndex != nil || errCount != nil || i < 0 || i >= n {
		return errors.New("it must be I/N with I from 0 to N-1, such as 0/8")
	}
	*p = Part{i, n}
	return nil
}

func (p *Part) of(files []string) (taken []string) {
	for i, file := range files {
		if p.Count == 0 || i%p.Count == p.Index {
			taken = append(taken, file)
		}
	}
	return taken
}

// Write makes the dataset called name from files and folders. A fault in the input, a full disk or
// the end of ctx leaves the finished shards or, if there are none, earlier output as it was.
func (j *Job) Write(ctx context.Context, name string, paths []string) (Summary, error) {
	outputs := j.paths(j.shardName(name, 0))
	if j.hasManifest() {
		outputs = append(outputs, manifestPath(name))
	}
	if err := output.Apart(paths, outputs...); err != nil {
		return Summary{}, err
	}
	files, err := corpus.Expand(paths, j.Include...)
	if err != nil {
		return Summary{}, err
	}
	files = j.Part.of(files)
	l, err := j.newLedger(name, files)
	if err != nil {
		return Summary{}, err
	}
	defer l.unlock()
	if err := l.claim(); err != nil {
		return Summary{}, err
	}
	if !l.Complete {
		err = l.fill(ctx, files)
	}
	if err != nil {
		return Summary{}, l.abandon(corpus.SuggestInclude(err, paths))
	}
	return l.summary(), l.removeEarlier()
}

func (j *Job) storeOptions() store.Options {
	return store.Options{Kind: j.Kind, Masked: j.Chat != nil, Largest: LargestID(j.Tokenizer)}
}

// paths returns the files of a dataset or a shard.
func (j *Job) paths(name string) []string { return j.storeOptions().Paths(name) }

func (j *Job) hasManifest() bool { return j.ShardTokens > 0 || j.Part.Count > 0 }

func (j *Job) shardName(name string, index int) string {
	if j.ShardTokens == 0 {
		return name
	}
	return ShardName(name, index)
}

func (j *Job) notef(format string, args ...any) {
	if j.Note != nil {
		j.Note(fmt.Sprintf(format, args...))
	}
}

// do makes one change to what is published.
func (j *Job) do(name string, change func() error) error {
	if j.step != nil {
		if err := j.step(name); err != nil {
			return err
		}
	}
	return change()
}
