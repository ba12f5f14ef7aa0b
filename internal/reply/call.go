package reply

import (
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// maxField bounds a name, an id or a key.
const maxField = 1024

// A draft is the call that is being read. The zero draft has none yet.
type draft struct {
	*Call
	key     string // of the argument that comes next
	members bool   // the arguments come one by one, and their brace is open
}

func (d *draft) start() *Call {
	if d.Call == nil {
		d.Call = new(Call)
	}
	return d.Call
}

// readField reads a name, an id or a key.
func (r *Reader) readField() bool {
	in := &r.in
	if r.field < 0 {
		r.at = in.pastSpace(r.at)
		if r.at == len(in.Bytes) {
			return false
		}
		r.field = r.at
	}
	for ; r.at < len(in.Bytes); r.at++ {
		b := in.Bytes[r.at]
		if startsMarker(r.state, b) || IsSpace(b) {
			m := r.match(r.at)
			if m.pending {
				return false
			}
			if m.edge != nil {
				r.follow(m)
				return true
			}
		}
		barred := b < ' ' || in.Origins[r.at] == Control || strings.IndexByte(r.state.Barred, b) >= 0 && !r.spellsTool()
		if barred || r.at-r.field >= maxField {
			r.giveUp()
			return true
		}
	}
	return false
}

// spellsTool reports whether the name so far, with the byte at hand, starts one of the tools'.
func (r *Reader) spellsTool() bool {
	name := string(r.in.Bytes[r.field : r.at+1])
	if r.state.Reads == chatfmt.NamedID {
		_, name, _ = strings.Cut(name, ".")
	}
	return r.state.Reads != chatfmt.Key && name != "" && r.tools.hasPrefix(name)
}

// leave finishes what the state has read, and reports whether that is sound.
func (r *Reader) leave() bool {
	switch r.state.Reads {
	case chatfmt.Name:
		return r.setName(r.fieldText())
	case chatfmt.ID:
		r.call.start().setID(r.fieldText())
	case chatfmt.NamedID:
		r.call.start().setID(r.fieldText())
		return r.setName(r.nameIn(r.fieldText()))
	case chatfmt.Key:
		r.call.key = r.fieldText()
	case chatfmt.Raw, chatfmt.Quoted:
		r.value.finish(&r.call.Arguments)
	}
	return true
}

func (r *Reader) fieldText() string { return string(r.in.Bytes[r.field:r.at]) }

func (r *Reader) setName(name string) bool {
	c := r.call.start()
	if name == "" || c.Name != "" && c.Name != name || r.guessed && !r.tools.Has(name) {
		return false
	}
	c.Name = name
	return true
}

// nameIn returns the name in an id such as functions.NAME:3, or nothing. Without both of those
// affixes it must be a tool's.
func (r *Reader) nameIn(id string) string {
	name := id
	if i := strings.LastIndexByte(id, ':'); i >= 0 && strings.Trim(id[i+1:], "0123456789") == "" {
		name = id[:i]
	}
	if r.tools.Has(name) {
		return name
	}
	if _, rest, dotted := strings.Cut(name, "."); dotted && (name != id || r.tools.Has(rest)) {
		return rest
	}
	return ""
}

// startField prepares for the state that is entered, and reports whether that may come here.
func (r *Reader) startField() bool {
	switch s := r.state; s.Reads {
	case chatfmt.Arguments:
		r.literal.Start(r.grammar.Quote, true)
		if r.call.start().Arguments.Len() > 0 {
			return false
		}
	case chatfmt.Literal:
		r.startMember()
		r.literal.Start(r.grammar.Quote, false)
	case chatfmt.Raw, chatfmt.Quoted:
		r.startMember()
		kinds := String
		if s.Typed {
			kinds = r.parameter(r.call.key).Kinds()
		}
		r.value.start(&r.call.Arguments, kinds, s)
	case chatfmt.Nested:
		r.elements = append(r.elements[:0], element{key: r.call.key, schema: r.parameter(r.call.key)})
		return true
	default:
		return true
	}
	r.startStreaming()
	return true
}

func (r *Reader) parameter(key string) Schema { return r.tools.Parameter(r.call.start().Name, key) }

func (r *Reader) startMember() {
	arguments := &r.call.start().Arguments
	if r.call.members {
		arguments.AddString(", ")
	} else {
		arguments.AddString("{")
	}
	r.call.members = true
	arguments.AddQuoted(r.call.key)
	arguments.AddString(": ")
}

// startStreaming announces the call, unless that would send it without its name or id, or on a doubt.
func (r *Reader) startStreaming() {
	if r.call.Name == "" {
		return
	}
	r.guessed = false
	awaitsID := r.grammar.LateID && r.call.ID == ""
	if !awaitsID && r.home.Reads != chatfmt.Reasoning {
		r.Announce(r.call.Call)
	}
}

func (r *Reader) readLiteral() bool {
	s := r.state
	var result Result
	r.at, result = r.literal.Read(&r.call.Arguments, &r.in, r.at)
	switch result {
	case Pending:
		return false
	case No:
		r.giveUp()
		return true
	}
	if s.Reads == chatfmt.Arguments {
		r.call.Closed = true
	}
	if s.Commits {
		if !r.commit() {
			r.giveUp()
			return true
		}
		r.settle()
	}
	r.enter(s.Next)
	return true
}

// endsQuoted reports whether a marker that starts with the value's quote ends the value. After a
// backslash it may be either an escape or the end of a string that has none.
func (r *Reader) endsQuoted(at int, m match) bool {
	r.take(at)
	if !r.value.escapes() {
		return true
	}
	end := m.end
	for i := range m.edge.Ahead {
		atom := &m.edge.Ahead[i]
		start := r.in.pastSpace(end)
		end, _ = r.atom(atom, start)
		word := string(r.in.Bytes[start:end])
		declared := atom.Kind == chatfmt.Word && r.tools.Has(word) || atom.Kind == chatfmt.NextKey && r.parameter(word).IsDeclared()
		if declared || atom.Kind == chatfmt.Control && end > start {
			return true
		}
	}
	return false
}

func (r *Reader) isSlip(at int, m match) bool {
	end, _ := r.atom(&m.edge.Ahead[0], m.end)
	key := string(r.in.Bytes[m.end:end])
	framed := sharedSuffix(r.in.Bytes[:at], m.edge.Before) == len(m.edge.Before)
	return framed && key != r.call.key && r.parameter(key).IsDeclared()
}

// commit makes the call whole, and reports false if it has no name.
func (r *Reader) commit() bool {
	c := r.call.start()
	if c.Name == "" {
		return false
	}
	if r.call.members {
		c.Arguments.AddString("}")
	} else if c.Arguments.Len() == 0 {
		c.Arguments.AddString("{}")
	}
	c.Whole = true
	if r.home.Reads == chatfmt.Reasoning {
		r.held = append(r.held, c)
	} else {
		r.Announce(c)
	}
	r.call = draft{}
	r.opened, r.guessed = false, false
	return true
}

func (r *Reader) abandon() {
	if r.call.Call != nil {
		r.call.Broken = true
	}
	r.call = draft{}
}
