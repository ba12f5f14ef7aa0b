package dataset

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A ChatTemplate is a model's. Package chats makes one, so that a program without links none of that.
type ChatTemplate interface {
	// Source returns the template's hash, and whether it prints the date. It fails if the template
	// can give no request a mask.
	Source() (hash string, readsClock bool, err error)
	// Records says where a file has its requests, if their messages are under field.
	Records(field string) *corpus.Records
	NewEncoder(field string, o ChatOptions) ChatEncoder
}

// A ChatEncoder is for one goroutine.
type ChatEncoder interface {
	// Append appends the ids and the mask of a record. After an error both are as they were.
	Append(ids []tok.ID, mask []bool, record []byte) ([]tok.ID, []bool, error)
}

// ChatOptions are the settings of every request.
type ChatOptions struct {
	Trusted, Verbatim bool
	// Date is what the template takes for now. A Job sets it, if it is zero, to the day on which the
	// dataset was begun.
	Date time.Time
}

// describeChat adds to the manifest what decides how a chat is encoded.
func (l *ledger) describeChat() error {
	j := l.job
	if err := j.Kind.CheckMask(); err != nil {
		return err
	}
	hash, readsClock, err := j.Chat.Source()
	if err != nil {
		return err
	}
	l.Template = hash
	l.Flags.Chat = true
	l.Flags.Trusted = j.ChatOptions.Trusted
	l.Flags.Verbatim = j.ChatOptions.Verbatim
	if readsClock {
		date := j.ChatOptions.Date
		if date.IsZero() {
			date = time.Now()
		}
		l.Flags.Date = date.Format(time.DateOnly)
	}
	return nil
}

// keepDate lets a run that is resumed on a later day go on with the prompts of the first.
func (l *ledger) keepDate(earlier *Manifest) {
	if l.Flags.Date != "" && l.job.ChatOptions.Date.IsZero() && earlier.Flags.Date != "" {
		l.Flags.Date = earlier.Flags.Date
	}
}

// newChatEncoder returns nil for a job without chats.
func (l *ledger) newChatEncoder() ChatEncoder {
	if l.job.Chat == nil {
		return nil
	}
	o := l.job.ChatOptions
	o.Date, _ = time.Parse(time.DateOnly, l.Flags.Date) // ReadManifest has checked it, and without one nothing reads the clock
	return l.job.Chat.NewEncoder(l.job.Layout.Field, o)
}

var errEmptyMask = errors.New("nothing is under the mask, as the assistant wrote none of this chat; it is stored all the same")

// encodeChats fills a task whose documents are chats.
func (w *worker) encodeChats(t *task) {
	w.records, t.err = t.AppendRecords(w.records[:0])
	defer clear(w.records)
	records := w.records
	// Only encoding shows which records are bad, and so how many of them the stored documents were.
	mustEncodeAll := t.toPass != nil && w.resumesAfterBad
	if !mustEncodeAll {
		t.pass(len(records))
		records = records[t.passed:]
	}
	for _, r := range records {
		err := r.Fault
		if err == nil {
			err = w.appendChat(t, r)
		}
		if err == nil {
			continue
		}
		if !w.SkipBad {
			t.err = fmt.Errorf("%w; -skip-bad passes over bad requests", t.Locate(r, err))
			break
		}
		t.skip(t.Locate(r, err))
	}
	if mustEncodeAll {
		t.pass(len(t.ends))
		t.dropPassed()
	}
}

func (w *worker) appendChat(t *task, r corpus.Record) (err error) {
	start := len(t.ids)
	if t.ids, t.mask, err = w.chats.Append(t.ids, t.mask, r.JSON); err != nil {
		return err
	}
	if len(t.unmasked) < namedBad && !slices.Contains(t.mask[start:], true) {
		t.unmasked = append(t.unmasked, t.Locate(r, errEmptyMask))
	}
	for _, id := range w.Separator {
		t.ids = append(t.ids, id)
		t.mask = append(t.mask, false)
	}
	t.ends = append(t.ends, len(t.ids))
	return nil
}

// dropPassed removes the documents that earlier shards hold.
func (t *task) dropPassed() {
	if t.passed == 0 {
		return
	}
	size := t.ends[t.passed-1]
	t.ids = slices.Delete(t.ids, 0, size)
	t.mask = slices.Delete(t.mask, 0, size)
	t.ends = slices.Delete(t.ends, 0, int(t.passed))
	for i := range t.ends {
		t.ends[i] -= size
	}
}
