package tok

import "github.com/tokgen/tokgen/internal/engine/decode"

// A Decoder decodes ids one at a time, as a model produces them. Each takes constant
// time on average, however long the text has become. It is not safe for concurrent use.
//
// Its output, with [Decoder.Flush], equals [Tokenizer.Decode] of all the ids. The one
// exception is a run of byte-fallback tokens that turns out not to be valid UTF-8: Decode
// replaces the whole run, and a Decoder only the part that it has not yet sent.
type Decoder struct {
	stream *decode.Stream
	stops  *stopper // nil without StopAt
}

// NewDecoder returns a Decoder at the start of a text.
func (t *Tokenizer) NewDecoder() *Decoder {
	return &Decoder{stream: t.Impl.Engine().Decoder.NewStream(t.opts.SkipSpecial)}
}

// Prime starts a new text with a prompt, whose own text it does not send. Later output continues
// that text, so a completion keeps its first space.
func (d *Decoder) Prime(prompt []ID) {
	text := d.stream.Flush(nil)
	for _, id := range prompt {
		text, _ = d.stream.Append(text[:0], id) // an unknown id adds nothing
	}
	if d.stops != nil {
		d.stops.reset()
	}
}

// StopAt makes the text end before the first of these strings, in place of any given before.
// The Decoder then holds back what may begin one, and never sends one or what follows it.
func (d *Decoder) StopAt(stops ...string) {
	if d.stops == nil {
		d.stops = new(stopper)
	}
	d.stops.set(stops)
}

// Stopped returns the stop that has ended the text, if one has. It still does after Flush,
// which may itself complete one, until the next text starts.
func (d *Decoder) Stopped() (stop string, ok bool) {
	if d.stops == nil {
		return "", false
	}
	return d.stops.found, d.stops.found != ""
}

// Append appends the characters that id completes, which may be none. It skips an unknown
// id and returns an [*UnknownIDError]; the Decoder stays usable.
func (d *Decoder) Append(dst []byte, id ID) ([]byte, error) {
	start := len(dst)
	dst, known := d.stream.Append(dst, id)
	if d.stops != nil {
		dst = d.stops.filter(dst, start, false)
	}
	if !known {
		return dst, &UnknownIDError{id}
	}
	return dst, nil
}

// Flush ends the text: it appends what was held back, such as U+FFFD for an incomplete
// character. The next id starts a new text.
func (d *Decoder) Flush(dst []byte) []byte {
	start := len(dst)
	dst = d.stream.Flush(dst)
	if d.stops != nil {
		dst = d.stops.filter(dst, start, true)
	}
	return dst
}
