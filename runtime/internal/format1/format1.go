// Package format1 runs packages of format 1, which declare a model as Go literals of these
// types. Their names and fields are frozen. Each turns into the engine's own value at first
// use, and a program links only those that its packages name.
package format1

import (
	"encoding/binary"
	"errors"
	"sync"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/bitsplit"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// A Table is one section of a blob.
type Table struct {
	Blob     *string
	Off, Len int
}

func (t Table) table() format.Table {
	if t.Len == 0 {
		return nil
	}
	return format.TableAt(*t.Blob, t.Off, t.Len)
}

// Model is a whole tokenizer.
type Model struct {
	Added, NormalizedAdded      AddedTokens
	Normalizers                 []Normalizer
	PreTokenizers               []PreTokenizer
	Junctions                   *Junctions
	Algorithm                   interface{ algorithm() stage.Model }
	Post                        Processor
	Decoder                     Decoder
	Vocabulary                  Vocabulary
	Boundaries                  CharTable
	AlignFirst, Lossless, Small bool

	once  sync.Once
	model *engine.Model
}

// Engine returns the model, which the first call builds.
func (m *Model) Engine() *engine.Model {
	m.once.Do(m.convert)
	if m.model == nil {
		panic(format.Mismatch)
	}
	return m.model
}

func (m *Model) convert() {
	blob := *m.Vocabulary.Text.Offsets.Blob
	if format.VersionOf(blob) != 1 {
		return
	}
	m.model = &engine.Model{
		Added: m.Added.convert(), NormalizedAdded: m.NormalizedAdded.convert(),
		Normalizers:   each(m.Normalizers, Normalizer.normalizer),
		PreTokenizers: each(m.PreTokenizers, PreTokenizer.preTokenizer),
		Junctions:     m.Junctions.convert(), Algorithm: m.Algorithm.algorithm(),
		Post: m.Post.convert(), Decoder: m.Decoder.convert(), Vocabulary: m.Vocabulary.convert(),
		Boundaries: m.Boundaries.convert(), AlignFirst: m.AlignFirst, Lossless: m.Lossless, Small: m.Small, Blob: blob,
	}
	markControls(&m.model.Added, m.model)
	markControls(&m.model.NormalizedAdded, m.model)
}

// markControls sets a flag that this format lacks, in a copy of the entries.
func markControls(tokens *added.AddedTokens, m *engine.Model) {
	v, entries := &m.Vocabulary, make([]byte, 0, len(tokens.Entries)+format.Padding)
	var outside map[uint32]string // the tokens that the model's own vocabulary lacks
	for entry := range tokens.Each {
		if entry&added.Special == 0 && outside == nil {
			outside = map[uint32]string{}
			for i := range uint32(len(v.OtherIDs) / 4) {
				outside[binary.LittleEndian.Uint32(v.OtherIDs[4*i:])] = v.Others.At(i)
			}
		}
		if entry&added.Special != 0 || added.LooksLikeControl(outside[entry&format.NoID]) {
			entry |= added.Control
		}
		entries = binary.LittleEndian.AppendUint32(entries, entry)
	}
	tokens.Entries = entries
}

func each[From, To any](from []From, convert func(From) To) (to []To) {
	for _, v := range from {
		to = append(to, convert(v))
	}
	return to
}

// CheckClassifiers compares each kernel that the CPU can run with the portable code.
func CheckClassifiers(classifiers ...*Classifier) error {
	return errors.Join(each(classifiers, func(c *Classifier) error { return c.convert().Check() })...)
}

// CheckSplitters compares each split kernel among steps with the portable path.
func CheckSplitters(steps []PreTokenizer) error {
	return bitsplit.CheckAll(each(steps, PreTokenizer.preTokenizer))
}
