package tables

import (
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format"
)

const freeNode = format.TrieLabelMask | format.NoID<<format.TrieIDShift

// trieBuilder lays out a double array. Base zero is left to the leaves: no node has its
// children there, so every look-up from a leaf fails.
type trieBuilder struct {
	nodes     []uint64
	baseTaken []bool
	firstFree int
}

// Trie stores a trie of words, whose texts are distinct. It also returns the node that
// prefix leads to, which has no children if no word starts with prefix.
func Trie(words []Word, prefix string) (format.Table, uint64) {
	words = slices.SortedFunc(slices.Values(words), func(a, b Word) int { return strings.Compare(a.Text, b.Text) })
	t := trieBuilder{firstFree: 1}
	t.reserve(0)
	// Depth first, so that a word's nodes lie close together; with a stack, as words can be long.
	stack := []branch{{words: words}}
	for len(stack) > 0 {
		stack = t.place(stack[len(stack)-1], stack[:len(stack)-1])
	}
	node := t.nodes[0]
	for _, c := range []byte(prefix) {
		if node = t.nodes[int(node>>format.TrieBaseShift)+int(c)]; node&format.TrieLabelMask != uint64(c) {
			node = freeNode
		}
	}
	return Numbers(t.nodes), node
}

// A branch is a node and the words below it, which share their first depth bytes.
type branch struct {
	at, depth int
	words     []Word
}

// place completes a branch's node and pushes its children.
func (t *trieBuilder) place(br branch, stack []branch) []branch {
	id := uint32(format.NoID)
	if len(br.words) > 0 && len(br.words[0].Text) == br.depth {
		id = br.words[0].Entry
		br.words = br.words[1:]
	}
	first := len(stack)
	for words := br.words; len(words) > 0; {
		label := words[0].Text[br.depth]
		n := 1
		for n < len(words) && words[n].Text[br.depth] == label {
			n++
		}
		stack = append(stack, branch{int(label), br.depth + 1, words[:n]})
		words = words[n:]
	}
	children := stack[first:]
	base := 0
	if len(children) > 0 {
		base = t.findBase(children)
	}
	for i := range children {
		t.nodes[base+children[i].at] = uint64(children[i].at)
		children[i].at += base
	}
	t.nodes[br.at] = t.nodes[br.at]&format.TrieLabelMask | uint64(id)<<format.TrieIDShift | uint64(base)<<format.TrieBaseShift
	return stack
}

// findBase returns an unused base at which all the children's labels land on free nodes.
// It gives up on holes far behind the end, which bounds the search.
func (t *trieBuilder) findBase(children []branch) int {
	t.firstFree = max(t.firstFree, len(t.nodes)-1024)
	for t.firstFree < len(t.nodes) && t.nodes[t.firstFree] != freeNode {
		t.firstFree++
	}
	for base := max(t.firstFree-children[0].at, 1); ; base++ {
		t.reserve(base)
		if !t.baseTaken[base] && !slices.ContainsFunc(children, func(c branch) bool { return t.nodes[base+c.at] != freeNode }) {
			t.baseTaken[base] = true
			return base
		}
	}
}

// reserve makes room for any byte after base.
func (t *trieBuilder) reserve(base int) {
	for len(t.nodes) < base+256 {
		t.nodes = append(t.nodes, freeNode)
		t.baseTaken = append(t.baseTaken, false)
	}
}
