package norm

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// CharTrie gives each character a uint32. Characters beyond the index get zero.
type CharTrie struct {
	Index  format.Table // a uint16 block number for each BlockSize characters
	Blocks format.Table
}

// Get returns r's entry.
func (t *CharTrie) Get(r rune) uint32 {
	v := t.open()
	return v.get(r)
}

// trie is a CharTrie with its tables at hand.
type trie struct{ index, blocks []byte }

func (t *CharTrie) open() trie { return trie{t.Index.Bytes(), t.Blocks.Bytes()} }

func (t *trie) get(r rune) uint32 {
	i := 2 * (uint(r) / normfmt.BlockSize)
	if i+1 >= uint(len(t.index)) {
		return 0
	}
	at := 4 * ((uint(t.index[i])|uint(t.index[i+1])<<8)*normfmt.BlockSize + uint(r)%normfmt.BlockSize)
	return binary.LittleEndian.Uint32(t.blocks[at : at+4])
}

// at returns the entry and the size of the character at s[i]. A bad byte has entry zero.
func (t *trie) at(s string, i int) (entry uint32, size int) {
	c := rune(s[i])
	switch {
	case c < utf8.RuneSelf:
		return t.get(c), 1
	case c < 0xE0:
		if c >= 0xC2 && i+1 < len(s) && s[i+1]&0xC0 == 0x80 {
			return t.get(c&0x1F<<6 | rune(s[i+1]&0x3F)), 2
		}
	case c > 0xE0 && c < 0xED: // no overlong form or surrogate starts so
		if i+2 < len(s) && s[i+1]&0xC0 == 0x80 && s[i+2]&0xC0 == 0x80 {
			return t.get(c&0x0F<<12 | rune(s[i+1]&0x3F)<<6 | rune(s[i+2]&0x3F)), 3
		}
	default:
		if r, n := utf8.DecodeRuneInString(s[i:]); n > 1 {
			return t.get(r), n
		}
	}
	return 0, 1
}

// before is like at, for the character that ends s.
func (t *trie) before(s string) (entry uint32, size int) {
	_, size = utf8.DecodeLastRuneInString(s)
	return t.at(s, len(s)-size)
}

// floor returns the greatest of a table's sorted records whose leading uint64 is at most
// key, or nil.
func floor(table []byte, recordSize int, key uint64) []byte {
	lo, hi := 0, len(table)/recordSize
	for lo < hi {
		if mid := int(uint(lo+hi) / 2); binary.LittleEndian.Uint64(table[mid*recordSize:]) <= key {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	if lo == 0 {
		return nil
	}
	return table[(lo-1)*recordSize:]
}
