package masks

import (
	"cmp"
	"slices"
)

// results returns the slots that are read after the last instruction.
func (p *Program) results() []*int {
	if p.Ends == None {
		return []*int{&p.Starts, &p.Resume}
	}
	return []*int{&p.Starts, &p.Ends, &p.Resume}
}

// operands returns the slots that an instruction reads, then the one that it writes.
func (in *Instruction) operands() []*int {
	return slices.DeleteFunc([]*int{&in.A, &in.B, &in.Dst}, func(slot *int) bool { return *slot == None })
}

// A life is the stretch of code in which a value needs its slot. Instruction i reads at
// time 2i and writes at 2i+1, so a result may take the slot of an operand that dies.
type life struct {
	first, last int
	uses        int   // weighted by how often they run
	relatives   []int // the values that it is made from or into
}

func (l life) overlaps(m life) bool { return l.first <= m.last && m.first <= l.last }

func (p *Program) lives() []life {
	const always, rarely = 64, 1
	lives := make([]life, p.Slots)
	touch := func(value, time, weight int) {
		l := &lives[value]
		if l.uses == 0 {
			l.first = time
		}
		l.last = time
		l.uses += weight
	}
	labels := map[int]int{}
	for i, in := range p.Code {
		weight := always
		if in.Rare {
			weight = rarely
		}
		for _, value := range []int{in.A, in.B} {
			if value == None {
				continue
			}
			touch(value, 2*i, weight)
			if in.Dst != None && in.Op != AndNot {
				lives[value].relatives = append(lives[value].relatives, in.Dst)
				lives[in.Dst].relatives = append(lives[in.Dst].relatives, value)
			}
		}
		if in.Dst != None {
			touch(in.Dst, 2*i+1, weight)
		}
		if in.Op == Label {
			labels[in.Arg] = 2 * i
		} else if top, loops := labels[in.Arg]; in.Op == JumpIfAny && loops {
			outlastLoop(lives, top, 2*i)
		}
	}
	for _, value := range p.results() {
		touch(*value, 2*len(p.Code), always)
	}
	return lives
}

// outlastLoop makes what a loop takes from outside last through all its rounds.
func outlastLoop(lives []life, top, bottom int) {
	for i, l := range lives {
		if l.first < top && l.last > top {
			lives[i].last = bottom
		}
	}
}

// dropUnused removes the instructions whose result nothing reads.
func (p *Program) dropUnused() {
	for size := 0; size != len(p.Code); {
		size = len(p.Code)
		read := map[int]bool{None: true, p.Starts: true, p.Ends: true, p.Resume: true}
		for _, in := range p.Code {
			read[in.A], read[in.B] = true, true
		}
		p.Code = slices.DeleteFunc(p.Code, func(in Instruction) bool { return !read[in.Dst] })
	}
}

// fuse joins an instruction to the next when only that reads its result, and only to copy
// it or to jump on an And.
func (p *Program) fuse() {
	lives := p.lives()
	code := p.Code[:1:1]
	for i := 1; i < len(p.Code); i++ {
		in := p.Code[i]
		previous := &code[len(code)-1]
		passed := in.A != None && in.A == previous.Dst && lives[in.A].first == 2*i-1 && lives[in.A].last == 2*i
		switch {
		case passed && in.Op == Copy:
			previous.Dst = in.Dst
		case passed && in.Op == JumpIfNone && previous.Op == And:
			in.A, in.B = previous.A, previous.B
			*previous = in
		default:
			code = append(code, in)
		}
	}
	p.Code = code
}

// shareSlots lets values whose lives do not overlap use one slot. Those that are used most
// densely choose first, so a machine with few registers keeps the idle ones in memory.
func (p *Program) shareSlots() {
	lives := p.lives()
	var order []int
	for value, l := range lives {
		if l.uses > 0 {
			order = append(order, value)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(lives[b].uses*(lives[a].last-lives[a].first+8), lives[a].uses*(lives[b].last-lives[b].first+8))
	})
	slots := slices.Repeat([]int{None}, len(lives))
	p.Slots = 0
	for _, value := range order {
		slots[value] = chooseSlot(value, lives, slots)
		p.Slots = max(p.Slots, slots[value]+1)
	}
	operands := p.results()
	for i := range p.Code {
		operands = append(operands, p.Code[i].operands()...)
	}
	for _, value := range operands {
		*value = slots[*value]
	}
}

// chooseSlot returns a relative's slot, which saves a move on a two-operand machine, or else
// the lowest that is free.
func chooseSlot(value int, lives []life, slots []int) int {
	taken := map[int]bool{None: true}
	for other, l := range lives {
		if l.overlaps(lives[value]) {
			taken[slots[other]] = true
		}
	}
	for _, relative := range lives[value].relatives {
		if slot := slots[relative]; !taken[slot] && slot < FastSlots {
			return slot
		}
	}
	slot := 0
	for taken[slot] {
		slot++
	}
	return slot
}
