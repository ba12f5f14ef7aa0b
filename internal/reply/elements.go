package reply

import (
	"bytes"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// An element is a value between tags that have its key, as in <a><item>1</item></a>.
type element struct {
	key    string
	schema Schema
	kind   Kinds // Array, Object, String for any other value, or zero until its start has been seen
	filled bool  // it has a child
}

// An elementTag opens or closes an element.
type elementTag struct {
	name   string
	closes bool
	end    int
}

// readElement takes a step in the innermost element that is open.
func (r *Reader) readElement() bool {
	e := &r.elements[len(r.elements)-1]
	if e.kind == String {
		return r.readLeaf(e)
	}
	tag, result := r.elementTag(r.at)
	switch {
	case result == Pending:
		return false
	case e.kind == 0:
		r.startElement(e, tag)
	case result == No, tag.closes && tag.name != e.key, !tag.closes && len(r.elements) == maxDepth-1:
		r.giveUp()
	case tag.closes:
		r.call.Arguments.AddString(pick(e.kind == Array, "]", "}"))
		r.endElement(tag)
	default:
		r.startChild(e, tag)
	}
	return true
}

// startElement decides what an element is by its first tag, which is zero if it starts with text.
func (r *Reader) startElement(e *element, first elementTag) {
	kinds := e.schema.Kinds()
	isItem := first.name == r.grammar.Elements.Item
	switch {
	case first.name == "", kinds&(Array|Object) == 0, first.closes && kinds&String != 0:
		e.kind = String
	case kinds&Object == 0, kinds&Array != 0 && (isItem || first.closes):
		e.kind = Array
	default:
		e.kind = Object
	}
	if len(r.elements) == 1 {
		if e.kind == String {
			r.enter(r.state.Next)
			return
		}
		r.startMember()
		r.startStreaming()
	}
	if e.kind == String {
		r.value.start(&r.call.Arguments, kinds, r.state)
	} else {
		r.call.Arguments.AddString(pick(e.kind == Array, "[", "{"))
	}
}

func (r *Reader) startChild(parent *element, tag elementTag) {
	out := &r.call.Arguments
	if parent.filled {
		out.AddString(", ")
	}
	parent.filled = true
	child := element{key: tag.name}
	if parent.kind == Array {
		child.schema = parent.schema.Item()
	} else {
		child.schema = parent.schema.Member(tag.name)
		out.AddQuoted(tag.name)
		out.AddString(": ")
	}
	r.elements = append(r.elements, child)
	r.at = tag.end
}

// endElement leaves the closing tag of a whole argument to the grammar.
func (r *Reader) endElement(tag elementTag) {
	r.elements = r.elements[:len(r.elements)-1]
	if len(r.elements) == 0 {
		r.enter(r.grammar.Elements.Then)
	} else {
		r.at = tag.end
	}
}

// readLeaf reads the text of a child, up to the next place where its closing tag may start.
func (r *Reader) readLeaf(e *element) bool {
	start := r.grammar.Elements.Close[0].Text[0]
	if n := bytes.IndexByte(r.in.Bytes[r.at:], start); n != 0 {
		r.take(pick(n < 0, len(r.in.Bytes), r.at+n))
		return true
	}
	tag, result := r.elementTag(r.at)
	switch {
	case result == Pending:
		return false
	case tag.closes && tag.name == e.key:
		r.value.finish(&r.call.Arguments)
		r.endElement(tag)
	default:
		r.take(r.at + 1)
	}
	return true
}

func (r *Reader) elementTag(at int) (elementTag, Result) {
	g := &r.grammar.Elements
	for i, marker := range [...][]chatfmt.Atom{g.CloseItem, g.OpenItem, g.Close, g.Open} {
		end, result := r.matchAtoms(marker, at)
		if result == No || len(marker) == 0 {
			continue
		}
		tag := elementTag{name: g.Item, closes: i%2 == 0, end: end}
		if isKeyed := i >= 2; isKeyed && result == Yes {
			tag.end, result = r.in.key(end, g.End, false)
			tag.name = string(r.in.Bytes[end:tag.end])
			tag.end++
		}
		return pick(result == Yes, tag, elementTag{}), result
	}
	return elementTag{}, No
}
