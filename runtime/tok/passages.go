package tok

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/chars"
)

// Passages is like [Tokenizer.Chunks], but each window ends at the strongest break that leaves it
// at least half full: a Markdown heading, a blank line, a line, a sentence, a word, a grapheme.
// An overlap starts at a word if it has one.
func (t *Tokenizer) Passages(text string, size, overlap int) ([]Span, error) {
	return t.windows(text, size, overlap, &breaker{t: t, text: text})
}

// The strengths of a break.
const (
	noBreak = iota
	betweenGraphemes
	betweenKinds // of character, as in "a.b"
	betweenWords
	afterSentence
	afterLine
	afterBlankLine
	beforeHeading
)

// A breaker picks the ends of one text's passages, in order.
type breaker struct {
	t      *Tokenizer
	text   string
	read   int    // the lines that start before this have been looked at for fences
	fence  string // of the code block that is open there
	places [beforeHeading + 1][]int
}

// end returns where to end a full window, past the end of the one before.
func (b *breaker) end(full Span, covered, size int) int {
	const tries = 4 // for each strength; more text seldom means fewer tokens
	window := meter{t: b.t, text: b.text[full.Start:full.End], budget: (size+1)/2 - 1 - b.t.templateSize()}
	from := max(full.Start+window.longest(), covered) + 1
	b.fenceAt(from)
	ahead := *b
	for i := range b.places {
		b.places[i] = b.places[i][:0]
	}
	for at := from; at <= full.End; at++ {
		strength := strengthAt(b.text, at)
		if strength == beforeHeading && ahead.fenceAt(at) {
			strength = strengthOfLine(b.text[:at])
		}
		b.places[strength] = append(b.places[strength], at)
	}
	for strength := beforeHeading; strength > noBreak; strength-- {
		places := b.places[strength]
		for i := len(places) - 1; i >= max(len(places)-tries, 0); i-- {
			if n := b.t.Count(b.text[full.Start:places[i]]); n <= size && 2*n >= size && !b.t.inAdded(b.text, places[i]) {
				return places[i]
			}
		}
	}
	return full.End
}

func (t *Tokenizer) inAdded(text string, at int) bool {
	_, within := t.Impl.Engine().AddedAround(text, at, t.modeAt(false))
	return within
}

// fenceAt reports whether a place, which is not before the last one, lies in fenced code.
func (b *breaker) fenceAt(at int) bool {
	for b.read < at {
		line, _, _ := strings.Cut(b.text[b.read:], "\n")
		b.read += len(line) + 1
		if line = strings.TrimLeft(line, " "); b.fence != "" && strings.HasPrefix(line, b.fence) {
			b.fence = ""
		} else if b.fence == "" && (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")) {
			b.fence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
		}
	}
	return b.fence != ""
}

// wordStart returns the first break between words from start up to end, or else between
// graphemes, or else end.
func (t *Tokenizer) wordStart(text string, start, end int) int {
	for _, least := range [...]int{betweenWords, betweenGraphemes} {
		for at := max(start, 1); at < end; at++ {
			if strengthAt(text, at) >= least && !t.inAdded(text, at) {
				return at
			}
		}
	}
	return end
}

// strengthAt rates a place within text.
func strengthAt(text string, at int) int {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	switch {
	case before == '\n':
		if title := strings.TrimLeft(text[at:min(at+8, len(text))], "#"); after == '#' && len(title) >= min(2, len(text)-at-6) && strings.HasPrefix(title, " ") {
			return beforeHeading
		}
		return strengthOfLine(text[:at])
	case chars.Start(text, at) != at || inGrapheme(text[:at], before, after):
		return noBreak
	case endsSentence(text[max(at-16, 0):at], after):
		return afterSentence
	case unicode.IsSpace(after) && !unicode.IsSpace(before) || strings.ContainsRune("，、；：", before):
		return betweenWords
	case isWordChar(before) != isWordChar(after):
		return betweenKinds
	}
	return betweenGraphemes
}

// strengthOfLine rates the end of a text that ends with a line feed.
func strengthOfLine(text string) int {
	if strings.HasSuffix(strings.TrimRight(text[:len(text)-1], " \t\r"), "\n") {
		return afterBlankLine
	}
	return afterLine
}

func isWordChar(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.N, unicode.M) }

func endsSentence(text string, next rune) bool {
	const closers = `"')]”’»」』）`
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, closers))
	return strings.ContainsRune(".!?…।؟", last) && unicode.IsSpace(next) || strings.ContainsRune("。！？", last) && !strings.ContainsRune(closers+"。！？", next)
}

// inGrapheme reports whether two characters may belong to one. It errs towards yes.
func inGrapheme(text string, before, after rune) bool {
	const joiner = '\u200D'
	const firstFlag, lastFlag = 0x1F1E6, 0x1F1FF
	isFlag := func(r rune) bool { return r >= firstFlag && r <= lastFlag }
	switch {
	case after < 0x300 && before < 0x300:
		return before == '\r' && after == '\n'
	case isFlag(before) && isFlag(after):
		text = text[max(len(text)-1024, 0):]
		return (len(text)-len(strings.TrimRightFunc(text, isFlag)))%8 != 0
	}
	return unicode.IsMark(after) || after == joiner || before == joiner || after == '\u200C' || after == 'ำ' || after == 'ຳ' ||
		after >= 0x1F3FB && after <= 0x1F3FF || after >= 0xE0020 && after <= 0xE007F || after == 0xFF9E || after == 0xFF9F || // skin tones, tags, voicing
		after >= 0x1160 && after <= 0x11FF || before >= 0x1100 && before <= 0x115F || // Hangul jamo
		before >= 0x900 && before < 0xD80 && before&0x7F == 0x4D && unicode.IsLetter(after) // a virama
}
