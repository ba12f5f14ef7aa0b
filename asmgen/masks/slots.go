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

// lastUses returns for each slot the last instruction that names it, or len(p.Code).
func (p *Program) lastUses() []int {
	first, last := slices.Repeat([]int{None}, p.Slots), make([]int, p.Slots)
	labels := map[int]int{}
	for i := range p.Code {
		in := &p.Code[i]
		for _, slot := range in.operands() {
			last[*slot] = i
			if first[*slot] == None {
				first[*slot] = i
			}
		}
		if in.Op == Label {
			labels[in.Arg] = i
		} else if top, loops := labels[in.Arg]; in.Op == JumpIfAny && loops {
			// What a loop takes from outside must last through all its rounds.
			for slot := range last {
				if first[slot] < top && last[slot] > top {
					last[slot] = i
				}
			}
		}
	}
	for _, slot := range p.results() {
		last[*slot] = len(p.Code)
	}
	return last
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

// dropCopies makes an instruction write straight to the slot that its result is only
// copied to.
func (p *Program) dropCopies() {
	last := p.lastUses()
	var code []Instruction
	for i, in := range p.Code {
		if in.Op == Copy && last[in.A] == i && code[len(code)-1].Dst == in.A {
			code[len(code)-1].Dst = in.Dst
		} else {
			code = append(code, in)
		}
	}
	p.Code = code
}

// shareSlots lets values whose lives do not overlap use one slot. A result takes the slot
// of an operand that dies, which saves a move on two-operand machines.
func (p *Program) shareSlots() {
	last := p.lastUses()
	assigned := map[int]int{}
	var free []int
	p.Slots = 0
	for i := range p.Code {
		for _, operand := range p.Code[i].operands() {
			value := *operand
			slot, known := assigned[value]
			if !known {
				if len(free) == 0 {
					free = append(free, p.Slots)
					p.Slots++
				}
				slot, free = free[len(free)-1], free[:len(free)-1]
				assigned[value] = slot
			}
			if last[value] == i && !slices.Contains(free, slot) {
				free = append(free, slot)
			}
			*operand = slot
		}
	}
	for _, result := range p.results() {
		*result = assigned[*result]
	}
}

// rankSlots renumbers the slots by how often they are used, so that a machine with too
// few registers keeps the highest in memory.
func (p *Program) rankSlots() {
	const always, sometimes = 8, 1
	uses := make([]int, p.Slots)
	operands := p.results()
	skipping := map[int]bool{}
	for i := range p.Code {
		in := &p.Code[i]
		weight := always
		if len(skipping) > 0 {
			weight = sometimes
		}
		for _, slot := range in.operands() {
			uses[*slot] += weight
			operands = append(operands, slot)
		}
		if in.Op == Label {
			delete(skipping, in.Arg)
		} else if in.Note != "" {
			skipping[in.Arg] = true
		}
	}
	order := make([]int, p.Slots)
	for slot := range order {
		order[slot] = slot
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(uses[b], uses[a]) })
	for _, slot := range operands {
		*slot = slices.Index(order, *slot)
	}
}
