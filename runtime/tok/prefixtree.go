package tok

import (
	"container/list"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/engine"
)

const (
	// maxNodeText weighs the steps of a look-up against the cost of splitting a node.
	maxNodeText = 8 << 10
	// nodeOverhead covers a node, its list element and its slot in the map.
	nodeOverhead = 256
)

// prefixTree is a radix tree whose letters are the stretches between proven boundaries.
// A look-up hashes one stretch for each node on its path and compares the rest.
type prefixTree struct {
	model *engine.Model
	root  prefixNode
	edges map[prefixEdge]*prefixNode
	// byUse has the most recently used node first. A node always comes before its
	// children, so the last one is a leaf.
	byUse list.List
	free  int // bytes
	admission
}

// A prefixNode holds some text and its ids. Both are replaced, never written, so they
// can be read without the lock. They serve any text that has boundaries at both ends.
type prefixNode struct {
	parent   *prefixNode
	children int
	offset   int // the length of the ancestors' text
	text     string
	ids      []ID
	cost     int
	lastUse  int64
	element  *list.Element // nil for the root and after eviction
}

// prefixEdge names a node by its first stretch, which no sibling has.
type prefixEdge struct {
	parent  *prefixNode
	stretch string
}

// prefixMatch is where a text leaves the tree.
type prefixMatch struct {
	length int // of the shared prefix, up to a boundary
	node   *prefixNode
	offset int    // the node's, at the time
	text   string // likewise
	tokens int    // how many of the node's ids are shared
}

// prefixBlock is a range of a text and the range of its ids.
type prefixBlock struct{ text, ids Span }

func (p *prefixTree) init(model *engine.Model, maxBytes int) {
	p.model = model
	p.edges = map[prefixEdge]*prefixNode{}
	maxBytes = max(maxBytes, 0)
	p.free = maxBytes - p.admission.init(maxBytes)
}

func (p *prefixTree) edge(parent *prefixNode, text string) prefixEdge {
	return prefixEdge{parent, text[:p.model.NextBoundary(text, 1)]}
}

// find appends the ids of each node on text's path. The last may be shared only in part.
func (p *prefixTree) find(text string, parts [][]ID) (prefixMatch, [][]ID) {
	m := prefixMatch{node: &p.root}
	for m.length < len(text) && m.length == m.offset+len(m.text) {
		rest := text[m.length:]
		n := p.edges[p.edge(m.node, rest)]
		if n == nil {
			break
		}
		m = prefixMatch{m.length + p.shared(n.text, rest), n, n.offset, n.text, len(n.ids)}
		parts = append(parts, n.ids)
	}
	return m, parts
}

// shared returns the last place that is a boundary or the end in both texts, with equal
// bytes before it. The texts have the same first stretch, so there is one.
func (p *prefixTree) shared(stored, text string) int {
	floor := func(s string, i int) int {
		if i == len(s) {
			return i
		}
		return p.model.PrevBoundary(s, i)
	}
	n := commonPrefix(stored, text)
	for {
		inText := floor(text, n)
		if n = floor(stored, inText); n == inText {
			return n
		}
	}
}

func commonPrefix(a, b string) int {
	n := 0
	size := min(len(a), len(b))
	for step := size; step > 0; step /= 2 {
		for n+step <= size && a[n:n+step] == b[n:n+step] {
			n += step
		}
	}
	return n
}

// store records a use of m and adds as many of the blocks after it as there is room for.
// It gives way to any call that has changed that part of the tree since find.
func (p *prefixTree) store(m prefixMatch, text string, ids []ID, blocks []prefixBlock) {
	n := m.node
	if !p.holds(n) || n.offset != m.offset || len(n.text) != len(m.text) {
		return
	}
	whole := m.length == m.offset+len(m.text)
	idleSince := p.arrive(text, m, whole && n.children == 0, p.byUse.Len())
	if !whole {
		n = p.split(n, m.length-m.offset, m.tokens)
	}
	for up := n; up != &p.root; up = up.parent {
		up.lastUse = p.clock
		p.byUse.MoveToFront(up.element)
	}
	p.makeRoom(0, p.clock+1) // a split costs a little
	for _, b := range blocks {
		if n == nil || !p.holds(n) {
			return
		}
		n = p.extend(n, text[b.text.Start:b.text.End], ids[b.ids.Start:b.ids.End], idleSince)
	}
}

func (p *prefixTree) holds(n *prefixNode) bool { return n == &p.root || n.element != nil }

// extend adds text after n and returns the node that has it, or nil if it is not admitted.
// A leaf that is small takes the text itself, so that many short turns make few nodes.
func (p *prefixTree) extend(n *prefixNode, text string, ids []ID, idleSince int64) *prefixNode {
	if p.edges[p.edge(n, text)] != nil || !p.makeRoom(len(text)+4*len(ids), idleSince) {
		return nil
	}
	merge := n != &p.root && n.children == 0 && len(n.text)+len(text) <= maxNodeText
	if merge {
		grown := newContent(n.text, text, n.ids, ids)
		if !p.makeRoom(grown.cost-n.cost, idleSince) {
			return nil
		}
		p.refill(n, n.parent, grown)
		return n
	}
	child := newContent("", text, nil, ids)
	if !p.makeRoom(child.cost, idleSince) {
		return nil
	}
	child.offset = n.offset + len(n.text)
	child.lastUse = p.clock
	if n == &p.root {
		child.element = p.byUse.PushFront(child)
	} else {
		child.element = p.byUse.InsertAfter(child, n.element)
	}
	p.link(child, n)
	return child
}

// split moves the first bytes and ids of n to a new parent, which it returns. Both halves
// are copied, so that evicting one frees its memory.
func (p *prefixTree) split(n *prefixNode, bytes, tokens int) *prefixNode {
	upper := newContent("", n.text[:bytes], nil, n.ids[:tokens])
	parent := n.parent
	upper.offset = n.offset
	upper.element = p.byUse.InsertBefore(upper, n.element)
	n.offset += bytes
	p.refill(n, upper, newContent("", n.text[bytes:], nil, n.ids[tokens:]))
	p.link(upper, parent)
	return upper
}

// makeRoom evicts nodes last used before idleSince until size bytes are free, if it can.
func (p *prefixTree) makeRoom(size int, idleSince int64) bool {
	for p.free < size && p.byUse.Len() > 0 {
		leaf := p.byUse.Back().Value.(*prefixNode)
		if leaf.lastUse >= idleSince {
			break
		}
		p.unlink(leaf)
		p.byUse.Remove(leaf.element)
		leaf.element = nil
	}
	return p.free >= size
}

// newContent returns an unlinked node with a copy of a+b and of their ids. Its cost is
// what the allocator really handed out.
func newContent(a, b string, aIDs, bIDs []ID) *prefixNode {
	var text strings.Builder
	text.Grow(len(a) + len(b))
	text.WriteString(a)
	text.WriteString(b)
	ids := slices.Concat(aIDs, bIDs)
	return &prefixNode{text: text.String(), ids: ids, cost: text.Cap() + 4*cap(ids) + nodeOverhead}
}

// refill gives n other content and another parent. It keeps its children.
func (p *prefixTree) refill(n, parent, content *prefixNode) {
	p.unlink(n)
	n.text = content.text
	n.ids = content.ids
	n.cost = content.cost
	p.link(n, parent)
}

func (p *prefixTree) link(n, parent *prefixNode) {
	n.parent = parent
	p.edges[p.edge(parent, n.text)] = n
	parent.children++
	p.free -= n.cost
}

func (p *prefixTree) unlink(n *prefixNode) {
	delete(p.edges, p.edge(n.parent, n.text))
	n.parent.children--
	p.free += n.cost
}
