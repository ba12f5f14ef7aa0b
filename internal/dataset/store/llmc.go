package store

import (
	"math"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// llm.c's header is 256 int32s: a magic number, a version, the count of tokens, and zeros.
const llmcHeaderSize = 1024

func llmcFormat() format {
	return format{
		files:  []file{{binEnding, "a dataset of the kind llmc", isLLMC}},
		narrow: uint16IDs,
		wide:   uint32IDs,
		most:   limits{tokens: math.MaxInt32},
		start: func(files atomicfile.Set, width int, _ bool) layout {
			return llmc{idArray{files[0], llmcHeaderSize, width}}
		},
	}
}

// llmcMark returns the magic number and the version, which llm.c names for GPT-2 and for Llama 3.
func llmcMark(width int) (magic, version uint32) {
	if width == 2 {
		return 20240520, 1
	}
	return 20240801, 7
}

type llmc struct{ ids idArray }

func (l llmc) write(r *Run, scratch *[]byte) error { return l.ids.put(r.ids, r.before.tokens, scratch) }

func (l llmc) finish(total counts) error {
	magic, version := llmcMark(l.ids.width)
	header := make([]byte, llmcHeaderSize)
	le.PutUint32(header, magic)
	le.PutUint32(header[4:], version)
	le.PutUint32(header[8:], uint32(total.tokens))
	_, err := l.ids.file.WriteAt(header, 0)
	return err
}

func isLLMC(name string) bool {
	narrow, _ := llmcMark(2)
	wide, _ := llmcMark(4)
	magic := le.Uint32(peek(name+binEnding, 0, 4))
	return magic == narrow || magic == wide
}
