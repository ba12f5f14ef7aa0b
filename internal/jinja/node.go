// Package jinja runs chat templates as Python's Jinja does in transformers' sandbox, and
// keeps track of which bytes of the output came from untrusted values.
//
// Package parse makes the tree that it runs. A generated package imports this one whether or
// not the program renders a chat, so it has no start-up work and no heavy imports.
package jinja

import (
	"encoding/binary"
	"errors"
	"math"
)

// Op is the kind of a Node. The numbers are stored in blobs, so they are part of the format.
type Op uint8

// Each comment lists a node's Kids, and what its other fields hold.
const (
	Nothing Op = iota // stands for a part that is left out

	Template // body, then a Var for each name that the caller may give; N slots; M, unless zero, lowers the limit of steps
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

	Generation // body, whose output is the assistant's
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
	height   uint16   // of the tree that starts here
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

// node writes the op, a number that has the count of kids and the bits of the fields, the fields
// that are not zero, the text if it is new, and the kids.
func (e *encoder) node(n *Node) {
	lineStep := 0
	if n.Line != 0 {
		lineStep = n.Line - e.line
		e.line = n.Line
	}
	// The field of a new text is its length. That of a known one is its number, negated.
	text, known := e.texts[n.Text]
	if !known && n.Text != "" {
		text = int64(len(n.Text))
		e.texts[n.Text] = -int64(len(e.texts) + 1)
	}
	present := uint64(len(n.Kids)) << kidsShift
	var fields []byte
	for i, field := range [...]int64{int64(lineStep), n.N, n.M, text} {
		if field != 0 {
			present |= 1 << i
			fields = binary.AppendVarint(fields, field)
		}
	}
	e.data = append(e.data, byte(n.Op))
	e.data = binary.AppendUvarint(e.data, present)
	e.data = append(e.data, fields...)
	if !known {
		e.data = append(e.data, n.Text...)
	}
	for i := range n.Kids {
		e.node(&n.Kids[i])
	}
}

// Decode is the inverse of Encode for a model's stored templates, and makes them ready to Render.
// The root is a Block. Its first kid is a Block with a Keyword for each configured token, and the
// others are Templates. Anything else is an error, as is a node that could not be run.
func Decode(data []byte) (root *Node, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case damage:
			root, err = nil, errors.New("the stored template is damaged: "+string(r))
		default:
			panic(r)
		}
	}()
	d := decoder{data: data, nodesLeft: uint64(len(data) / leastNodeSize)}
	root = new(Node)
	d.node(root, 0)
	if len(d.data) > 0 {
		panic(damage("bytes follow its end"))
	}
	checkRoot(root, len(data))
	return root, nil
}

type decoder struct {
	data      []byte
	nodesLeft uint64 // that the data has room for, which bounds what a wrong count allocates
	line      int
	texts     []string
}

func (d *decoder) take(n int64) []byte {
	if n <= 0 || n > int64(len(d.data)) {
		panic(cutShort)
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) field(present uint64) int64 {
	if present == 0 {
		return 0
	}
	v, size := binary.Varint(d.data)
	d.take(int64(size))
	return v
}

func (d *decoder) text(field int64) string {
	switch {
	case field == 0:
		return ""
	case field > 0:
		text := string(d.take(field))
		d.texts = append(d.texts, text)
		return text
	case field < -int64(len(d.texts)):
		panic(damage("it refers to a text that it lacks"))
	}
	return d.texts[-field-1]
}

func (d *decoder) node(n *Node, depth int) {
	if depth > maxTreeDepth {
		panic(damage("it is nested too deeply"))
	}
	n.Op = Op(d.take(1)[0])
	present, size := binary.Uvarint(d.data)
	d.take(int64(size))
	d.line += int(d.field(present & hasLine))
	n.Line = d.line
	n.N = d.field(present & hasN)
	n.M = d.field(present & hasM)
	n.Text = d.text(d.field(present & hasText))
	kids := present >> kidsShift
	if kids > d.nodesLeft {
		panic(cutShort)
	}
	d.nodesLeft -= kids
	n.Kids = make([]Node, kids)
	for i := range n.Kids {
		d.node(&n.Kids[i], depth+1)
		n.height = max(n.height, n.Kids[i].height+1)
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
	case ListOf, TupleOf:
		n.fold()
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

// fold makes a list of literals once, since an inner loop often has one.
func (n *Node) fold() {
	var items []Value
	for i := range n.Kids {
		kid := &n.Kids[i]
		if kid.Op < StringConst || kid.Op > NoneConst {
			return
		}
		items = append(items, kid.constant)
	}
	n.constant = n.sequenceOf(items)
}

// sequenceOf returns the value of a ListOf or a TupleOf.
func (n *Node) sequenceOf(items []Value) Value {
	if n.Op == TupleOf {
		return tuple(items...)
	}
	return NewList(items)
}

// Implements reports whether the Filter, Test or Method n can run.
func (n *Node) Implements() bool {
	n.prepare()
	if n.Op == Method {
		return n.methodOf&(1<<String) == 0 || stringMethod(n.Text) != nil
	}
	return n.apply != nil
}
