package normalizer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// maxCharsmapNodes bounds the walk, since a damaged trie can have cycles. It is several
// times what SentencePiece's own maps need, and keeps a table's texts within 24-bit offsets.
const maxCharsmapNodes = 1 << 16

// A charsmapRule replaces a cluster that starts with key.
type charsmapRule struct{ key, text string }

// readCharsmap returns, in order of key, the rules that the reference can ever apply: it
// looks up only short texts, and takes the shortest key that matches.
//
// A charsmap is the byte size of a double-array trie (darts-clone), the trie, and the
// NUL-terminated texts that its leaves point to.
func readCharsmap(data []byte) ([]charsmapRule, error) {
	if len(data) < 4 {
		return nil, errors.New("it is empty or cut off")
	}
	size, data := binary.LittleEndian.Uint32(data)&^3, data[4:]
	if size == 0 || uint64(size) > uint64(len(data)) {
		return nil, fmt.Errorf("it declares a trie of %d bytes and has %d in all", size, len(data))
	}
	r := charsmapReader{trie: data[:size], texts: string(data[size:])}
	if !utf8.ValidString(r.texts) {
		return nil, errors.New("its replacements are not UTF-8")
	}
	if err := r.walk(0, ""); err != nil {
		return nil, err
	}
	return r.rules, nil
}

type charsmapReader struct {
	trie  []byte
	texts string
	nodes int
	rules []charsmapRule
}

// The fields of a trie unit.
const (
	unitLabel    = 1<<31 | 0xFF
	unitHasLeaf  = 1 << 8
	unitFarBase  = 1 << 9
	unitBaseFrom = 10
	unitValue    = 1<<31 - 1
)

func (r *charsmapReader) unit(i uint32) uint32 { return binary.LittleEndian.Uint32(r.trie[4*i:]) }

// walk collects the rules at and below the node that key leads to.
func (r *charsmapReader) walk(node uint32, key string) error {
	if r.nodes++; r.nodes > maxCharsmapNodes {
		return fmt.Errorf("its trie has more than %d short paths", maxCharsmapNodes)
	}
	unit := r.unit(node)
	offset := unit >> unitBaseFrom
	if unit&unitFarBase != 0 {
		offset <<= 8
	}
	base := node ^ offset
	if uint64(base|0xFF) >= uint64(len(r.trie)/4) {
		return fmt.Errorf("its trie points outside itself after %+q", key)
	}
	if key != "" && unit&unitHasLeaf != 0 {
		return r.add(key, r.unit(base)&unitValue)
	}
	for label := uint32(1); label <= 0xFF && len(key)+1 < normfmt.ShortCluster; label++ {
		if r.unit(base^label)&unitLabel == label {
			if err := r.walk(base^label, key+string([]byte{byte(label)})); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *charsmapReader) add(key string, at uint32) error {
	if !utf8.ValidString(key) {
		return fmt.Errorf("its key %+q is not UTF-8", key)
	}
	if int(at) > len(r.texts) || int(at) < len(r.texts) && !utf8.RuneStart(r.texts[at]) {
		return fmt.Errorf("its key %+q points to no replacement", key)
	}
	text, _, _ := strings.Cut(r.texts[at:], "\x00")
	if len(text) > maxText {
		return fmt.Errorf("its replacement for %+q is longer than %d bytes", key, maxText)
	}
	r.rules = append(r.rules, charsmapRule{key, text})
	return nil
}
