// Package store writes the ids of documents in the formats that trainers read.
//
// One goroutine at a time reserves room for each run of ids, in order. That only counts. Any
// goroutine then packs a run and writes it at its place, so writing is spread over the cores, and
// nothing is kept in memory for a document.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// Options say what a dataset is to hold.
type Options struct {
	Kind    Kind
	Masked  bool     // each id has a mask
	Largest uint32   // the largest id that can occur
	Inputs  []string // files and folders that the output must keep clear of
}

// A Summary says what has been written.
type Summary struct {
	Paths             []string
	Documents, Tokens int64
	EmptyMasks        int64  // documents with nothing under their mask
	DType             string // NumPy's name for the type of an id
}

// A Writer makes one dataset or shard. Its paths stay as they were until Commit.
type Writer struct {
	name    string
	options Options
	paths   []string
	dtype   dtype
	most    limits
	files   atomicfile.Set
	layout  layout
	total   counts
	empty   int64 // masks
}

// A layout puts runs into the files of one kind.
type layout interface {
	write(r *Run, scratch *[]byte) error
	finish(total counts) error
}

// A planner is a layout in which a run's place does not follow from the counts before it.
type planner interface{ plan(r *Run) }

type counts struct {
	tokens, documents int64
	unended           int64 // the tokens after the last document's end
}

// Create starts the dataset called name, and makes its folder. The caller defers Discard.
func Create(name string, o Options) (*Writer, error) {
	if err := Check(name, o); err != nil {
		return nil, err
	}
	f, err := o.format()
	if err != nil {
		return nil, err
	}
	w := &Writer{name: name, options: o, paths: o.Paths(name), dtype: f.dtype(o.Largest), most: f.most}
	folder, _ := filepath.Split(name)
	if err := os.MkdirAll(folder+".", 0o777); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", w.paths[0], err)
	}
	if w.files, err = atomicfile.Create(w.paths...); err != nil {
		return nil, err
	}
	w.layout = f.start(w.files, w.dtype.width, o.Masked)
	return w, nil
}

// A Run is ids that have their place in a dataset.
type Run struct {
	layout layout
	ids    []uint32
	mask   []bool
	ends   []int
	before counts
	pages  []page
	groups []rowGroup // that the run has closed
}

// Reserve gives ids the next place. Calls come one at a time. ends are the lengths of ids at which
// documents end, and ids after the last belong to a document that a later run ends. If the dataset is
// Masked, mask has an element for each id, and a run is whole documents.
func (w *Writer) Reserve(ids []uint32, mask []bool, ends []int) (Run, error) {
	r := Run{layout: w.layout, ids: ids, mask: mask, ends: ends, before: w.total}
	total := w.total
	total.tokens += int64(len(ids))
	total.documents += int64(len(ends))
	total.unended += int64(len(ids))
	if len(ends) > 0 {
		total.unended = int64(len(ids) - ends[len(ends)-1])
	}
	if err := w.most.check(w.options.Kind, &r, total); err != nil {
		return Run{}, err
	}
	if p, ok := w.layout.(planner); ok {
		p.plan(&r)
	}
	if w.options.Masked {
		w.empty += r.emptyMasks()
	}
	w.total = total
	return r, nil
}

// Write stores the run, whose slices must be unchanged. Several runs can be written at once,
// each with its own scratch, which is kept for the next call.
func (r Run) Write(scratch *[]byte) error { return r.layout.write(&r, scratch) }

// lengths yields the length of each document that ends in the run.
func (r *Run) lengths(yield func(int64) bool) {
	start := -r.before.unended
	for _, end := range r.ends {
		if !yield(int64(end) - start) {
			return
		}
		start = int64(end)
	}
}

func (r *Run) hasLongerThan(most int64) bool {
	rest := r.before.unended + int64(len(r.ids))
	if rest <= most {
		return false
	}
	for length := range r.lengths {
		if length > most {
			return true
		}
		rest -= length
	}
	return rest > most
}

// Commit completes the files, syncs them and publishes them together. Every Write has returned.
func (w *Writer) Commit() (Summary, error) {
	if w.total.unended > 0 {
		return Summary{}, errors.New("the last document has no end")
	}
	if err := w.layout.finish(w.total); err != nil {
		return Summary{}, err
	}
	if err := checkNoStaleMask(w.name, w.options); err != nil { // another run may have left one since Create
		return Summary{}, err
	}
	if err := w.files.Publish(); err != nil {
		return Summary{}, err
	}
	return Summary{Paths: w.paths, Documents: w.total.documents, Tokens: w.total.tokens, EmptyMasks: w.empty, DType: w.dtype.name}, nil
}

// Discard removes the files, unless they have been published.
func (w *Writer) Discard() { w.files.Discard() }
