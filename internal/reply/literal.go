package reply

import (
	"bytes"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// These keep arguments within what a request may hold, so that the message can be sent back.
const (
	maxDepth  = 128
	maxScalar = 4300 // bytes of a number, or of a key without quotes
)

// A LiteralReader turns one value into JSON as it arrives. The value may be JSON, which stays as it
// is written, or a Python literal, and its keys need no quotes. What it has written is always a
// prefix of valid JSON.
type LiteralReader struct {
	quote  chatfmt.Atom
	object bool
	kind   Kinds

	expects expectation
	closers []byte // of the containers that are open
	gap     []byte // a comma and white space, which a closing bracket would make wrong
	inside  byte   // the quote of the string that is open, or byQuoteAtom
	isKey   bool   // that string is one
	scanned int    // how much of a scalar is known to be there
	encoded Text   // an object that is written as a string
}

type expectation uint8

const (
	aValue expectation = iota
	aKey
	aColon
	aComma
	nothing
)

const byQuoteAtom = 1

// Start prepares for a value. quote, unless it is empty, also stands around a string, which then
// has no escapes. With object, the value must be one, a string that holds one, or null for none.
func (l *LiteralReader) Start(quote chatfmt.Atom, object bool) {
	*l = LiteralReader{quote: quote, object: object, closers: l.closers[:0], gap: l.gap[:0]}
}

// Read goes on from a place in the input, and returns where it stopped: after the value with Yes,
// and at the fault with No.
func (l *LiteralReader) Read(out *Text, in *Input, at int) (int, Result) {
	result := Yes
	for result == Yes && l.expects != nothing {
		switch {
		case at == len(in.Bytes):
			return at, Pending
		case l.inside != 0 && l.isEncoded():
			at, result = l.readString(&l.encoded, in, at)
		case l.inside != 0:
			at, result = l.readString(out, in, at)
		default:
			at, result = l.readToken(out, in, at)
		}
	}
	if result == Yes && l.isEncoded() && !addEncodedObject(out, l.encoded.bytes) {
		return at, No
	}
	return at, result
}

// Quote returns the byte that has opened the string which is being read, or zero outside one.
func (l *LiteralReader) Quote() byte { return l.inside }

func (l *LiteralReader) isEncoded() bool { return l.object && l.kind == String }

func (l *LiteralReader) readToken(out *Text, in *Input, at int) (int, Result) {
	b := in.Bytes[at]
	depth := len(l.closers)
	switch {
	case IsSpace(b):
		if depth > 0 {
			l.gap = append(l.gap, b)
		}
	case l.closes(b):
		out.Add(bytes.ReplaceAll(l.gap, []byte(","), nil))
		l.gap = l.gap[:0]
		l.closers = l.closers[:depth-1]
		out.AddString(pick(b == '}', "}", "]"))
		l.endValue()
	case l.expects == aComma && b == ',':
		l.gap = append(l.gap, b)
		l.expectItem()
	case l.expects == aColon && b == ':':
		l.write(out, ":")
		l.expects = aValue
	case l.expects == aComma || l.expects == aColon:
		return at, No
	default:
		return l.startValue(out, in, at)
	}
	return at + 1, Yes
}

func (l *LiteralReader) closes(b byte) bool {
	if len(l.closers) == 0 || b != l.closers[len(l.closers)-1] {
		return false
	}
	return l.expects == aComma || l.expects == aKey || l.expects == aValue && b != '}'
}

func (l *LiteralReader) expectItem() {
	l.expects = aValue
	if l.closers[len(l.closers)-1] == '}' {
		l.expects = aKey
	}
}

func (l *LiteralReader) endValue() {
	l.expects = aComma
	if len(l.closers) == 0 {
		l.expects = nothing
	}
}

func (l *LiteralReader) write(out *Text, text string) {
	out.Add(l.gap)
	l.gap = l.gap[:0]
	out.AddString(text)
}

// begin notes the kind of the outermost value, and reports whether it is allowed.
func (l *LiteralReader) begin(kind Kinds) bool {
	if len(l.closers) > 0 {
		return true
	}
	l.kind = kind
	return !l.object || kind&(Object|String|Null) != 0
}

// startValue reads the start of a value or of a key.
func (l *LiteralReader) startValue(out *Text, in *Input, at int) (int, Result) {
	if l.quote.Text != "" {
		switch end, result := in.Atom(&l.quote, at, false); result {
		case Yes:
			l.startString(out, byQuoteAtom)
			return end, Yes
		case Pending:
			return at, Pending
		}
	}
	switch b := in.Bytes[at]; b {
	case '"', '\'':
		l.startString(out, b)
	case '{', '[', '(':
		if l.expects == aKey || len(l.closers) == maxDepth || !l.begin(pick(b == '{', Object, Array)) {
			return at, No
		}
		l.write(out, pick(b == '{', "{", "["))
		l.closers = append(l.closers, pick(b == '(', ')', b+2)) // ASCII has a bracket two before its mate
		l.expectItem()
	default:
		return l.readScalar(out, in, at)
	}
	return at + 1, Yes
}

func (l *LiteralReader) startString(out *Text, quote byte) {
	l.begin(String)
	l.inside = quote
	l.isKey = l.expects == aKey
	if !l.isEncoded() {
		l.write(out, `"`)
	}
}

func (l *LiteralReader) endString(out *Text) {
	if !l.isEncoded() {
		out.AddString(`"`)
	}
	l.inside = 0
	if l.isKey {
		l.expects = aColon
	} else {
		l.endValue()
	}
}

func (l *LiteralReader) readString(out *Text, in *Input, at int) (int, Result) {
	stop, escape := l.inside, byte('\\')
	if stop == byQuoteAtom {
		stop, escape = l.quote.Text[0], l.quote.Text[0]
	}
	end := at
	for end < len(in.Bytes) && in.Bytes[end] != stop && in.Bytes[end] != escape {
		end++
	}
	out.AddEscaped(in.Bytes[at:end])
	switch {
	case end == len(in.Bytes):
		return end, Pending
	case l.inside == byQuoteAtom:
		return l.readQuoteAtom(out, in, end)
	case in.Bytes[end] == stop:
		l.endString(out)
		return end + 1, Yes
	}
	size := addEscape(out, in.Bytes[end:])
	return end + size, pick(size == 0, Pending, Yes)
}

func (l *LiteralReader) readQuoteAtom(out *Text, in *Input, at int) (int, Result) {
	end, result := in.Atom(&l.quote, at, false)
	switch result {
	case Yes:
		l.endString(out)
	case No:
		out.AddEscaped(in.Bytes[at : at+1])
		return at + 1, Yes
	}
	return end, result
}

// readScalar reads a number, a constant, or a key without quotes.
func (l *LiteralReader) readScalar(out *Text, in *Input, at int) (int, Result) {
	holds := pick(l.expects == aKey, isKeyByte, isScalarByte)
	end := at + l.scanned
	for end < len(in.Bytes) && end-at <= maxScalar && holds(in.Bytes[end]) && in.Origins[end] != Control {
		end++
	}
	word := in.Bytes[at:end]
	l.scanned = len(word)
	switch {
	case len(word) == 0 || len(word) > maxScalar:
		return end, No
	case end == len(in.Bytes):
		return at, Pending
	}
	l.scanned = 0
	if l.expects == aKey {
		l.write(out, "")
		out.AddQuoted(string(bytes.TrimRight(word, " ")))
		l.expects = aColon
		return end, Yes
	}
	text, kind := scalar(string(word))
	if kind == 0 || !l.begin(kind) {
		return end, No
	}
	if l.object && len(l.closers) == 0 {
		text = "{}"
	}
	l.write(out, text)
	l.endValue()
	return end, Yes
}

func isScalarByte(b byte) bool { return isLetterOrDigit(b) || b == '-' || b == '+' || b == '.' }

func isKeyByte(b byte) bool { return b >= ' ' && strings.IndexByte(`:,{}<"`, b) < 0 }

// ParseLiteral returns all of a text as JSON, and its kind, which is zero if it is no literal.
func ParseLiteral(text []byte) (string, Kinds) {
	var in Input
	in.Add(text, Unknown)
	in.Add([]byte{'\n'}, Unknown) // ends a scalar
	var l LiteralReader
	var out Text
	end, result := l.Read(&out, &in, 0)
	if result != Yes || in.pastSpace(end) < len(in.Bytes) {
		return "", 0
	}
	return out.String(), l.kind
}

// addEncodedObject adds the object that the inside of a JSON string holds.
func addEncodedObject(out *Text, escaped []byte) bool {
	text := unescape(escaped)
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}")
	}
	object, kind := ParseLiteral(text)
	if kind == Object {
		out.AddString(object)
	}
	return kind == Object
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
