// Package bpe finds the merges of byte-pair encoding, in the order of the reference's trainer.
//
// A merge visits only the places of its pair. Every pair that it makes has the new token on one
// side, so those are counted by their other side, without hashing. A pair's count only falls
// after that, so one below a threshold is not kept. When no other is left, the threshold is
// lowered and all are counted again.
package bpe

import (
	"container/heap"

	"github.com/tokgen/tokgen/internal/compiler/pairs"
	"github.com/tokgen/tokgen/train/internal/words"
)

// A token of several cells has its id in the first, and inner with its length in the second and
// the last. All between have inner too.
const inner = 1 << 31

// A Pair is two neighbours.
type Pair struct {
	Left, Right uint32
	count       int64
	places      []uint32 // of Left, in order; some may be stale
}

// A Merger takes over a Layout.
type Merger struct {
	*words.Layout
	least, threshold int64
	kept             *pairs.Map[*Pair]
	queue            queue
	touched          int64 // keeps the loads of touch
	before, after    side
}

// NewMerger is for about so many merges, of pairs that occur at least so often.
func NewMerger(l *words.Layout, merges int, least int64) *Merger {
	var total int64
	for at := 0; at < len(l.Cells)-words.Block; at += words.Block {
		total += l.Weight(uint32(at)) * words.Block
	}
	m := &Merger{Layout: l, least: max(least, 1)}
	m.threshold = max(total/int64(merges+1)/256, m.least)
	m.recount()
	return m
}

func (m *Merger) next(at uint32) uint32 {
	if cell := m.Cells[at+1]; cell >= inner {
		return at + cell - inner
	}
	return at + 1
}

func (m *Merger) previous(at uint32) uint32 {
	if cell := m.Cells[at-1]; cell >= inner {
		return at - (cell - inner)
	}
	return at - 1
}

// neighbours yields the place of every pair, and its key.
func (m *Merger) neighbours(yield func(at uint32, key pairs.Key)) {
	for at, end := uint32(0), uint32(len(m.Cells)-2); at < end; {
		next := m.next(at)
		if left, right := m.Cells[at], m.Cells[next]; left != words.Wall && right != words.Wall {
			yield(at, pairs.Of(left, right))
		}
		at = next
	}
}

func (m *Merger) recount() {
	m.kept = pairs.New[*Pair](0)
	m.queue = nil
	all := pairs.New[neighbour](0)
	m.neighbours(func(at uint32, key pairs.Key) {
		sum := all.Put(key)
		sum.count += m.Weight(at)
		sum.places++
	})
	m.neighbours(func(at uint32, key pairs.Key) {
		if sum := all.Put(key); sum.count >= m.threshold {
			if sum.pair == nil {
				sum.pair = m.keep(uint32(key>>32), uint32(key), sum.count, sum.places)
			}
			sum.pair.places = append(sum.pair.places, at)
		}
	})
}

func (m *Merger) keep(left, right uint32, count int64, places int) *Pair {
	p := &Pair{left, right, count, make([]uint32, 0, places)}
	*m.kept.Put(pairs.Of(left, right)) = p
	heap.Push(&m.queue, queued{count, pairs.Of(left, right)})
	return p
}

func (m *Merger) lower(left, right uint32, by int64) {
	if p := m.kept.Get(pairs.Of(left, right)); p != nil {
		if p.count -= by; p.count < m.threshold {
			p.places = nil
		}
	}
}

// Next returns the commonest pair, the one of the lowest ids on a tie, or nil. One that is not
// merged may come again.
func (m *Merger) Next() *Pair {
	for {
		for len(m.queue) > 0 {
			top := &m.queue[0]
			switch p := m.kept.Get(top.key); {
			case p.count == top.count:
				heap.Pop(&m.queue)
				return p
			case p.count < m.threshold:
				heap.Pop(&m.queue)
			default:
				top.count = p.count
				heap.Fix(&m.queue, 0)
			}
		}
		if m.threshold == m.least {
			return nil
		}
		m.threshold = max(m.threshold/8, m.least)
		m.recount()
	}
}

// Merge joins p, from the left, into the token id. It must say if that may be in some word already.
func (m *Merger) Merge(p *Pair, id uint32, inUse bool) {
	cells := m.Cells
	for i, at := range p.places {
		if i%ahead == 0 {
			m.touch(p.places[i:min(i+ahead, len(p.places))])
		}
		if cells[at] != p.Left {
			continue
		}
		second := m.next(at)
		if cells[second] != p.Right {
			continue
		}
		previous := m.previous(at)
		end := m.next(second)
		weight := m.Weight(at)
		m.before.add(cells[previous], previous, weight)
		m.after.add(cells[end], at, weight)
		cells[at] = id
		cells[second] = inner
		cells[at+1] = inner + end - at
		cells[end-1] = inner + end - at
	}
	p.places = nil
	// Where two of p are neighbours, the first makes a pair that the second takes away.
	m.settle(&m.after, func(other uint32, count int64) (uint32, uint32) {
		m.lower(p.Right, other, count)
		return id, other
	})
	m.settle(&m.before, func(other uint32, count int64) (uint32, uint32) {
		m.lower(other, p.Left, count)
		return other, id
	})
	if inUse {
		m.recount()
	}
}

// ahead is how many places wait for memory together.
const ahead = 64

func (m *Merger) touch(places []uint32) {
	var sum int64
	for _, at := range places {
		sum += int64(m.Cells[at]) + m.Weight(at)
	}
	m.touched = sum
}

// A side gathers the tokens on one side of a merge.
type side struct {
	byID    []neighbour
	touched []uint32
	log     [][2]uint32 // a token and the place of its new pair
}

type neighbour struct {
	count  int64
	places int
	pair   *Pair
}

func (s *side) add(id, at uint32, weight int64) {
	if id == words.Wall {
		return
	}
	for int(id) >= len(s.byID) {
		s.byID = append(s.byID, neighbour{})
	}
	n := &s.byID[id]
	if n.places == 0 {
		s.touched = append(s.touched, id)
	}
	n.count += weight
	n.places++
	s.log = append(s.log, [2]uint32{id, at})
}

// settle keeps the pairs that move returns for each neighbour.
func (m *Merger) settle(s *side, move func(other uint32, count int64) (left, right uint32)) {
	for _, id := range s.touched {
		n := &s.byID[id]
		left, right := move(id, n.count)
		if n.count >= m.threshold {
			n.pair = m.keep(left, right, n.count, n.places)
		}
	}
	for _, entry := range s.log {
		if p := s.byID[entry[0]].pair; p != nil {
			p.places = append(p.places, entry[1])
		}
	}
	for _, id := range s.touched {
		s.byID[id] = neighbour{}
	}
	s.touched, s.log = s.touched[:0], s.log[:0]
}
