package jinja

import (
	"strconv"
	"strings"
	"sync"
	"time"
)

// A machine is the state of one rendering. It fails by panicking with an *Error.
type machine struct {
	meter
	out       Text
	outObject object  // for strings that lie in out
	arena     *object // the store of short strings
	slots     []Value
	stack     []Value // arguments, and the slots of macros that are being called
	inputs    []Value // the variables that the template reads, as the caller gave them
	upAndDown []Value // the numbers from zero up, and down again
	depth     int
	line      int
	now       time.Time

	room                    int // what is left of builtLimit
	stringLimit, builtLimit int
	measured                bool // those allow for the size of inputs

	follower
	trace   *Trace // or nil
	holding int    // how many macro calls, captures and generation blocks hold their output back
	sent    int    // the length of the output that none of them held

	lastRecord Value
	lastMember string
}

var machines sync.Pool

// Render runs a Template and passes its output to use, which must not keep it. lookUp gives the
// value of a variable, or the zero Value. A zero now stands for the clock. trace may be nil.
func Render(template *Node, lookUp func(name string) Value, now time.Time, trace *Trace, use func(*Text)) *Error {
	m, ok := machines.Get().(*machine)
	if !ok {
		m = &machine{arena: newStore()}
	}
	m.meter = maxSteps
	if 0 < template.M && template.M < maxSteps {
		m.meter = meter(template.M)
	}
	m.trace = trace
	m.follower = follower{follows: trace != nil}
	if trace != nil {
		trace.start(lookUp("messages"))
	}
	err := m.render(template, lookUp, now)
	if err == nil && trace != nil {
		trace.finish(&m.out)
	}
	if err == nil {
		use(&m.out)
	}
	m.release()
	return err
}

func (m *machine) render(template *Node, lookUp func(name string) Value, now time.Time) *Error {
	m.room = baseBuilt
	m.stringLimit, m.builtLimit = baseString, baseBuilt
	m.measured = false
	m.depth = 0
	m.holding, m.sent = 0, 0
	m.now = now
	m.outObject = object{kind: String, text: &m.out}
	m.slots = append(m.slots[:0], make([]Value, template.N)...)
	for i := range template.Kids[1:] {
		name := &template.Kids[1+i]
		v := lookUp(name.Text)
		if v.o == nil {
			m.slots[name.N] = name.constant
			continue
		}
		m.slots[name.N] = v
		m.inputs = append(m.inputs, v)
	}
	return m.catch(&template.Kids[0])
}

// release keeps the machine for another rendering, unless this one has made it large.
func (m *machine) release() {
	const manyBytes, manyValues = 1 << 20, 1 << 14
	if cap(m.out.Bytes) > manyBytes || cap(m.arena.text.Bytes) > manyBytes || cap(m.stack)+len(m.upAndDown)+cap(m.out.stretches) > manyValues {
		return
	}
	m.out.Truncate(0)
	m.arena.text.Truncate(0)
	clear(m.slots)
	clear(m.inputs)
	m.inputs = m.inputs[:0]
	clear(m.stack[:cap(m.stack)])
	m.stack = m.stack[:0]
	m.lastRecord = Value{}
	m.lastMember = ""
	m.trace = nil
	machines.Put(m)
}

func (m *machine) catch(body *Node) (err *Error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = m.locate(r)
		default:
			panic(r)
		}
	}()
	m.run(body)
	m.step(0)
	return nil
}

// locate adds to an error where the machine is.
func (m *machine) locate(err *Error) *Error {
	err.Line = m.line
	err.Message = strings.Clone(err.Message) // it may lie in a store that is used again
	if m.lastRecord.o != nil {
		err.Reading = *m.lastRecord.o.origin + "[" + strconv.Itoa(int(m.lastRecord.n)) + "]." + m.lastMember[:min(len(m.lastMember), 60)]
	}
	return err
}

// run executes a statement. It returns Break, Continue or Nothing.
func (m *machine) run(n *Node) Op {
	m.line = n.Line
	switch n.Op {
	case Block:
		m.step(len(n.Kids) + 1)
		for i := range n.Kids {
			if jump := m.run(&n.Kids[i]); jump != Nothing {
				return jump
			}
		}
	case Output:
		m.output(&n.Kids[0])
		m.send()
	case Generation:
		return m.runGeneration(n)
	case If:
		if m.holds(&n.Kids[0]) {
			return m.run(&n.Kids[1])
		}
		return m.run(&n.Kids[2])
	case For:
		return m.runFor(n)
	case Set:
		m.assign(&n.Kids[0], m.eval(&n.Kids[1]))
	case Break, Continue:
		return n.Op
	}
	return Nothing
}

// output writes an expression's value. The parts of a sum go straight out.
func (m *machine) output(n *Node) {
	switch n.Op {
	case StringConst:
		m.writeText(n.Text, false)
	case Concat:
		for i := range n.Kids {
			m.output(&n.Kids[i])
		}
	case Add:
		mark := m.mark()
		for i := range n.Kids {
			v := m.eval(&n.Kids[i])
			if v.Kind() != String || v.isMarkup() {
				if i > 0 {
					v = m.add(m.take(mark), v)
				}
				m.print(m.sum(v, n.Kids[i+1:]))
				return
			}
			m.write(v)
		}
	default:
		m.print(m.eval(n))
	}
}

func (m *machine) assign(target *Node, v Value) {
	switch target.Op {
	case Var:
		m.slots[target.N] = v
	case Attr:
		space := m.eval(&target.Kids[0])
		if space.Kind() != Namespace {
			fail("only a namespace's attribute can be set, not that of " + space.describe())
		}
		m.set(space.o, Trusted(target.Text), v)
	default:
		items := m.each(v)
		if len(items) != len(target.Kids) {
			fail("cannot unpack " + strconv.Itoa(len(items)) + " values into " + strconv.Itoa(len(target.Kids)) + " names")
		}
		for i, item := range items {
			m.assign(&target.Kids[i], item)
		}
	}
}
