package jinja

import (
	"math"
	"strconv"
)

// Neither a template nor a request is trusted to be small. docs/chat.md lists these limits.
const (
	maxSteps = 1 << 27
	maxItems = 1 << 21 // of one list, or of the arguments and variables of the calls under way
	maxRange = 100_000
	// MaxDepth bounds the nesting of macro calls, of values, and of a template's own text.
	MaxDepth = 200

	// One string, or the output, may have a base and so much for each byte of the input, up to a most.
	baseString    = 2 << 20
	stringPerByte = 8
	maxString     = 64 << 20
	// The same for all strings and lists together, whether or not they are still in use.
	baseBuilt    = 128 << 20
	builtPerByte = 256
	maxBuilt     = 1 << 30
)

// What things take in memory, in bytes.
const (
	itemSize   = 32
	objectSize = 128
	indexSize  = 64 // of a key in a dict's index
	rangeSize  = 16 // of an untrusted range
)

// An Error ends a rendering.
type Error struct {
	Message string
	Line    int
	Reading string // the member of a record that was read last, if any
	Raised  bool   // by the template's raise_exception
	Limit   bool   // it passed a limit
}

func fail(message string) { panic(&Error{Message: message}) }

func failLimit(what string, limit int) {
	panic(&Error{Message: "more than the limit of " + strconv.Itoa(limit) + " " + what, Limit: true})
}

// brief quotes the start of a name for a message.
func brief(name string) string { return strconv.Quote(name[:min(len(name), 60)]) }

// A meter has the steps that are left. A step is about the work of evaluating one node. Where
// speed matters a meter is only counted down, and the next call of step sees if that was too far.
type meter int

func (s *meter) step(n int) {
	*s -= meter(n)
	if *s < 0 {
		failSteps()
	}
}

// failSteps is a call of its own, so that step is small enough to be inlined.
//
//go:noinline
func failSteps() { failLimit("steps", maxSteps) }

// scan accounts for comparing, hashing or searching a string.
func (s *meter) scan(text string) { s.step(len(text) / 8) }

// weigh accounts for converting or dividing a number, whose work goes with its digits.
func (s *meter) weigh(v Value) {
	s.step(4 + 8*len(v.s))
	if v.Kind() == Float {
		_, exponent := math.Frexp(v.float())
		s.step(2 * max(exponent, -exponent))
	}
}

// build accounts for n more bytes of a string that has some already.
func (m *machine) build(n, has int) {
	m.room -= n
	if n > m.stringLimit-has || m.room < 0 {
		m.outgrow(n, has)
	}
}

// spend accounts for memory that is no string's.
func (m *machine) spend(n int) {
	m.room -= n
	if m.room < 0 {
		m.outgrow(0, 0)
	}
}

// outgrow raises the limits to what the input allows, and fails if that is not enough. Most
// renderings stay within the base, and so never measure their input.
func (m *machine) outgrow(n, has int) {
	if !m.measured {
		m.measured = true
		size := sizeOf(m.inputs)
		m.stringLimit = int(min(baseString+stringPerByte*size, maxString))
		m.builtLimit = int(min(baseBuilt+builtPerByte*size, maxBuilt))
		m.room += m.builtLimit - baseBuilt
	}
	if n > m.stringLimit-has {
		failLimit("bytes in one value or in the prompt, for a request of this size", m.stringLimit)
	}
	if m.room < 0 {
		failLimit("bytes built in all, for a request of this size", m.builtLimit)
	}
}

// sizeOf returns about the bytes that JSON takes for values of the input, whose depth is bounded.
func sizeOf(values []Value) (size int64) {
	for _, v := range values {
		size += 2 + int64(len(v.s)) + sizeOf(v.Items())
	}
	return size
}

// buildItems accounts for a new list.
func (m *machine) buildItems(n int) {
	m.addItems(n, 0)
	m.meter -= 4
	m.spend(objectSize)
}

// addItems accounts for n more items of a list that has some already.
func (m *machine) addItems(n, has int) {
	checkItems(n, has)
	m.step(n)
	m.spend(itemSize * n)
}

func checkItems(n, has int) {
	if n > maxItems-has {
		failLimit("items in one list", maxItems)
	}
}

// enter accounts for running n from within an expression, which is how a template can recurse.
// It returns the depth to go back to. A tall node counts for more, since it takes more stack.
func (m *machine) enter(n *Node) (depth int) {
	const heightPerLevel = 64
	depth = m.depth
	m.depth += 1 + int(n.height)/heightPerLevel
	checkDepth(m.depth)
	return depth
}

func checkDepth(depth int) {
	if depth > MaxDepth {
		failLimit("levels of nesting", MaxDepth)
	}
}
