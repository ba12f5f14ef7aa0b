package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tokgen/tokgen/internal/dataset/store"
	"github.com/tokgen/tokgen/internal/host/corpus"
)

// A ledger knows what a run has published. It keeps that in the manifest, if the job has one. A
// shard is listed only once it is synced, so the manifest never promises more than a crash leaves.
type ledger struct {
	Manifest
	job  *Job
	name string

	unlock   func()
	saved    fs.FileInfo // of the manifest as this run last wrote it
	resumed  bool
	afterBad bool     // the input in which the resumed shards end has had bad lines
	paths    []string // of the last shard that this run has published
}

func manifestPath(name string) string { return name + ".json" }

// newLedger also finds a missing file before hours go into those ahead of it.
func (j *Job) newLedger(name string, files []string) (*ledger, error) {
	l := &ledger{job: j, name: name, unlock: func() {}}
	l.Flags = Flags{
		To:           string(j.Kind),
		ShardTokens:  j.ShardTokens,
		Format:       string(j.Layout.Format),
		Field:        asJSON(j.Layout.Field),
		Separator:    j.Separator,
		AddSpecial:   j.Options.AddSpecial,
		ParseSpecial: j.Encoder().mode().ParseSpecial,
		SkipBad:      j.SkipBad,
		Part:         j.Part.String(),
	}
	for _, pattern := range j.Include {
		l.Flags.Include = append(l.Flags.Include, asJSON(pattern))
	}
	if j.Chat != nil {
		if err := l.describeChat(); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		in, err := describe(file)
		if err != nil {
			return nil, err
		}
		l.Inputs = append(l.Inputs, in)
	}
	if !j.hasManifest() {
		return l, nil
	}
	l.Tokenizer = TokenizerHash(j.Tokenizer)
	var err error
	l.unlock, err = lock(manifestPath(name))
	return l, err
}

// asJSON returns text as it will be when the manifest is read again.
func asJSON(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func describe(file string) (Input, error) {
	in := Input{Path: asJSON(filepath.ToSlash(filepath.Clean(file)))}
	if file == corpus.Stdin {
		return in, nil
	}
	info, err := os.Stat(file)
	if err == nil && info.Mode().IsRegular() {
		in.Bytes = info.Size()
		in.Modified = info.ModTime().UTC().Format(time.RFC3339Nano)
	}
	return in, err
}

func (in Input) isPipe() bool { return in.Modified == "" }

// position returns where the listed shards end.
func (l *ledger) position() Position {
	if len(l.Shards) == 0 {
		return Position{}
	}
	return l.Shards[len(l.Shards)-1].End
}

// bytesLeft returns zero if a pipe makes them unknown.
func (l *ledger) bytesLeft() (total int64) {
	for _, in := range l.Inputs[l.position().Input:] {
		if in.isPipe() {
			return 0
		}
		total += in.Bytes
	}
	return total
}

func (l *ledger) setSkipped(skipped map[int]int64) {
	for input, count := range skipped {
		l.Inputs[input].Skipped = count
	}
}

// add lists a shard that has been published.
func (l *ledger) add(written store.Summary, end Position) (err error) {
	l.paths = written.Paths
	l.DType = written.DType
	s := Shard{Documents: written.Documents, Tokens: written.Tokens, EmptyMasks: written.EmptyMasks, End: end}
	for _, path := range written.Paths {
		s.Files = append(s.Files, asJSON(filepath.Base(path)))
	}
	if s.Bytes, err = sizeOf(written.Paths); err == nil {
		l.Shards = append(l.Shards, s)
	}
	return err
}

func sizeOf(paths []string) (total int64, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return 0, err
		}
		total += info.Size()
	}
	return total, nil
}

func (l *ledger) isLong() bool { return len(l.Inputs)+len(l.Shards) > 1000 }

func (l *ledger) save() error {
	if !l.job.hasManifest() {
		return nil
	}
	if err := l.checkOwned(); err != nil {
		return err
	}
	return l.job.do("write the manifest", func() (err error) {
		if err = l.Write(manifestPath(l.name)); err == nil {
			l.saved, err = os.Stat(manifestPath(l.name))
		}
		return err
	})
}

// checkOwned finds a second run under this name on a file system that has no locks.
func (l *ledger) checkOwned() error {
	if l.saved == nil {
		return nil
	}
	now, err := os.Stat(manifestPath(l.name))
	if err != nil || !now.ModTime().Equal(l.saved.ModTime()) || now.Size() != l.saved.Size() {
		return fmt.Errorf("another program has changed %s; give each run its own -o", manifestPath(l.name))
	}
	return nil
}

// abandon says what a run that failed has left. If it has published nothing, it leaves nothing.
func (l *ledger) abandon(cause error) error {
	if l.resumed || l.paths != nil {
		if l.job.ShardTokens == 0 {
			return cause
		}
		return fmt.Errorf("%w; -resume goes on after the finished shards", cause)
	}
	if errors.Is(cause, errInterrupted) {
		cause = fmt.Errorf("%w; nothing was written", cause)
	}
	if !l.job.hasManifest() || l.checkOwned() != nil {
		return cause
	}
	return errors.Join(cause, l.restoreEarlier())
}

func (l *ledger) summary() Summary {
	l.total()
	s := Summary{Paths: l.job.paths(l.name), Documents: l.Documents, Tokens: l.Tokens, Skipped: l.Skipped, EmptyMasks: l.EmptyMasks, DType: l.DType}
	if l.job.ShardTokens > 0 {
		s.Paths = []string{manifestPath(l.name)}
		s.Shards = len(l.Shards)
	}
	return s
}
