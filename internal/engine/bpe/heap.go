package bpe

import "slices"

// merger merges a run of symbols of any length in n log n steps.
type merger struct {
	nodes []node
	heap  []uint64 // rank<<32 | position, least first
}

// node is a symbol in a linked list. The one after it is width places on.
type node struct {
	id, rank uint32 // rank is that of the pair that starts here
	width    uint32 // starting symbols covered; zero once merged into another
	prev     int32
}

// run merges symbols and returns the list. Its first node is at zero.
func (m *merger) run(p *pairs, symbols []uint32) []node {
	m.nodes = slices.Grow(m.nodes[:0], len(symbols))[:len(symbols)]
	m.heap = m.heap[:0]
	nodes := m.nodes
	for i, id := range symbols {
		nodes[i] = node{id: id, width: 1, prev: int32(i - 1)}
	}
	for i := range nodes {
		m.rate(p, i)
	}
	for len(m.heap) > 0 {
		top := m.pop()
		i, rank := int(uint32(top)), uint32(top>>32)
		left := &nodes[i]
		if left.width == 0 || left.rank != rank {
			continue
		}
		right := &nodes[i+int(left.width)]
		left.id = p.result(rank)
		left.width += right.width
		right.width = 0
		if next := i + int(left.width); next < len(nodes) {
			nodes[next].prev = int32(i)
		}
		m.rate(p, i)
		if left.prev >= 0 {
			m.rate(p, int(left.prev))
		}
	}
	return nodes
}

// rate looks up the pair that starts at i, and queues it if it merges.
func (m *merger) rate(p *pairs, i int) {
	n := &m.nodes[i]
	n.rank = uint32(p.none)
	if next := i + int(n.width); next < len(m.nodes) {
		n.rank = p.rank(n.id, m.nodes[next].id)
	}
	if n.rank == uint32(p.none) {
		return
	}
	entry := uint64(n.rank)<<32 | uint64(i)
	at := len(m.heap)
	m.heap = append(m.heap, entry)
	for ; at > 0 && m.heap[(at-1)/2] > entry; at = (at - 1) / 2 {
		m.heap[at] = m.heap[(at-1)/2]
	}
	m.heap[at] = entry
}

func (m *merger) pop() uint64 {
	h := m.heap
	n := len(h) - 1
	top := h[0]
	last := h[n]
	at := 0
	for child := 1; child < n; child = 2*at + 1 {
		// h[n] is still in place and cannot be chosen over last, so it needs no guard.
		if h[child+1] < h[child] {
			child++
		}
		if h[child] >= last {
			break
		}
		h[at] = h[child]
		at = child
	}
	h[at] = last
	m.heap = h[:n]
	return top
}
