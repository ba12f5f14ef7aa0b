package check

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Cases returns how t differs from the cases, or nil. For each call that differs, the error
// gives the number of cases and shows the shortest.
func Cases(t *tok.Tokenizer, cases []answers.Case) error {
	texts := make([]string, len(cases))
	for i, c := range cases {
		texts[i] = c.Text
	}
	faults := tally{}
	for _, c := range cases {
		faults.plain(t, c)
		if c.FullIDs != nil {
			faults.full(t.With(tok.Options{ParseSpecial: true, AddSpecial: true}), c)
			faults.decode("", t, c, c.Decoded)
			faults.decode(" with SkipSpecial", t.With(tok.Options{SkipSpecial: true}), c, c.DecodedSkip)
		}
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
	if strings.ContainsRune(want, utf8.RuneError) && hasBadByteRun(t, c.FullIDs) {
		// The Decoder may have sent characters that Decode replaces with the rest of their run.
		got, want = strings.ToValidUTF8(got, "?"), got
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

// hasBadByteRun reports whether a run of <0xNN> tokens is not valid UTF-8.
func hasBadByteRun(t *tok.Tokenizer, ids []tok.ID) bool {
	var runs []byte
	for _, id := range ids {
		token, _ := t.Token(id)
		var b byte
		if _, err := fmt.Sscanf(token, "<0x%2X>", &b); err != nil {
			b = ' '
		}
		runs = append(runs, b)
	}
	return !utf8.Valid(runs)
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
