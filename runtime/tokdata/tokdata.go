// Package tokdata writes the shards and the manifest of "tokgen dataset", for a program that reads
// and spreads the work in its own way. docs/datasets.md has the formats.
package tokdata

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/dataset/store"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A Kind is a stored format, and a flag.Value. The zero Kind is NPY.
type Kind = store.Kind

// The kinds, as -to names them.
const (
	NPY      = store.NPY
	Raw      = store.Raw
	Megatron = store.Megatron
	LLMC     = store.LLMC
	Parquet  = store.Parquet
)

type (
	// A Manifest is NAME.json. Its Write method saves it, and Encode returns its content.
	Manifest = dataset.Manifest
	// Flags are the settings that decide what the shards hold.
	Flags = dataset.Flags
	// An Input is a file that documents come from.
	Input = dataset.Input
	// A Shard is the manifest's entry for what one Writer wrote.
	Shard = dataset.Shard
	// A Position is the place in the inputs at which a shard ends.
	Position = dataset.Position
)

// NewManifest starts a manifest. The caller adds its other flags, its inputs and its shards, and
// sets Complete once all are there.
func NewManifest(kind Kind, t *tok.Tokenizer) *Manifest {
	return &Manifest{
		Tokenizer: dataset.TokenizerHash(t),
		DType:     kind.DType(dataset.LargestID(t)),
		Flags:     Flags{To: kind.String()},
	}
}

// ReadManifest reads the manifest at path.
func ReadManifest(path string) (*Manifest, error) { return dataset.ReadManifest(path) }

// ShardName returns NAME-00000 and so on.
func ShardName(name string, index int) string { return dataset.ShardName(name, index) }

// batch is how many ids or documents wait for one write.
const batch = 1 << 18

var errClosed = errors.New("the writer has been committed or discarded")

// A Writer makes one shard, or a dataset that has none. It is for one goroutine. Its files appear
// whole at Commit, and after any error they never do.
type Writer struct {
	out     *store.Writer
	largest tok.ID
	masked  bool
	ids     []tok.ID
	mask    []bool
	ends    []int
	scratch []byte
	err     error
}

// Create starts the files called name for the ids of t, and makes their folder. They may replace
// only a dataset of the same kind. The caller defers Discard.
func Create(name string, kind Kind, t *tok.Tokenizer) (*Writer, error) {
	return create(name, store.Options{Kind: kind, Largest: dataset.LargestID(t)})
}

// CreateMasked is Create for chats, as "tokgen dataset -chat" stores them. The kind is NPY, Raw or Parquet.
func CreateMasked(name string, kind Kind, t *tok.Tokenizer) (*Writer, error) {
	return create(name, store.Options{Kind: kind, Masked: true, Largest: dataset.LargestID(t)})
}

func create(name string, o store.Options) (*Writer, error) {
	out, err := store.Create(name, o)
	if err != nil {
		return nil, err
	}
	return &Writer{out: out, largest: o.Largest, masked: o.Masked}, nil
}

// Add appends a document, with its separator if it is to have one. It does not keep the slice.
func (w *Writer) Add(document []tok.ID) error {
	if w.err == nil && w.masked {
		w.err = errors.New("a writer from CreateMasked takes AddMasked")
	}
	return w.add(document, nil)
}

// AddMasked is Add for a writer from CreateMasked. It takes what AppendEncodeMasked of package chat returns.
func (w *Writer) AddMasked(document []tok.ID, mask []bool) error {
	switch {
	case w.err != nil:
	case !w.masked:
		w.err = errors.New("a writer from Create has no place for a mask; use CreateMasked")
	case len(mask) != len(document):
		w.err = fmt.Errorf("the document has %d ids, and its mask %d elements", len(document), len(mask))
	}
	return w.add(document, mask)
}

func (w *Writer) add(document []tok.ID, mask []bool) error {
	if w.err == nil && len(document) > 0 && slices.Max(document) > w.largest {
		w.err = fmt.Errorf("%d is not an id of the tokenizer", slices.Max(document))
	}
	if w.err != nil {
		return w.err
	}
	w.ids = append(w.ids, document...)
	w.mask = append(w.mask, mask...)
	w.ends = append(w.ends, len(w.ids))
	if max(len(w.ids), len(w.ends)) >= batch {
		w.err = w.flush()
	}
	return w.err
}

func (w *Writer) flush() error {
	run, err := w.out.Reserve(w.ids, w.mask, w.ends)
	if err != nil {
		return err
	}
	w.ids, w.mask, w.ends = w.ids[:0], w.mask[:0], w.ends[:0]
	return run.Write(&w.scratch)
}

// Commit completes the files, syncs them and gives them their names.
func (w *Writer) Commit() (Shard, error) {
	defer w.Discard()
	if w.err != nil {
		return Shard{}, w.err
	}
	if err := w.flush(); err != nil {
		return Shard{}, err
	}
	written, err := w.out.Commit()
	if err != nil {
		return Shard{}, err
	}
	shard := Shard{Documents: written.Documents, Tokens: written.Tokens, EmptyMasks: written.EmptyMasks}
	for _, path := range written.Paths {
		info, err := os.Stat(path)
		if err != nil {
			return Shard{}, err
		}
		shard.Files = append(shard.Files, filepath.Base(path))
		shard.Bytes += info.Size()
	}
	return shard, nil
}

// Discard removes the files, unless they have been committed.
func (w *Writer) Discard() {
	w.out.Discard()
	w.err = errClosed
}
