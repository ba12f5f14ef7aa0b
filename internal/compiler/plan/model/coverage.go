package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/format"
)

// CanFoldBytes reports whether m can work on raw bytes in place of the byte alphabet.
func CanFoldBytes(m *spec.Model) bool {
	return m.Type == "BPE" && coversBytes(m) && !m.ByteFallback && isAlphabetic(m.Prefix) && isAlphabetic(m.Suffix)
}

// CanFoldMarker reports whether m can work on text with a space in place of marker. The
// marker must be known, and no span may depend on how many bytes it has, as those after a
// dropped or delayed unknown character do.
func CanFoldMarker(m *spec.Model, marker rune) bool {
	if marker < 0x80 || !slices.ContainsFunc(m.Vocab, func(t spec.Token) bool { return t.Text == string(marker) }) {
		return false
	}
	if m.Type == "Unigram" {
		return true
	}
	return m.Type == "BPE" && m.Prefix == "" && m.Suffix == "" && (alwaysFallsBack(m) || m.HasUnk && !m.ByteFallback)
}

// checkUnknown refuses a model on which the reference fails for some text.
func (b *builder) checkUnknown() error {
	if b.HasUnk {
		return nil
	}
	covered := b.ByteAlphabet && coversBytes(b.Model)
	switch {
	case b.Type == "Unigram" && covered, b.Type == "BPE" && (b.UnkToken == "" || covered || alwaysFallsBack(b.Model)):
		return nil
	case b.Type == "Unigram":
		return errors.New("model.unk_id: is missing, so a text with an unknown character cannot be encoded")
	}
	return fmt.Errorf("model.unk_token: %q is not in the vocabulary, so a text with an unknown word cannot be encoded", b.UnkToken)
}

// inValidText reports whether b can occur in UTF-8.
func inValidText(b int) bool { return b != 0xC0 && b != 0xC1 && b < 0xF5 }

// coversBytes reports whether each byte of valid text is a token, at any place in a word.
func coversBytes(m *spec.Model) bool {
	wanted := map[string]bool{}
	for b := range 256 {
		if inValidText(b) {
			c := string(format.ByteChar(byte(b)))
			wanted[c] = true
			wanted[m.Prefix+c] = true
			wanted[c+m.Suffix] = true
			wanted[m.Prefix+c+m.Suffix] = true
		}
	}
	for _, t := range m.Vocab {
		delete(wanted, t.Text)
	}
	return len(wanted) == 0
}

func isAlphabetic(affix string) bool {
	_, ok := format.FromAlphabet(affix)
	return ok
}

// alwaysFallsBack reports whether no character is ever unknown.
func alwaysFallsBack(m *spec.Model) bool {
	if !m.ByteFallback {
		return false
	}
	ids := fallbackIDs(m)
	// A one-byte character that is a token needs no fallback.
	for _, t := range m.Vocab {
		if len(t.Text) == 1 && m.Prefix == "" && m.Suffix == "" {
			ids[t.Text[0]] = t.ID
		}
	}
	return !slices.Contains(ids, format.NoID)
}

func fallbackIDs(m *spec.Model) []uint32 {
	names := map[string]int{}
	for b := range 256 {
		names[fmt.Sprintf("<0x%02X>", b)] = b
	}
	ids := slices.Repeat([]uint32{format.NoID}, 256)
	for _, t := range m.Vocab {
		if !strings.HasPrefix(t.Text, "<0x") {
			continue
		}
		if b, ok := names[t.Text]; ok {
			ids[b] = t.ID
		}
	}
	return ids
}
