// Package bitsplit runs the bit-parallel splitters of the common families
// of pre-tokenizers.
//
// A kernel splits a window of 64 atoms as if the text began there, keeps what is certain,
// and starts the next window at a place where no earlier text matters. The rare window
// that has no such place goes to the general steps that the splitter stands for.
package bitsplit

import (
	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/simd"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// A SplitKernel splits atoms from the offset from, which is less than to, and writes the
// offsets in (from, stop] where pieces start and end. If the pieces leave no gaps it writes
// only starts, and the end of the text counts as one. It stops at or just past to, or
// earlier at a window that it cannot decide. starts and ends hold to-from+Room offsets.
type SplitKernel = func(atoms []byte, from, to int, starts, ends []uint32) (stop, nStarts, nEnds int)

const (
	// Room covers a last window that starts just before to, and the stores past its end.
	Room = 64 + 16
	// stride bounds one call of a kernel, which the scheduler cannot interrupt.
	stride = 4 << 10
)

// A BitSplitter stands for one or more general steps that only cut, and gives their pieces.
type BitSplitter struct {
	Classifier *scan.Classifier
	Family     string      // names Kernel
	Kernel     SplitKernel `blob:"-"` // nil inside the generator
	// Gaps says that whitespace is dropped. Such a kernel decides every window.
	Gaps    bool
	General []stage.PreTokenizer
}

// Split implements stage.PreTokenizer.
func (s *BitSplitter) Split(p *stage.Pieces, buf *stage.Buffer, _ bool) {
	if s.Kernel != nil && simd.Vectors() {
		s.SplitWithKernel(p, buf)
	} else {
		s.splitGeneral(p, buf)
	}
}

// SplitWithKernel is Split for a caller who knows that the kernel can run.
func (s *BitSplitter) SplitWithKernel(p *stage.Pieces, buf *stage.Buffer) {
	switch {
	case len(p.Starts) == 0:
	case p.Tiled && len(p.Starts) == 1:
		p.Starts, p.Ends = s.split(p.S, buf)
	default:
		s.splitEach(p, buf)
	}
	p.Tiled = p.Tiled && !s.Gaps
}

// splitEach splits the pieces that an earlier step has made.
func (s *BitSplitter) splitEach(p *stage.Pieces, buf *stage.Buffer) {
	w := stage.Scratch[work](buf)
	w.starts, w.ends = w.starts[:0], w.ends[:0]
	for i, base := range p.Starts {
		starts, ends := s.split(p.S[base:p.Ends[i]], buf)
		w.starts = stage.AppendMoved(w.starts, starts, base)
		w.ends = stage.AppendMoved(w.ends, ends, base)
	}
	p.Starts, p.Ends = w.starts, w.ends
}

// split returns the pieces of a text that is not empty.
func (s *BitSplitter) split(text string, buf *stage.Buffer) (starts, ends []uint32) {
	buf.Atoms = s.Classifier.Classify(buf.Atoms, text)
	if s.Gaps {
		return s.splitGapped(len(text), buf)
	}
	bounds := buf.Starts[:0]
	bounds = append(bounds, 0)
	for at := 0; at < len(text); {
		to := min(at+stride, len(text))
		bounds = stage.Grow(bounds, to-at+Room)
		stop, n, _ := s.Kernel(buf.Atoms, at, to, bounds[len(bounds):cap(bounds)], nil)
		bounds = bounds[:len(bounds)+n]
		at = stop
		if stop < to {
			at = nextCut(buf.Atoms, stop, len(text))
			bounds = s.appendGeneral(bounds, text[:at], buf)
		}
	}
	buf.Starts = bounds
	return bounds[:len(bounds)-1], bounds[1:]
}

func (s *BitSplitter) splitGapped(size int, buf *stage.Buffer) (starts, ends []uint32) {
	starts, ends = buf.Starts[:0], buf.Ends[:0]
	if buf.Atoms[0]&KindBits < Blank {
		starts = append(starts, 0)
	}
	for at := 0; at < size; {
		to := min(at+stride, size)
		starts, ends = stage.Grow(starts, to-at+Room), stage.Grow(ends, to-at+Room)
		stop, n, m := s.Kernel(buf.Atoms, at, to, starts[len(starts):cap(starts)], ends[len(ends):cap(ends)])
		starts = starts[:len(starts)+n]
		ends = ends[:len(ends)+m]
		at = stop
	}
	buf.Starts, buf.Ends = starts, ends
	return starts, ends
}

// work is the memory of the paths that most calls do not take.
type work struct {
	stretch      stage.Pieces
	whole        [2]uint32 // the one piece that stretch starts as
	starts, ends []uint32  // for splitEach
}

func (s *BitSplitter) splitGeneral(p *stage.Pieces, buf *stage.Buffer) {
	buffers := buf.Inner(len(s.General))
	for i, step := range s.General {
		step.Split(p, &buffers[i], false)
	}
}

// appendGeneral splits text from the last of bounds on with the general steps.
func (s *BitSplitter) appendGeneral(bounds []uint32, text string, buf *stage.Buffer) []uint32 {
	w := stage.Scratch[work](buf)
	from := bounds[len(bounds)-1]
	w.whole[1] = uint32(len(text)) - from
	w.stretch = stage.Pieces{Text: stage.Text{S: text[from:]}, Starts: w.whole[:1], Ends: w.whole[1:], Tiled: true}
	s.splitGeneral(&w.stretch, buf)
	w.stretch.S = "" // the buffer must not keep the caller's text alive
	return stage.AppendMoved(bounds, w.stretch.Ends, from)
}
