package piece

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// Limits on the search for white space, since a damaged trie can have cycles. SentencePiece's own
// maps stay far below them.
const (
	maxPaths  = 1 << 21
	maxBlanks = 1 << 10
)

// A trie is the rules of a charsmap: a darts-clone trie, and the NUL-terminated texts that it points to.
type trie struct {
	units []byte
	texts string
}

// trieOf finds no rules in a damaged charsmap, which the plan refuses.
func trieOf(charsmap []byte) trie {
	if len(charsmap) < 4 {
		return trie{}
	}
	size, rest := uint64(binary.LittleEndian.Uint32(charsmap)&^3), charsmap[4:]
	if size > uint64(len(rest)) {
		return trie{}
	}
	return trie{rest[:size], string(rest[size:])}
}

func (t trie) unit(i uint32) uint32 {
	if i >= uint32(len(t.units)/4) {
		return 0
	}
	return binary.LittleEndian.Uint32(t.units[4*i:])
}

func (t trie) root() uint32 { return normfmt.DartsOffset(t.unit(0)) }

func (t trie) startsKey(first byte) bool {
	return t.unit(t.root()^uint32(first))&normfmt.DartsLabel == uint32(first)
}

// blankPattern matches a space, and each key that becomes one.
func (t trie) blankPattern() (string, error) {
	blanks := []string{" "}
	paths := 0
	var walk func(node uint32, key []byte)
	walk = func(node uint32, key []byte) {
		paths++
		for label := uint32(1); label <= 0xFF && paths <= maxPaths && len(blanks) <= maxBlanks; label++ {
			unit := t.unit(node ^ label)
			if unit&normfmt.DartsLabel != label || len(key) == normfmt.MaxDartsKey {
				continue
			}
			next := node ^ label ^ normfmt.DartsOffset(unit)
			key = append(key, byte(label))
			at := min(int(t.unit(next)&normfmt.DartsValue), len(t.texts))
			if unit&normfmt.DartsHasLeaf != 0 && strings.HasPrefix(t.texts[at:], " \x00") {
				blanks = append(blanks, literal(string(key)))
			}
			walk(next, key)
			key = key[:len(key)-1]
		}
	}
	walk(t.root(), nil)
	if paths > maxPaths || len(blanks) > maxBlanks {
		return "", fmt.Errorf("it has more than %d paths, or more than %d rules that give a space", maxPaths, maxBlanks)
	}
	return strings.Join(blanks, "|"), nil
}

func literal(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		fmt.Fprintf(&pattern, `\x{%X}`, r)
	}
	return pattern.String()
}
