package decode

import (
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// Substitute replaces a string within each token. An empty one occurs around every character.
type Substitute struct {
	Old, New   string
	NewInFirst string // takes New's place in the first token
}

func (s *Substitute) with(l *link) string {
	if l.tokens == 0 {
		return s.NewInFirst
	}
	return s.New
}

func (s *Substitute) write(l *link, text string) {
	if len(l.held) > 0 {
		text = l.hold(text)
	}
	rest := writeReplaced(l.next, text, s.Old, s.with(l))
	n := len(rest) - overlap(rest, s.Old)
	l.next.write(rest[:n])
	l.held = append(l.held[:0], rest[n:]...)
}

func (s *Substitute) end(l *link) {
	if s.Old == "" {
		l.next.write(s.with(l))
	}
	l.next.finish(view(l.held))
}

// writeReplaced writes text up to the last old in it, and returns the rest. An empty old
// is replaced before each character.
func writeReplaced(to *link, text, old, with string) (rest string) {
	for old == "" && text != "" {
		_, size := utf8.DecodeRuneInString(text)
		to.write(with)
		to.write(text[:size])
		text = text[size:]
	}
	for text != "" {
		before, after, found := strings.Cut(text, old)
		if !found {
			break
		}
		to.write(before)
		to.write(with)
		text = after
	}
	return text
}

// overlap returns the length of the longest end of text that old goes on from.
func overlap(text, old string) int {
	for n := min(len(text), len(old)-1); n > 0; n-- {
		if text[len(text)-n:] == old[:n] {
			return n
		}
	}
	return 0
}

// WordEnds replaces Suffix with a space, but in the last token with nothing.
type WordEnds struct{ Suffix string }

func (w *WordEnds) write(l *link, text string) {
	w.release(l, " ")
	text = l.hold(text)
	n := strings.Index(text, w.Suffix)
	if n < 0 {
		n = len(text) - overlap(text, w.Suffix)
	}
	if n > 0 {
		l.next.write(text[:n])
		l.held = append(l.held[:0], text[n:]...)
	}
}

func (w *WordEnds) end(l *link) {
	w.release(l, " ")
	l.kept = append(l.kept[:0], l.held...)
	l.open = true
}

func (w *WordEnds) flush(l *link) { w.release(l, "") }

// release completes the previous token, now that it is known whether it was the last.
func (w *WordEnds) release(l *link, with string) {
	if !l.open {
		return
	}
	l.open = false
	rest := writeReplaced(l.next, view(l.kept), w.Suffix, with)
	if w.Suffix == "" {
		rest = with
	}
	l.next.finish(rest)
}

// SubstituteMatches replaces the matches of a pattern within each token.
type SubstituteMatches struct {
	Matcher stage.Matcher
	New     string
	// Seams lets a stream pass text on before its token ends, and may be empty. It has a
	// row of Atoms+1 bytes for each atom: whether the matches are the same when text is cut
	// between that atom and each other one, and last whether that holds for all.
	Seams      format.Table
	Atoms      int
	Classifier *scan.Classifier
}

func (s *SubstituteMatches) write(l *link, text string) {
	seen := len(l.held)
	text = l.hold(text)
	if !l.eager || len(s.Seams) == 0 {
		return
	}
	if n := s.lastSeam(text, seen); n > 0 {
		s.replace(l, text[:n])
		l.held = append(l.held[:0], text[n:]...)
	}
}

// lastSeam returns the last place at or after from where text may be cut, or zero.
func (s *SubstituteMatches) lastSeam(text string, from int) int {
	right := s.Atoms
	for at := len(text); at >= max(from, 1); {
		r, size := utf8.DecodeLastRuneInString(text[:at])
		left := int(s.Classifier.Atom(r))
		if s.Seams.String()[left*(s.Atoms+1)+right] != 0 {
			return at
		}
		at -= size
		right = left
	}
	return 0
}

func (s *SubstituteMatches) end(l *link) {
	s.replace(l, view(l.held))
	l.next.end()
}

func (s *SubstituteMatches) replace(l *link, text string) {
	l.buf.Starts = s.Matcher.AppendMatches(l.buf.Starts[:0], text, &l.buf)
	var at uint32
	for bounds := l.buf.Starts; len(bounds) >= 2; bounds = bounds[2:] {
		l.next.write(text[at:bounds[0]])
		l.next.write(s.New)
		at = bounds[1]
	}
	l.next.write(text[at:])
}
