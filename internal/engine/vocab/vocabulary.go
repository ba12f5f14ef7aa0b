package vocab

import (
	"encoding/binary"
	"sort"
	"strings"

	"github.com/tokgen/tokgen/internal/format"
)

// Spelling says how stored text differs from the source file's. Tokens are stored as they
// appear in unprocessed text, so that the text need not be rewritten to match them.
type Spelling struct {
	Bytes  bool   // raw bytes stand for the byte-level alphabet
	Marker string // a space stands for this marker
}

// Store respells a token of the source file. One that no text can spell comes back
// unchanged, with false.
func (s Spelling) Store(token string) (string, bool) {
	switch {
	case s.Bytes:
		return format.FromAlphabet(token)
	case s.Marker == "":
		return token, true
	case strings.Contains(token, " "):
		return token, false
	}
	return strings.ReplaceAll(token, s.Marker, " "), true
}

// Restore is the inverse of Store.
func (s Spelling) Restore(stored string) string {
	switch {
	case s.Bytes:
		return format.ToAlphabet(stored)
	case s.Marker != "":
		return strings.ReplaceAll(stored, " ", s.Marker)
	}
	return stored
}

// Vocabulary holds every token, added ones included.
type Vocabulary struct {
	Spelling Spelling
	Text     Strings      // by id; empty for an unused id
	Verbatim format.Table // sorted uint32 ids whose Text is not respelled
	Words    WordTable

	// Others are the tokens that Words cannot hold, sorted, as the source file spells them.
	Others   Strings
	OtherIDs format.Table

	// Renamed are the added tokens that share an id with another text in the model's
	// vocabulary, which Text keeps. They are in order of id.
	Renamed    Strings
	RenamedIDs format.Table

	// Aliased is set if the model has two texts for one id. Text has the first, and Others the rest.
	Aliased bool
}

// Token returns id's text as the source file spells it.
func (v *Vocabulary) Token(id uint32) (string, bool) {
	if int64(id) >= int64(v.Text.Len()) {
		return "", false
	}
	if i, ok := search(v.RenamedIDs, id); ok {
		return v.Renamed.At(uint32(i)), true
	}
	text := v.Text.At(id)
	if v.IsVerbatim(id) {
		return text, true
	}
	return v.Spelling.Restore(text), text != ""
}

// IsVerbatim reports whether id's text is stored as the source file spells it.
func (v *Vocabulary) IsVerbatim(id uint32) bool {
	_, found := search(v.Verbatim, id)
	return found
}

// search finds id in a table of sorted uint32.
func search(ids format.Table, id uint32) (int, bool) {
	return sort.Find(len(ids)/4, func(i int) int { return int(id) - int(binary.LittleEndian.Uint32(ids[4*i:])) })
}

// ID finds a token in Others or Words.
func (v *Vocabulary) ID(token string) (uint32, bool) {
	if id := v.otherID(token); id != format.NoID {
		return id, true
	}
	stored, ok := v.Spelling.Store(token)
	query := [1]Query{NewQuery(stored)}
	v.Find(query[:])
	if !ok || query[0].Entry == Absent {
		return 0, false
	}
	return query[0].Entry & format.NoID, true
}

func (v *Vocabulary) otherID(token string) uint32 {
	i, found := sort.Find(len(v.OtherIDs)/4, func(i int) int { return strings.Compare(token, v.Others.At(uint32(i))) })
	if !found {
		return format.NoID
	}
	return binary.LittleEndian.Uint32(v.OtherIDs[4*i:])
}

func (v *Vocabulary) isAlias(stored string, id uint32) bool {
	return v.Aliased && v.otherID(v.Spelling.Restore(stored)) == id
}
