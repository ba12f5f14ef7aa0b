package normalizer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/norm"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
	"github.com/tokgen/tokgen/tables"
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
	r, err := openCharsmap(data)
	if err == nil {
		err = r.walk(0, "")
	}
	if err != nil {
		return nil, err
	}
	return r.rules, nil
}

func openCharsmap(data []byte) (*charsmapReader, error) {
	if len(data) < 4 {
		return nil, errors.New("it is empty or cut off")
	}
	size := binary.LittleEndian.Uint32(data) &^ 3
	data = data[4:]
	if size == 0 || uint64(size) > uint64(len(data)) {
		return nil, fmt.Errorf("it declares a trie of %d bytes and has %d in all", size, len(data))
	}
	r := charsmapReader{trie: data[:size], texts: string(data[size:])}
	if !utf8.ValidString(r.texts) {
		return nil, errors.New("its replacements are not UTF-8")
	}
	return &r, nil
}

// LongestMatch returns the step that applies a charsmap as SentencePiece does.
func LongestMatch(charsmap []byte) (*norm.LongestMatch, error) {
	r, err := openCharsmap(charsmap)
	if err != nil {
		return nil, err
	}
	for text := range strings.SplitSeq(r.texts, "\x00") {
		if len(text) > maxText {
			return nil, fmt.Errorf("one of its replacements is longer than %d bytes", maxText)
		}
	}
	return &norm.LongestMatch{Units: format.NewTable(r.trie), Texts: format.NewTable([]byte(r.texts))}, nil
}

// longestLink proves no seam, since the rules are too many.
func longestLink(charsmap []byte, keep []string) (link, error) {
	step, err := LongestMatch(charsmap)
	if err != nil {
		return link{}, err
	}
	var words []tables.Word
	for _, text := range keep {
		words = append(words, tables.Word{Text: text})
	}
	if len(words) > 0 {
		step.Keep, _ = tables.Trie(words, "")
	}
	return link{name: "SentencePiece", stage: step, cut: cutNowhere, writes: in(step.Texts.String())}, nil
}

type charsmapReader struct {
	trie  []byte
	texts string
	nodes int
	rules []charsmapRule
}

func (r *charsmapReader) unit(i uint32) uint32 { return binary.LittleEndian.Uint32(r.trie[4*i:]) }

// walk collects the rules at and below the node that key leads to.
func (r *charsmapReader) walk(node uint32, key string) error {
	if r.nodes++; r.nodes > maxCharsmapNodes {
		return fmt.Errorf("its trie has more than %d short paths", maxCharsmapNodes)
	}
	unit := r.unit(node)
	base := node ^ normfmt.DartsOffset(unit)
	if uint64(base|0xFF) >= uint64(len(r.trie)/4) {
		return fmt.Errorf("its trie points outside itself after %+q", key)
	}
	if key != "" && unit&normfmt.DartsHasLeaf != 0 {
		return r.add(key, r.unit(base)&normfmt.DartsValue)
	}
	for label := uint32(1); label <= 0xFF && len(key)+1 < normfmt.ShortCluster; label++ {
		if r.unit(base^label)&normfmt.DartsLabel == label {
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
