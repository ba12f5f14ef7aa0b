package jinja

import (
	"math"
	"slices"
	"strconv"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds.
const (
	Undefined Kind = iota
	None
	Bool
	Int
	Float
	String
	List
	Tuple
	Iterator // gives its items once
	Dict
	Namespace
	Loop
	Func
)

func (k Kind) String() string {
	return [...]string{"undefined", "none", "bool", "int", "float", "str", "list", "tuple", "generator", "dict", "namespace", "loop", "function"}[k]
}

// A Value is what a template computes with. It fits four registers. The zero Value is undefined.
type Value struct {
	// s is a string, the digits of an integer that n cannot hold, or else a name: of what is
	// undefined, of a function, or of the kind of view that a list stands for.
	s string
	// n is a number or its bits, a list's length, or a string's markup bit and its offset in o.text.
	n int64
	o *object
}

type object struct {
	kind      Kind
	untrusted bool    // of a container, its brackets and commas are
	grows     bool    // a list that ends where items do may be added to in place
	made      bool    // a dict that the template has made
	origin    *string // the name of the list that a record is in

	items  []Value        // a dict has keys and values in turn; a method has its receiver
	index  map[string]int // of the keys that are strings, in a large dict
	text   *Text          // that a string lies in, if only parts of it may be untrusted
	macro  *Node
	loop   *loop
	bounds *bounds // of a range
}

// scalars has the objects that all values of a kind share: trusted, and untrusted.
var scalars = [...][2]object{
	None:   {{kind: None}, {kind: None, untrusted: true}},
	Bool:   {{kind: Bool}, {kind: Bool, untrusted: true}},
	Int:    {{kind: Int}, {kind: Int, untrusted: true}},
	Float:  {{kind: Float}, {kind: Float, untrusted: true}},
	String: {{kind: String}, {kind: String, untrusted: true}},
}

var builtin = object{kind: Func}

// markup marks a string that the safe or escape filter has made.
const markup = 1 << 62

// Trusted returns a string that may spell control tokens.
func Trusted(s string) Value { return Value{s: s, o: &scalars[String][0]} }

// Untrusted returns a string that may not spell control tokens.
func Untrusted(s string) Value { return Value{s: s, o: &scalars[String][1]} }

// Null returns none.
func Null() Value { return Value{o: &scalars[None][0]} }

// Boolean returns true or false.
func Boolean(b bool) Value {
	v := Value{o: &scalars[Bool][0]}
	if b {
		v.n = 1
	}
	return v
}

// Integer returns a number.
func Integer(n int) Value { return integer(n) }

func integer[T int | int64](n T) Value { return Value{n: int64(n), o: &scalars[Int][0]} }

// measure returns a length, a count or a place in a string. Whoever writes the string chooses it.
func measure(n int, of Value) Value { return integer(n).untrustedIf(of.isUntrusted()) }

func float(f float64) Value { return Value{n: int64(math.Float64bits(f)), o: &scalars[Float][0]} }

// NewList returns a list that keeps items.
func NewList(items []Value) Value { return sequence(List, items) }

func sequence(kind Kind, items []Value) Value {
	return Value{n: int64(len(items)), o: &object{kind: kind, items: items}}
}

func tuple(items ...Value) Value { return sequence(Tuple, items) }

// Records is the memory of a list of dicts, which may be used again once the list is not.
type Records struct {
	name    string
	objects []object
	items   []Value
}

// Make returns a list of dicts, each from the pairs up to its end, whose keys are distinct.
// An error that follows the reading of one of their members names it, after name and its index.
func (r *Records) Make(name string, pairs []Value, ends []int) Value {
	r.Clear()
	r.name = name
	r.objects = slices.Grow(r.objects, len(ends))[:len(ends)]
	r.items = slices.Grow(r.items, len(ends))[:len(ends)]
	start := 0
	for i, end := range ends {
		o := &r.objects[i]
		o.kind, o.origin, o.items = Dict, &r.name, pairs[start:end:end]
		o.indexLast()
		r.items[i] = Value{n: int64(i), o: o}
		start = end
	}
	return NewList(slices.Clip(r.items))
}

// Clear lets go of the values.
func (r *Records) Clear() {
	clear(r.objects)
	r.objects, r.items = r.objects[:0], r.items[:0]
}

// Kind returns v's type.
func (v Value) Kind() Kind {
	if v.o == nil {
		return Undefined
	}
	return v.o.kind
}

// Text returns the bytes of a string.
func (v Value) Text() string { return v.s }

// Items returns the elements of a list, or the keys and values of a dict in turn.
func (v Value) Items() []Value {
	switch v.Kind() {
	case List, Tuple:
		return v.o.items[:v.n:v.n]
	case Dict:
		return v.o.items
	}
	return nil
}

// Get returns a member of a dict, which may be undefined.
func (v Value) Get(name string) Value {
	if v.Kind() == Dict {
		if i := v.o.findName(name); i >= 0 {
			return v.o.items[i+1]
		}
	}
	return Value{}
}

// With returns a copy of a dict in which a member has another value.
func (v Value) With(name string, member Value) Value {
	o := *v.o
	o.items = slices.Clone(o.items)
	o.items[o.findName(name)+1] = member
	return Value{n: v.n, o: &o}
}

// WithItems returns a list that is trusted as v is.
func (v Value) WithItems(items []Value) Value {
	list := NewList(items)
	list.o.untrusted = v.o.untrusted
	return list
}

// Trust returns a copy of a JSON value in which nothing is untrusted.
func (v Value) Trust() Value {
	if v.Kind() <= String {
		return v.untrustedIf(false)
	}
	o := *v.o
	o.untrusted = false
	o.items = slices.Clone(o.items)
	for i, item := range o.items {
		o.items[i] = item.Trust()
	}
	return Value{n: v.n, o: &o}
}

// untrustedIf returns a scalar that is wholly untrusted, or else wholly trusted.
func (v Value) untrustedIf(untrusted bool) Value {
	switch k := v.Kind(); {
	case k == Undefined:
	case untrusted:
		v.o = &scalars[k][1]
	default:
		v.o = &scalars[k][0]
	}
	return v
}

// isUntrusted reports whether any of a scalar is.
func (v Value) isUntrusted() bool {
	if v.o == nil || v.o.text == nil {
		return v.o != nil && v.o.untrusted
	}
	ranges := v.o.text.rangesFrom(v.offset())
	return len(ranges) > 0 && ranges[0] < v.offset()+len(v.s)
}

func (v Value) isNumber() bool { return v.Kind()-Bool <= Float-Bool }

func (v Value) isInt() bool { return v.Kind()-Bool <= Int-Bool }

func (v Value) float() float64 {
	switch {
	case v.o.kind == Float:
		return math.Float64frombits(uint64(v.n))
	case v.s != "":
		f, _ := strconv.ParseFloat(v.s, 64) // digits, which at worst give infinity
		return f
	}
	return float64(v.n)
}

// Truth reports whether v counts as true.
func (v Value) Truth() bool {
	switch v.Kind() {
	case Undefined, None:
		return false
	case Bool, Int, List, Tuple:
		return v.n != 0
	case Float:
		return v.float() != 0
	case String:
		return v.s != ""
	case Dict:
		return len(v.o.items) > 0
	}
	return true
}

func undefined(name string) Value { return Value{s: name} }

// describe names a value's type for a message.
func (v Value) describe() string {
	if v.o == nil && v.s != "" {
		return "undefined " + brief(v.s)
	}
	return v.Kind().String()
}
