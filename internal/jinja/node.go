// Package jinja runs chat templates as Python's Jinja does in transformers' sandbox, and
// keeps track of which bytes of the output came from untrusted values.
//
// Package parse makes the tree that it runs. A generated package imports this one whether or
// not the program renders a chat, so it has no start-up work and no heavy imports.
package jinja

import (
	"encoding/binary"
	"math"
)

// Op is the kind of a Node. The numbers are stored in blobs, so new ones go last.
type Op uint8

// Each comment lists a node's Kids, and what its other fields hold.
const (
	Nothing Op = iota // stands for a part that is left out

	Template // body, then a Var for each name that the caller may give; N slots
	Block    // statements
	Output   // value
	If       // condition, then, else; also as an expression
	For      // target, sequence, body, else, the condition's target, condition; N-1 is the slot of loop
	Set      // target, value
	Break
	Continue

	StringConst // Text
	IntConst    // N
	FloatConst  // N has the bits
	BoolConst   // N
	NoneConst
	Var      // Text in slot N
	ListOf   // elements
	TupleOf  // elements, or targets
	DictOf   // keys and values in turn
	Attr     // value; Text
	Index    // value, key
	Slice    // value, start, stop, step
	Call     // function, arguments
	Method   // receiver, arguments; Text
	Filter   // value, arguments; Text
	Test     // value, arguments; Text
	Keyword  // value; Text
	Spread   // value: *x as an argument, or varargs as a parameter
	Keywords // value: **x as an argument, or kwargs as a parameter
	Macro    // body, parameters; Text; slots N up to M. A parameter is a Var with its default.
	Capture  // statement, whose output is the value
	Not      // value
	And      // left, right
	Or       // left, right
	Add      // two or more values
	Concat   // two or more values
	Negate   // value
	Arith    // left, right; Text is the operator
	Compare  // value, then a Keyword for each operator and its right side
)

// A Node is a statement or an expression.
type Node struct {
	Op   Op
	Line int
	N, M int64
	Text string
	Kids []Node

	// Decode works these out.
	constant Value
	apply    function // of a Filter or a Test; nil if there is no such name
	methodOf uint16   // a bit for each Kind that has an attribute called Text
}

// The bits that say which fields of a node are stored.
const (
	hasLine = 1 << iota
	hasN
	hasM
	hasText
	kidsShift = iota
)

// Encode returns the tree in few bytes. A text that comes again is stored as its number.
func (n *Node) Encode() []byte {
	e := encoder{texts: map[string]int64{}}
	e.node(n)
	return e.data
}

type encoder struct {
	data  []byte
	line  int
	texts map[string]int64
}

func (e *encoder) node(n *Node) {
	known, seen := e.texts[n.Text]
	if !seen && n.Text != "" {
		known, e.texts[n.Text] = int64(len(n.Text)), -int64(len(e.texts)+1)
	}
	fields, present := [...]int64{int64(n.Line - e.line), n.N, n.M, known}, uint64(len(n.Kids))<<kidsShift
	if n.Line == 0 {
		fields[0] = 0
	}
	e.line += int(fields[0])
	var rest []byte
	for i, field := range fields {
		if field != 0 {
			present, rest = present|1<<i, binary.AppendVarint(rest, field)
		}
	}
	if e.data = append(binary.AppendUvarint(append(e.data, byte(n.Op)), present), rest...); !seen {
		e.data = append(e.data, n.Text...)
	}
	for i := range n.Kids {
		e.node(&n.Kids[i])
	}
}

// Decode is the inverse of Encode, and makes a tree ready to Render.
func Decode(data []byte) *Node {
	d, n := decoder{data: data}, new(Node)
	d.node(n)
	return n
}

type decoder struct {
	data  []byte
	line  int
	texts []string
}

func (d *decoder) field(present uint64) int64 {
	if present == 0 {
		return 0
	}
	v, size := binary.Varint(d.data)
	d.data = d.data[size:]
	return v
}

func (d *decoder) node(n *Node) {
	present, size := binary.Uvarint(d.data[1:])
	n.Op, d.data = Op(d.data[0]), d.data[1+size:]
	d.line += int(d.field(present & hasLine))
	n.Line, n.N, n.M = d.line, d.field(present&hasN), d.field(present&hasM)
	if text := d.field(present & hasText); text < 0 {
		n.Text = d.texts[-text-1]
	} else if text > 0 {
		n.Text, d.data = string(d.data[:text]), d.data[text:]
		d.texts = append(d.texts, n.Text)
	}
	n.Kids = make([]Node, present>>kidsShift)
	for i := range n.Kids {
		d.node(&n.Kids[i])
	}
	n.prepare()
}

func (n *Node) prepare() {
	switch n.Op {
	case StringConst:
		n.constant = Trusted(n.Text)
	case IntConst:
		n.constant = integer(n.N)
	case FloatConst:
		n.constant = float(math.Float64frombits(uint64(n.N)))
	case BoolConst:
		n.constant = Boolean(n.N != 0)
	case NoneConst:
		n.constant = Null()
	case Var:
		n.constant = global(n.Text)
	case Attr, Method:
		n.methodOf = kindsWith(n.Text)
	case Filter:
		n.apply = filterNamed(n.Text)
	case Test:
		n.apply = testNamed(n.Text)
	}
}

// Implements reports whether the Filter, Test or Method n can run.
func (n *Node) Implements() bool {
	n.prepare()
	if n.Op == Method {
		return n.methodOf&(1<<String) == 0 || stringMethod(n.Text) != nil
	}
	return n.apply != nil
}
