package tok

import (
	"slices"
	"sync"
)

// An assembly joins the ids of a text's parts, which threads finish in any order. Touching
// fresh memory costs a good share of what encoding does, so the result's size is guessed
// early, and a part whose predecessors are done goes straight to its place.
type assembly struct {
	index         int // of the text in its batch
	text          string
	before, after []ID
	parts         []*part

	mu      sync.Mutex
	ids     []ID
	located int // how many parts know their offset
	size    int // the ids of those parts
}

// A part is the text between two proven boundaries.
type part struct {
	of         *assembly
	start, end int
	done       bool
	count      int
	offset     int  // in the result
	ids        []ID // where they lie for now
	placed     bool // that is in the result
}

// deliver takes a copy of the part's ids.
func (p *part) deliver(ids []ID) {
	if place := p.locate(len(ids)); place != nil {
		copy(place, ids)
		p.ids = place
		p.placed = true
	} else {
		p.ids = slices.Clone(ids)
	}
}

// locate returns the place for the part's ids, or nil if there is none yet.
func (p *part) locate(count int) []ID {
	a := p.of
	if p.start == 0 {
		// No other part looks at a.ids before this one is done. The others keep working
		// while the memory is cleared.
		guess := count + int(1.125*float64(count)*float64(len(a.text)-p.end)/float64(max(p.end, minJobSize/2)))
		a.ids = make([]ID, len(a.before)+guess+len(a.after))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	p.done = true
	p.count = count
	var place []ID
	for ; a.located < len(a.parts) && a.parts[a.located].done; a.located++ {
		next := a.parts[a.located]
		next.offset = len(a.before) + a.size
		a.size += next.count
		if next == p && p.offset+count <= len(a.ids) {
			place = a.ids[p.offset:][:count]
		}
	}
	return place
}

// settle returns the result once all parts are done. Those not placed are still to be
// copied into it, which after a poor guess is all of them.
func (a *assembly) settle() []ID {
	size := len(a.before) + a.size + len(a.after)
	if spare := len(a.ids) - size; spare < 0 || spare > size/2 {
		a.ids = make([]ID, size)
		for _, p := range a.parts {
			p.placed = false
		}
	}
	copy(a.ids, a.before)
	copy(a.ids[size-len(a.after):], a.after)
	return a.ids[:size:size]
}
