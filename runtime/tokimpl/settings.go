package tokimpl

import (
	"slices"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
)

// A reader builds the engine's values from one blob.
type reader struct {
	*Pipeline
	classifiers []*scan.Classifier // those that have kernels
	used        uint64             // a bit for each of Steps
}

// settings are a record of the blob's directory.
type settings struct {
	format.Record
	r *reader
}

func (s settings) part(name string) settings { return settings{s.Get(name), s.r} }

// optional reads a field, if it is there.
func optional[T any](s settings, name string, read func(settings) *T) *T {
	if r, ok := s.Lookup(name); ok {
		return read(settings{r, s.r})
	}
	return nil
}

func list[T any](s settings, read func(settings) T) []T {
	return format.List(s.Record, func(r format.Record) T { return read(settings{r, s.r}) })
}

func number(s settings) uint32 { return uint32(s.Number()) }

// step builds the step that s holds, if any.
func step[T any](s settings) (none T) {
	if !s.More() {
		return none
	}
	kind, r, _ := s.Next()
	for i, build := range s.r.Steps {
		if built := build(kind, settings{r, s.r}); built != nil {
			s.r.used |= 1 << i
			return built.(T)
		}
	}
	panic(format.Mismatch)
}

// code returns the generated code that s refers to, if the package has it.
func code[T any](s settings, all []T) (none T) {
	if n := s.Int("Code"); n > 0 && n <= len(all) {
		return all[n-1]
	}
	return none
}

func (s settings) chars(name string) chars.Table { return readChars(s.part(name)) }

func readChars(s settings) chars.Table {
	return chars.Table{Index: s.Table("Index"), Blocks: s.Table("Blocks"), Default: s.Uint32("Default")}
}

func (s settings) strings(name string) vocab.Strings {
	s = s.part(name)
	return vocab.Strings{Offsets: s.Table("Offsets"), Bytes: s.Table("Bytes")}
}

func (s settings) hash() vocab.PerfectHash {
	s = s.part("Hash")
	return vocab.PerfectHash{Buckets: s.Table("Buckets"), Shift: uint8(s.Int("Shift")), Slots: s.Int("Slots"), Seed: s.Get("Seed").Number()}
}

// anyKernels is a kind of step that no blob has.
const anyKernels = "kernels"

func readClassifier(s settings) *scan.Classifier {
	c := &scan.Classifier{Table: s.Table("Table"), Kernels: code(s, s.r.Classifiers)}
	for i := 0; c.Kernels == nil && i < len(s.r.Steps); i++ {
		c.Kernels, _ = s.r.Steps[i](anyKernels, s).(*scan.Kernels)
	}
	if c.Kernels != nil && !slices.ContainsFunc(s.r.classifiers, func(d *scan.Classifier) bool { return d.Kernels == c.Kernels }) {
		s.r.classifiers = append(s.r.classifiers, c)
	}
	return c
}
