// Package added finds added tokens in text.
package added

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/trie"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// An entry of AddedTokens.Entries is an id and these flags.
const (
	Control = 1 << (format.IDBits + iota)
	SingleWord
	LStrip
	RStrip
	Plain // the model gives the token for a piece with its text
)

// AddedTokens are the tokens of one matching pass. The zero value has none.
type AddedTokens struct {
	Trie    format.Table // leads to the number of an entry
	Entries format.Table // uint32
	// Starts rules out most places by their first two bytes; see candidate.
	Starts format.Table
	// First is the first byte of every token, if they all share it.
	First string
	// AnyOrdinary is set unless every token is a control token.
	AnyOrdinary bool
	WordChars   chars.Table // nonzero for \w; empty unless a token is SingleWord
}

// A Match is a token and the text that it takes, with any white space that it strips.
// A white-space token can lie within the stripped text of the match before it.
type Match struct {
	Start, End     int
	ID             uint32
	Plain, Control bool
}

// AppendMatches appends the leftmost-longest matches in text. A Control token is matched and then
// passed over unless controls is set, or if untrusted is not nil and says so.
func (a *AddedTokens) AppendMatches(dst []Match, text string, controls bool, untrusted func(start, end int) bool) []Match {
	if a.MayMatch(controls) {
		return a.search(dst, text, controls, untrusted)
	}
	return dst
}

// MayMatch reports whether there is any token to look for.
func (a *AddedTokens) MayMatch(controls bool) bool {
	return a.AnyOrdinary || controls && len(a.Trie) != 0
}

func (a *AddedTokens) search(dst []Match, text string, controls bool, untrusted func(start, end int) bool) []Match {
	starts := (*[64]byte)(a.Starts)
	nodes := trie.Nodes(a.Trie)
	entries := a.Entries
	taken := 0    // the end of the last match
	blankEnd := 0 // the end of the last run of white space
	for pos := a.next(starts, text, 0); pos < len(text); pos = a.next(starts, text, pos) {
		index, n := nodes.Longest(nodes.Root(), text[pos:])
		start, end := pos, pos+n
		pos += max(n, 1)
		if n == 0 {
			continue
		}
		entry := binary.LittleEndian.Uint32(entries[4*index:])
		if entry&Control != 0 && (!controls || untrusted != nil && untrusted(start, end)) {
			continue
		}
		if entry&SingleWord != 0 && a.inWord(text, start, end) {
			continue
		}
		if entry&LStrip != 0 {
			start = taken + len(strings.TrimRightFunc(text[taken:max(start, taken)], normfmt.IsSpace))
		}
		if entry&RStrip != 0 {
			if end > blankEnd {
				blankEnd = len(text) - len(strings.TrimLeftFunc(text[end:], normfmt.IsSpace))
			}
			end = blankEnd
		}
		// An lstrip token inside the previous match has no text left, and is dropped.
		if start < end {
			dst = append(dst, Match{start, end, entry & format.NoID, entry&Plain != 0, entry&Control != 0})
			taken = end
		}
	}
	return dst
}

// inWord reports whether a word character touches text[start:end].
func (a *AddedTokens) inWord(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	return a.WordChars.Get(before)|a.WordChars.Get(after) != 0
}

// LooksLikeControl reports whether a token is spelled in angle or square brackets.
func LooksLikeControl(token string) bool {
	return len(token) >= 2 && (token[0] == '<' || token[0] == '[') && token[len(token)-1] == token[0]+2
}
