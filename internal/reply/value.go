package reply

import (
	"bytes"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// A value is an argument whose text does not say what it is. A string streams. Text that may be
// something else waits until that is ruled out, or until it ends.
type value struct {
	kinds    Kinds // that the schema allows
	isString bool
	waiting  []byte

	// quote is set if the value is in quotes, in which a model writes Python's escapes and its
	// template writes none. From the first backslash on, the text then waits for signs of which it is.
	quote    byte
	verbatim bool // it has what a Python string cannot have
	escaping bool // the last byte is a backslash that would start an escape
}

func (v *value) start(out *Text, kinds Kinds, s *chatfmt.State) {
	*v = value{kinds: kinds, waiting: v.waiting[:0]}
	if s.Reads == chatfmt.Quoted {
		v.quote = s.Edges[0].Atoms[0].Text[0]
	}
	if kinds == String {
		v.becomeString(out)
	}
}

func (v *value) becomeString(out *Text) {
	v.isString = true
	out.AddString(`"`)
}

// escapes reports whether a quote that came next could be an escaped one.
func (v *value) escapes() bool { return v.escaping && !v.verbatim }

func (v *value) add(out *Text, text []byte) {
	if v.isString && v.quote == 0 {
		out.AddEscaped(text)
		return
	}
	if v.quote != 0 {
		v.watch(text)
	}
	v.waiting = append(v.waiting, text...)
	if !v.isString && v.mustBeString() {
		v.becomeString(out)
	}
	if !v.isString {
		return
	}
	ready := len(v.waiting)
	if i := bytes.IndexByte(v.waiting, '\\'); i >= 0 && v.quote != 0 && !v.verbatim {
		ready = i
	}
	if ready > 0 {
		out.AddEscaped(v.waiting[:ready])
		v.waiting = append(v.waiting[:0], v.waiting[ready:]...)
	}
}

// watch looks for what Python's repr never writes.
func (v *value) watch(text []byte) {
	for _, b := range text {
		if v.escaping {
			v.verbatim = v.verbatim || strings.IndexByte(`\'"nrtxuU`, b) < 0
		} else {
			v.verbatim = v.verbatim || b == v.quote || b == '\n'
		}
		v.escaping = b == '\\' && !v.escaping
	}
}

// mustBeString reports whether the text so far rules out every other kind that is allowed.
func (v *value) mustBeString() bool {
	if v.kinds&String == 0 || len(v.waiting) == 0 {
		return false
	}
	switch b := v.waiting[0]; {
	case b == '{':
		return v.kinds&Object == 0
	case b == '[' || b == '(':
		return v.kinds&Array == 0
	case b == '-' || isDigit(b):
		return v.kinds&Number == 0
	}
	return len(v.waiting) > len("false")
}

func (v *value) finish(out *Text) {
	if !v.isString {
		if text, ok := v.kinds.Convert(v.waiting); ok {
			out.AddString(text)
			return
		}
		v.becomeString(out)
	}
	rest := v.waiting
	for v.quote != 0 && !v.verbatim && !v.escaping {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			break
		}
		out.AddEscaped(rest[:i])
		size := addEscape(out, rest[i:])
		rest = rest[i+size:]
		if size == 0 {
			break
		}
	}
	out.AddEscaped(rest)
	out.AddString(`"`)
}
