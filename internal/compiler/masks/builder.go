package masks

// A Builder collects the instructions of a program.
type Builder struct {
	code           []Instruction
	values, labels int
}

// A Mask is a set of places in the window.
type Mask struct {
	b  *Builder
	id int
}

func (b *Builder) value(op Op, x, y, arg int) Mask {
	b.code = append(b.code, Instruction{Op: op, Dst: b.values, A: x, B: y, Arg: arg})
	b.values++
	return Mask{b, b.values - 1}
}

func (b *Builder) control(op Op, x, label int, note string) {
	b.code = append(b.code, Instruction{Op: op, Dst: None, A: x, B: None, Arg: label, Note: note})
}

func (b *Builder) newLabel() int {
	b.labels++
	return b.labels
}

// Match returns the atoms whose bits under selection equal value.
func (b *Builder) Match(selection, value byte) Mask {
	return b.value(Match, None, None, int(selection)<<8|int(value))
}

// Bit returns the atoms that have the given bit set. It is the cheapest kind of Match.
func (b *Builder) Bit(bit byte) Mask { return b.Match(bit, bit) }

// IfAny runs body only when m is not empty. The masks that body makes end with it, so it
// acts through Set. note says what body is for.
func (m Mask) IfAny(note string, body func()) { m.skip(JumpIfNone, note, body) }

// IfNone runs body only when m is empty.
func (m Mask) IfNone(note string, body func()) { m.skip(JumpIfAny, note, body) }

func (m Mask) skip(jump Op, note string, body func()) {
	label := m.b.newLabel()
	m.b.control(jump, m.id, label, note)
	start := len(m.b.code)
	body()
	for i := start; i < len(m.b.code); i++ {
		m.b.code[i].Rare = true
	}
	m.b.control(Label, None, label, "")
}

// UntilNone runs body, and again as long as m is not empty.
func (m Mask) UntilNone(body func()) {
	label := m.b.newLabel()
	m.b.control(Label, None, label, "")
	body()
	m.b.control(JumpIfAny, m.id, label, "")
}

// Set changes m, for everyone who holds it.
func (m Mask) Set(to Mask) {
	m.b.code = append(m.b.code, Instruction{Op: Copy, Dst: m.id, A: to.id, B: None})
}

// Include adds places to m.
func (m Mask) Include(more ...Mask) { m.Set(m.Or(more...)) }

// Exclude takes places out of m.
func (m Mask) Exclude(less ...Mask) { m.Set(m.Without(less...)) }

// Copy returns a mask that can be Set without changing m.
func (m Mask) Copy() Mask { return m.b.value(Copy, m.id, None, 0) }

func (m Mask) fold(op Op, others []Mask) Mask {
	for _, o := range others {
		m = m.b.value(op, m.id, o.id, 0)
	}
	return m
}

// And returns the places that are in m and in all others.
func (m Mask) And(others ...Mask) Mask { return m.fold(And, others) }

// Or returns the places that are in m or in any other.
func (m Mask) Or(others ...Mask) Mask { return m.fold(Or, others) }

// Without returns the places that are in m and in no other.
func (m Mask) Without(others ...Mask) Mask { return m.fold(AndNot, others) }

// Xor returns the places that are in just one of m and o.
func (m Mask) Xor(o Mask) Mask { return m.b.value(Xor, m.id, o.id, 0) }

// Not returns the places that are not in m.
func (m Mask) Not() Mask { return m.b.value(Not, m.id, None, 0) }

// Below returns the places before the first of m: all, if m is empty.
func (m Mask) Below() Mask { return m.b.value(Below, m.id, None, 0) }

// After returns the places that are n bytes after one of m.
func (m Mask) After(n int) Mask { return m.b.value(ShiftLeft, m.id, None, n) }

// Before returns the places that are n bytes before one of m.
func (m Mask) Before(n int) Mask { return m.b.value(ShiftRight, m.id, None, n) }

// Firsts returns the first place of each run in m.
func (m Mask) Firsts() Mask { return m.Without(m.After(1)) }

// Past moves each place of m to the first one at or after it that is not in run. No place
// of m may lie just after a run that holds another.
func (m Mask) Past(run Mask) Mask { return m.b.value(Add, m.id, run.id, 0).Without(run) }

// Spread extends each place of m, which lies in run, to the end of its run.
func (m Mask) Spread(run Mask) Mask { return run.Without(m.b.value(Add, m.id, run.id, 0)).Or(m) }

// SpreadBack extends each place of m, which lies in run, to the start of its run. Carries
// go only one way, so it costs several times as much as Spread.
func (m Mask) SpreadBack(run Mask) Mask {
	for n := 1; n < Width; n *= 2 {
		m = m.Or(m.Before(n).And(run))
		run = run.And(run.Before(n))
	}
	return m
}
