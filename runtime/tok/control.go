package tok

import (
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/stream"
)

// IsControl reports whether id is a control token: a special one, an added one in angle or
// square brackets that the model's own vocabulary lacks, or an added one that the source's chat
// template spells.
func (t *Tokenizer) IsControl(id ID) bool { return t.Impl.Engine().IsControl(id) }

// A Part is some of a prompt.
type Part struct {
	Text    string
	Trusted bool // it may spell control tokens
}

// AppendEncodeParts appends the ids of the parts as one text, in which a control token counts
// only if all of it is trusted. Of the view's options, only AddSpecial applies.
func (t *Tokenizer) AppendEncodeParts(dst []ID, parts ...Part) []ID {
	s := borrowScratch()
	s.text, s.ends = s.text[:0], s.ends[:0]
	for _, part := range parts {
		start := len(s.text)
		s.text = append(s.text, part.Text...)
		if !part.Trusted && part.Text != "" {
			s.ends = append(s.ends, start, len(s.text))
		}
	}
	before, after := t.template()
	dst = t.Impl.Engine().Append(append(dst, before...), stream.String(s.text), engine.Mode{ParseSpecial: true, UntrustedRanges: s.ends, Template: t.opts.AddSpecial})
	s.release()
	return append(dst, after...)
}
