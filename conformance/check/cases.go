package check

import (
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Cases returns how t differs from the cases, or nil. For each call that differs, the error
// gives the number of cases and shows the shortest.
func Cases(t *tok.Tokenizer, cases []answers.Case) error {
	cases = slices.Clone(cases)
	texts := make([]string, len(cases))
	for i, c := range cases {
		texts[i] = c.Text
	}
	faults := tally{}
	for i := range cases {
		faults.check(t, &cases[i])
	}
	batch := t.EncodeBatch(texts)
	for i, c := range cases {
		faults.add("EncodeBatch", c, difference(batch[i], c.IDs))
	}
	return faults.err(len(cases))
}

// A fault is the cases in which one call differs.
type fault struct {
	count      int
	text, diff string // of the shortest
}

// A tally holds the faults by call.
type tally map[string]fault

func (f tally) check(t *tok.Tokenizer, recorded *answers.Case) {
	c := *recorded
	defer func() {
		if r := recover(); r != nil {
			f.add("A call that panics", c, fmt.Sprintf("%v\n%s", r, debug.Stack()))
		}
	}()
	c.IDs = PlainIDs(t, c)
	recorded.IDs = c.IDs
	f.plain(t, c)
	f.jobs(t, c)
	f.trust(t, c)
	if c.FullIDs != nil {
		f.full(t.With(tok.Options{ParseSpecial: true, AddSpecial: true}), c)
		f.words(t.With(tok.Options{ParseSpecial: true, AddSpecial: true}), c)
		f.decode("", t, c, c.Decoded)
		f.decode(" with SkipSpecial", t.With(tok.Options{SkipSpecial: true}), c, c.DecodedSkip)
	}
}

func (f tally) plain(t *tok.Tokenizer, c answers.Case) {
	const kept = 7
	f.add("Encode", c, difference(t.Encode(c.Text), c.IDs))
	f.add("AppendEncode", c, difference(t.AppendEncode([]tok.ID{kept}, c.Text), append([]tok.ID{kept}, c.IDs...)))
	f.add("Count", c, difference([]int{t.Count(c.Text)}, []int{len(c.IDs)}))
}

func (f tally) full(t *tok.Tokenizer, c answers.Case) {
	f.add("full Encode", c, difference(t.Encode(c.Text), c.FullIDs))
	f.add("full Count", c, difference([]int{t.Count(c.Text)}, []int{len(c.FullIDs)}))
	ids, spans := t.EncodeSpans(c.Text)
	pairs := make([][2]int, len(spans))
	for i, span := range spans {
		pairs[i] = [2]int{span.Start, span.End}
	}
	f.add("EncodeSpans ids", c, difference(ids, c.FullIDs))
	if c.FullSpans != nil {
		f.add("EncodeSpans spans", c, difference(pairs, c.FullSpans))
	}
}

func (f tally) decode(view string, t *tok.Tokenizer, c answers.Case, want string) {
	got, err := t.Decode(c.FullIDs)
	f.add("Decode"+view, c, textDifference(got, errorOfKnown(t, c.FullIDs, err), want))

	got, err = stream(t, c.FullIDs)
	if got != want && hasByteTokens(t, c.FullIDs) && spoilsTo(got, want) {
		want = got // the Decoder may send characters that Decode replaces with the rest of a bad run
	}
	f.add("Decoder"+view, c, textDifference(got, errorOfKnown(t, c.FullIDs, err), want))
}

// errorOfKnown drops the error that decoding rightly returns for an id without a token.
func errorOfKnown(t *tok.Tokenizer, ids []tok.ID, err error) error {
	for _, id := range ids {
		if _, ok := t.Token(id); !ok {
			return nil
		}
	}
	return err
}

// stream decodes one id at a time, and spoils the result if a step ends inside a character.
func stream(t *tok.Tokenizer, ids []tok.ID) (string, error) {
	var text []byte
	var errs []error
	decoder := t.NewDecoder()
	for _, id := range ids {
		step, err := decoder.Append(nil, id)
		if !utf8.Valid(step) {
			step = append(step, "\xff(partial character)"...)
		}
		text, errs = append(text, step...), append(errs, err)
	}
	return string(decoder.Flush(text)), errors.Join(errs...)
}

func hasByteTokens(t *tok.Tokenizer, ids []tok.ID) bool {
	return slices.ContainsFunc(ids, func(id tok.ID) bool {
		token, _ := t.Token(id)
		return strings.HasPrefix(token, "<0x")
	})
}

// spoilsTo reports whether spoilt is text with some characters turned into a U+FFFD for each byte.
func spoilsTo(text, spoilt string) bool {
	if text == "" {
		return spoilt == ""
	}
	_, size := utf8.DecodeRuneInString(text)
	for _, form := range []string{text[:size], strings.Repeat("\uFFFD", size)} {
		if rest, ok := strings.CutPrefix(spoilt, form); ok && spoilsTo(text[size:], rest) {
			return true
		}
	}
	return false
}

func (f tally) add(call string, c answers.Case, diff string) {
	if diff == "" {
		return
	}
	seen := f[call]
	if seen.count++; seen.count == 1 || len(c.Text) < len(seen.text) {
		seen.text, seen.diff = c.Text, diff
	}
	f[call] = seen
}

func (f tally) err(cases int) error {
	var errs []error
	for _, call := range slices.Sorted(maps.Keys(f)) {
		seen := f[call]
		errs = append(errs, fmt.Errorf("%s differs in %d of %d cases, the shortest being %+.200q (%d bytes)\n\t%s",
			call, seen.count, cases, seen.text, len(seen.text), seen.diff))
	}
	return errors.Join(errs...)
}

// difference shows where got and want first differ. It is empty if they are equal.
func difference[T comparable](got, want []T) string {
	if slices.Equal(got, want) {
		return ""
	}
	from, got, want := parting(got, want)
	return fmt.Sprintf("from index %d: got %v, want %v", from, got, want)
}

func textDifference(got string, err error, want string) string {
	if err != nil {
		return err.Error()
	}
	if got == want {
		return ""
	}
	from, gotPart, wantPart := parting([]byte(got), []byte(want))
	return fmt.Sprintf("from byte %d: got %+q, want %+q", from, gotPart, wantPart)
}

// parting returns the stretches of a and b around their first difference, and where those start.
func parting[T comparable](a, b []T) (from int, partA, partB []T) {
	const before, after = 4, 12
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	from = max(i-before, 0)
	return from, a[from:min(i+after, len(a))], b[from:min(i+after, len(b))]
}
