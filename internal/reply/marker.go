package reply

import (
	"bytes"
	"slices"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// These bound the work at each place where a marker may start.
const (
	maxGap  = 128 // bytes of white space within a marker
	maxWord = 256
)

// A Result is whether something is at a place in the input.
type Result uint8

// The results.
const (
	No Result = iota
	Yes
	Pending // the input ends too soon to tell
)

// A match is the edge that starts at a place, if there is one.
type match struct {
	edge    *chatfmt.Edge
	end     int  // of its marker
	pending bool // only more input can tell
}

func startsMarker(s *chatfmt.State, b byte) bool { return s.Starts[b>>6]>>(b&63)&1 != 0 }

func (r *Reader) match(at int) match {
	cutCall := false
	for i := range r.state.Edges {
		e := &r.state.Edges[i]
		if e.Opens && at < r.plainUntil {
			continue
		}
		end, result := r.matchEdge(e, at)
		switch {
		case result == Yes:
			r.Incomplete = r.Incomplete || cutCall && r.in.pastSpace(end) < len(r.in.Bytes)
			return match{edge: e, end: end}
		case result == Pending && !r.ended:
			return match{pending: true}
		case result == Pending && e.Opens && !e.Bare:
			cutCall = true
		}
	}
	r.Incomplete = r.Incomplete || cutCall
	return match{}
}

func (r *Reader) matchEdge(e *chatfmt.Edge, at int) (int, Result) {
	end, result := r.matchAtoms(e.Atoms, at)
	if result != Yes || len(e.Ahead) == 0 {
		return end, result
	}
	reached, result := r.matchAtoms(e.Ahead, end)
	if result == Pending && r.ended && e.Commits && reached > end {
		return end, Yes // what is missing comes after the call
	}
	return end, result
}

// matchAtoms returns the end of the last atom that matched.
func (r *Reader) matchAtoms(atoms []chatfmt.Atom, at int) (int, Result) {
	in := &r.in
	for i := range atoms {
		start := at
		for atoms[i].Kind != chatfmt.Space && start < len(in.Bytes) && start-at < maxGap && IsSpace(in.Bytes[start]) {
			start++
		}
		end, result := r.atom(&atoms[i], start)
		if result != Yes {
			return at, result
		}
		at = end
	}
	return at, Yes
}

// atom is Input.Atom, and also matches those that depend on the call.
func (r *Reader) atom(a *chatfmt.Atom, at int) (int, Result) {
	switch a.Kind {
	case chatfmt.SameKey:
		return r.in.spelling(r.call.key, at, Control)
	case chatfmt.NextKey:
		end, result := r.in.key(at, a.Text[0], r.ended)
		key := bytes.TrimRight(r.in.Bytes[at:end], " ")
		isName := !slices.ContainsFunc(key, func(b byte) bool { return !isWordByte(b) })
		if result == Yes && !isName && !r.parameter(string(key)).IsDeclared() {
			return at, No
		}
		return end, result
	}
	return r.in.Atom(a, at, r.ended)
}

// Atom matches one atom at a place, and returns its end. ended says that no more input will come.
func (in *Input) Atom(a *chatfmt.Atom, at int, ended bool) (int, Result) {
	if at == len(in.Bytes) {
		return at, Pending
	}
	switch a.Kind {
	case chatfmt.Ordinary:
		return in.spelling(a.Text, at, Control)
	case chatfmt.Control:
		return in.spelling(a.Text, at, Ordinary)
	case chatfmt.Digits:
		return in.span(at, isDigit, ended)
	case chatfmt.Word:
		return in.span(at, isWordByte, ended)
	case chatfmt.Tag:
		return in.tag(at)
	}
	if IsSpace(in.Bytes[at]) {
		return at + 1, Yes
	}
	return at, No
}

func (in *Input) spelling(text string, at int, wrong Origin) (int, Result) {
	for i := range len(text) {
		if at+i == len(in.Bytes) {
			return at, Pending
		}
		if in.Bytes[at+i] != text[i] || in.Origins[at+i] == wrong {
			return at, No
		}
	}
	return at + len(text), Yes
}

func (in *Input) span(at int, holds func(byte) bool, ended bool) (int, Result) {
	end := at
	for end < len(in.Bytes) && end-at <= maxWord && holds(in.Bytes[end]) && in.Origins[end] != Control {
		end++
	}
	switch {
	case end == at || end-at > maxWord:
		return at, No
	case end == len(in.Bytes) && !ended:
		return at, Pending
	}
	return end, Yes
}

// key matches the text on one line up to a byte.
func (in *Input) key(at int, ender byte, ended bool) (int, Result) {
	if at == len(in.Bytes) {
		return at, Pending
	}
	end, result := in.span(at, func(b byte) bool { return b != ender && b >= ' ' && b != '<' }, ended)
	if result == Yes && end < len(in.Bytes) && in.Bytes[end] != ender {
		return at, No
	}
	return end, result
}

// tag matches a tag that the template does not have. It serves only within a header, which a
// marker has opened, so its origin does not matter.
func (in *Input) tag(at int) (int, Result) {
	const open, shut = "<|", "|>"
	for i := at; i < len(in.Bytes); i++ {
		b := in.Bytes[i]
		switch n := i - at; {
		case n < len(open) && b != open[n], n > maxWord:
			return at, No
		case n > len(open) && string(in.Bytes[i-1:i+1]) == shut:
			return i + 1, Yes
		case n >= len(open) && !isWordByte(b) && b != shut[0]:
			return at, No
		}
	}
	return at, Pending
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isLetterOrDigit(b byte) bool { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' }

func isWordByte(b byte) bool {
	return isLetterOrDigit(b) || b >= 0x80 || b == '_' || b == '-' || b == '.'
}
