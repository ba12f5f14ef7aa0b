package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/pairs"
)

// Vocabulary gives the id of a token's text.
type Vocabulary map[string]uint32

// Index gives each text the id of its last token.
func Index(tokens []Token) Vocabulary {
	vocab := make(Vocabulary, len(tokens))
	for _, t := range tokens {
		vocab[t.Text] = t.ID
	}
	return vocab
}

// ByID orders tokens by id, and those of one id by text.
func ByID(a, b Token) int {
	if a.ID != b.ID {
		return cmp.Compare(a.ID, b.ID)
	}
	return cmp.Compare(a.Text, b.Text)
}

// Resolve finds the ids of a merge's texts.
func Resolve[Text string | []byte](v Vocabulary, left, right, result Text) (Merge, error) {
	var ids [3]uint32
	for i, text := range [...]Text{left, right, result} {
		id, ok := v[string(text)]
		if !ok {
			return Merge{}, fmt.Errorf("the merge of %s and %s needs %s, which is not in the vocabulary",
				Quote(string(left)), Quote(string(right)), Quote(string(text)))
		}
		ids[i] = id
	}
	return Merge{ids[0], ids[1], ids[2]}, nil
}

// LastOfEachPair keeps a repeated pair only at its last rank. It overwrites merges.
func LastOfEachPair(merges []Merge) []Merge {
	seen := pairs.New[bool](len(merges))
	first := len(merges)
	for _, m := range slices.Backward(merges) {
		if repeated := seen.Put(pairs.Of(m.Left, m.Right)); !*repeated {
			first--
			merges[first] = m
			*repeated = true
		}
	}
	return merges[first:]
}

// NumberAdded numbers the added tokens as the reference does. It ignores the file's ids:
// a text outside the vocabulary takes the next number from the vocabulary's size on, even
// if gaps have left that id in use, and then the later token displaces the earlier.
func NumberAdded(tokens []AddedToken, vocab Vocabulary, size int) ([]AddedToken, error) {
	tokenOf := map[uint32]AddedToken{}
	newIDs := Vocabulary{}
	special := map[string]bool{} // a repeat replaces every flag but this one
	for _, t := range tokens {
		if t.Content == "" {
			continue
		}
		if len(t.Content) > MaxTokenBytes {
			return nil, fmt.Errorf("%s: %s", t.Path, TooLong(t.Content))
		}
		id, ok := vocab[t.Content]
		if !ok {
			id, ok = newIDs[t.Content]
		}
		if !ok {
			id = uint32(size + len(newIDs))
			newIDs[t.Content] = id
		}
		if id > MaxID {
			return nil, fmt.Errorf("%s: %s would take id %d, past the limit of %d", t.Path, Quote(t.Content), id, MaxID)
		}
		t.ID = id
		t.Special = t.Special || special[t.Content]
		tokenOf[id] = t
		special[t.Content] = t.Special
	}
	return SortedByID(tokenOf), nil
}

// SortedByID lists the tokens in order of id.
func SortedByID(tokenOf map[uint32]AddedToken) []AddedToken {
	return slices.SortedFunc(maps.Values(tokenOf), func(a, b AddedToken) int { return cmp.Compare(a.ID, b.ID) })
}
