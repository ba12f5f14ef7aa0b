package store

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// A Kind is a stored format, and a flag.Value. The zero Kind is NPY.
type Kind string

// The kinds. docs/datasets.md has their layouts, which later releases keep.
const (
	NPY      Kind = "npy"
	Raw      Kind = "raw"
	Megatron Kind = "megatron"
	LLMC     Kind = "llmc"
	Parquet  Kind = "parquet"
)

// A format is what differs between kinds.
type format struct {
	files        []file // the ids come first, and so are published last
	narrow, wide dtype  // for ids that fit in 16 bits, and for others
	most         limits
	masks        maskPlace
	start        func(files atomicfile.Set, width int, masked bool) layout
}

// A maskPlace says where a format keeps a mask.
type maskPlace int

const (
	noMask     maskPlace = iota
	maskBeside           // in one more file, the last
	maskWithin
)

// A file is one of a format's.
type file struct {
	ending string
	what   string                 // with its article
	is     func(name string) bool // whether the file that is there belongs to such a dataset
}

// A dtype is the type of a stored id.
type dtype struct {
	name    string // NumPy's
	width   int
	largest uint32
}

var (
	uint16IDs = dtype{"uint16", 2, math.MaxUint16}
	uint32IDs = dtype{"uint32", 4, math.MaxUint32}
	int32IDs  = dtype{"int32", 4, math.MaxInt32}
)

// limits are what a format or its reader can count. Zero is no limit.
type limits struct{ tokens, documents, length int64 }

func (k Kind) format() (format, error) {
	switch cmp.Or(k, NPY) {
	case NPY:
		return npyFormat(), nil
	case Raw:
		return rawFormat(), nil
	case Megatron:
		return megatronFormat(), nil
	case LLMC:
		return llmcFormat(), nil
	case Parquet:
		return parquetFormat(), nil
	}
	return format{}, errors.New("the kind must be npy, raw, megatron, llmc or parquet")
}

// format is that of the kind, with the mask's file if there is to be one.
func (o Options) format() (format, error) {
	f, err := o.Kind.format()
	if err != nil || !o.Masked {
		return f, err
	}
	if f.masks == maskBeside {
		f.files = append(f.files, maskFile())
	}
	return f, o.Kind.CheckMask()
}

// String implements flag.Value.
func (k Kind) String() string { return string(cmp.Or(k, NPY)) }

// Set implements flag.Value.
func (k *Kind) Set(name string) error {
	if _, err := Kind(name).format(); err != nil {
		return err
	}
	*k = cmp.Or(Kind(name), NPY)
	return nil
}

// Paths returns the files of the dataset called name, if it has no mask. The one with the ids is first.
func (k Kind) Paths(name string) []string { return Options{Kind: k}.Paths(name) }

// Paths returns the files of the dataset called name, the one with the ids first.
func (o Options) Paths(name string) []string {
	f, _ := o.format() // an unknown kind has no files
	var paths []string
	for _, file := range f.files {
		paths = append(paths, name+file.ending)
	}
	return paths
}

// Name returns the name of the dataset whose ids are at path. A path without that file's ending is
// a name already.
func (k Kind) Name(path string) string {
	if endings := k.Paths(""); len(endings) > 0 {
		return strings.TrimSuffix(path, endings[0])
	}
	return path
}

// DType returns NumPy's name for the type of a stored id. It depends on the tokenizer's largest id
// alone, so that all shards of a corpus agree.
func (k Kind) DType(largest uint32) string {
	f, _ := k.format() // an unknown kind has no type
	return f.dtype(largest).name
}

func (f format) dtype(largest uint32) dtype {
	if largest <= math.MaxUint16 {
		return f.narrow
	}
	return f.wide
}

// check fails if a run, after which the dataset has total, takes it past a limit.
func (l limits) check(kind Kind, r *Run, total counts) error {
	switch {
	case l.tokens > 0 && total.tokens > l.tokens:
		return fmt.Errorf("the %s format holds at most %d tokens in a file; %s", kind, l.tokens, shardIt)
	case l.documents > 0 && total.documents > l.documents:
		return fmt.Errorf("the %s format holds at most %d documents in a file; %s", kind, l.documents, shardIt)
	case l.length > 0 && r.hasLongerThan(l.length):
		return fmt.Errorf("the %s format holds at most %d tokens in a document; split it, as -format lines does", kind, l.length)
	}
	return nil
}

const shardIt = "write smaller shards, with -shard-tokens"
