package tok

import "hash/fnv"

// admission decides what a text may evict from a full PrefixCache: only what has been idle
// since before the previous turn of the text's own conversation. Conversations that take
// turns therefore never evict each other, where LRU would evict each just before its turn.
type admission struct {
	clock int64 // counts calls
	// lastTurn is when the most recently continued conversation had its previous turn. It
	// stands in for the previous turn of a conversation that is new.
	lastTurn  int64
	sightings []sighting // a hash table that forgets on collision
}

// A sighting is a time when a text left the tree at some place, in some direction.
type sighting struct {
	hash uint64
	time int64
}

const (
	sightingSize = 16
	minSightings = 16
	maxSightings = 4096
	sightedBytes = 256 // of the text after the parting
	// patience, times the number of nodes, is for how many calls an idle node is safe
	// from new conversations. It thaws a cache that has too many of them to recognise any.
	patience = 32
)

// init returns the bytes that it takes.
func (a *admission) init(maxBytes int) int {
	a.sightings = make([]sighting, min(max(maxBytes/(128*sightingSize), minSightings), maxSightings))
	return len(a.sightings) * sightingSize
}

// arrive starts a call and returns the time before which nodes must have been last used
// for it to evict them. extendsLeaf tells that text starts with all of a stored one.
func (a *admission) arrive(text string, m prefixMatch, extendsLeaf bool, nodes int) int64 {
	a.clock++
	rest := text[m.length:]
	if m.length > 0 && (extendsLeaf || len(rest) <= m.length/8) {
		a.lastTurn = m.node.lastUse
		return a.lastTurn
	}
	h := fnv.New64a()
	h.Write([]byte(rest[:min(len(rest), sightedBytes)]))
	now := sighting{h.Sum64() + uint64(m.length), a.clock}
	slot := &a.sightings[(now.hash^now.hash>>32)%uint64(len(a.sightings))]
	before := *slot
	*slot = now
	if before.hash == now.hash {
		return before.time
	}
	return max(a.lastTurn, a.clock-patience*int64(nodes))
}
