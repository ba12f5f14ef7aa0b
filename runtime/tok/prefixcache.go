package tok

import (
	"slices"
	"sync"
)

// A PrefixCache encodes texts that start like earlier ones, as the turns of a conversation
// do, without encoding the shared start again. It is safe for concurrent use.
//
// When more conversations take turns than fit, it keeps serving those that it holds, and
// gives one's room away only once that has been idle for longer than the one that asks.
type PrefixCache struct {
	t    *Tokenizer
	mu   sync.RWMutex // never held while encoding
	tree prefixTree
}

// NewPrefixCache returns an empty cache that holds at most maxBytes: the texts, their ids
// at four bytes each, and its own records. A start that texts share is held once.
func (t *Tokenizer) NewPrefixCache(maxBytes int) *PrefixCache {
	c := &PrefixCache{t: t}
	c.tree.init(t.Impl.Engine(), maxBytes)
	return c
}

// AppendEncode appends the same ids as the tokenizer's AppendEncode. Of those, reused were
// taken from an earlier text: all up to the last proven boundary of the longest shared
// prefix, without the template's.
func (c *PrefixCache) AppendEncode(dst []ID, text string) (ids []ID, reused int) {
	before, after := c.t.template()
	m, parts := c.match(text, make([][]ID, 0, 64))
	for _, part := range parts {
		reused += len(part)
	}
	dst = slices.Grow(dst, len(before)+reused+(len(text)-m.length)/3+len(after))
	dst = append(dst, before...)
	for _, part := range parts {
		dst = append(dst, part...)
	}

	// What follows the last boundary may change when the text grows, so it is not stored.
	stable := m.length + c.t.Impl.Engine().PrevBoundary(text[m.length:], len(text)-m.length)
	blocks := make([]prefixBlock, 0, 4)
	for pos := m.length; pos < stable; {
		end := pos + c.t.blockEnd(text[pos:stable], maxNodeText)
		start := len(dst)
		dst = c.t.Impl.Engine().Append(dst, text[pos:end], c.t.modeAt(pos > 0))
		blocks = append(blocks, prefixBlock{Span{Start: pos, End: end}, Span{Start: start, End: len(dst)}})
		pos = end
	}
	dst = c.t.Impl.Engine().Append(dst, text[stable:], c.t.modeAt(stable > 0))

	c.mu.Lock()
	defer c.mu.Unlock()
	c.tree.store(m, text, dst, blocks)
	return append(dst, after...), reused
}

// match finds the longest stored start of text, and appends the slices that hold its ids.
func (c *PrefixCache) match(text string, parts [][]ID) (prefixMatch, [][]ID) {
	c.mu.RLock()
	m, parts := c.tree.find(text, parts)
	c.mu.RUnlock()
	if shared := m.length - m.offset; shared < len(m.text) {
		// Nodes keep no offsets, so count the tokens on the shorter side of the parting.
		if shared < len(m.text)/2 {
			m.tokens = c.t.Impl.Engine().Count(m.text[:shared], c.t.modeAt(m.offset > 0))
		} else {
			m.tokens -= c.t.Impl.Engine().Count(m.text[shared:], c.t.modeAt(true))
		}
		parts[len(parts)-1] = parts[len(parts)-1][:m.tokens]
	}
	return m, parts
}
