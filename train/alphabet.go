package train

import (
	"cmp"
	"iter"
	"runtime"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/train/internal/words"
)

// A letter is a character, and then two bits for whether it takes the model's prefix and its suffix.
const (
	prefixed = 1 << iota
	suffixed
	placeBits = 2
)

// letters yields each word as its letters, spelled as tokens are. A word is valid until the next.
func (j *job) letters(prefix, suffix bool) iter.Seq2[[]uint32, int64] {
	var bytes [256]uint32
	for b := range bytes {
		bytes[b] = uint32(format.ByteChar(byte(b))) << placeBits
	}
	space, _ := utf8.DecodeRuneInString(cmp.Or(j.spelling.Marker, " "))
	return func(yield func([]uint32, int64) bool) {
		var out []uint32
		for word, count := range j.counts.All() {
			out = out[:0]
			for i := 0; j.spelling.Bytes && i < len(word); i++ {
				out = append(out, bytes[word[i]])
			}
			if !j.spelling.Bytes {
				for _, r := range word {
					if r == ' ' {
						r = space
					}
					out = append(out, uint32(r)<<placeBits)
				}
			}
			for i := 1; prefix && i < len(out); i++ {
				out[i] |= prefixed
			}
			if suffix {
				out[len(out)-1] |= suffixed
			}
			if !yield(out, count) {
				return
			}
		}
	}
}

// An alphabet says which letters occur.
type alphabet []bool

func (a *alphabet) mark(letter uint32) {
	if int(letter) >= len(*a) {
		*a = append(*a, make([]bool, int(letter)+1-len(*a))...)
	}
	(*a)[letter] = true
}

// markLetters adds the letters of the counted words to those seen.
func (j *job) markLetters() {
	prefix, suffix := j.Model.Prefix != "", j.Model.Suffix != ""
	if j.spelling.Bytes && !prefix && !suffix {
		return // the alphabet has every byte anyway
	}
	for word := range j.letters(prefix, suffix) {
		for _, letter := range word {
			j.seen.mark(letter)
			j.seen[letter&^(prefixed|suffixed)] = true
		}
	}
}

// findAlphabet lists the letters in order: every character alone, and then with its affixes.
func (j *job) findAlphabet() (letters []uint32, texts []string) {
	for b := 0; j.isByteLevel() && b < 256; b++ {
		j.seen.mark(uint32(format.ByteChar(byte(b))) << placeBits)
	}
	j.markLetters()
	prefix, suffix := j.Model.Prefix, j.Model.Suffix
	for place, affixes := range [...][2]string{{}, prefixed: {prefix, ""}, suffixed: {"", suffix}, {prefix, suffix}} {
		for letter := place; letter < len(j.seen); letter += 1 << placeBits {
			if j.seen[letter] {
				letters = append(letters, uint32(letter))
				texts = append(texts, affixes[0]+string(rune(letter>>placeBits))+affixes[1])
			}
		}
	}
	return letters, texts
}

// lay gives up the counts for a layout that has symbols[i] for letters[i], in words of at most so many.
func (j *job) lay(letters, symbols []uint32, prefix, suffix bool, most int) *words.Layout {
	byLetter := make([]uint32, slices.Max(letters)+1)
	for i, letter := range letters {
		byLetter[letter] = symbols[i]
	}
	defer j.forget()
	return words.Lay(func(yield func([]uint32, int64) bool) {
		for word, count := range j.letters(prefix, suffix) {
			for i, letter := range word {
				word[i] = byLetter[letter]
			}
			for ; len(word) > 0; word = word[min(len(word), most):] {
				yield(word[:min(len(word), most)], count)
			}
		}
	})
}

// forget frees the counts at once, so that a trainer's memory does not come on top of theirs.
func (j *job) forget() {
	j.counts = nil
	runtime.GC()
}
