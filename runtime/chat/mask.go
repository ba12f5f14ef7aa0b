package chat

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/runtime/tok"
)

// AppendEncodeMasked is AppendEncode, and appends to mask for each id whether the assistant wrote
// it. The slices need not be equally long: both grow by the same number. After an error they are
// as they were.
//
// Where the template has {% generation %}, the mask is transformers' assistant_masks. Elsewhere it
// covers each assistant turn's reasoning, content and calls and the token that ends it, but no
// header and nothing that the generation prompt would have written. Where that cannot be told,
// the error is [ErrUnsupported].
func (c *Template) AppendEncodeMasked(ids []tok.ID, mask []bool, r *Request) ([]tok.ID, []bool, error) {
	err := c.renderMasked(r, func(t *jinja.Text, ranges []int, marked bool) {
		mode := engine.Mode{ParseSpecial: true, UntrustedRanges: t.Untrusted}
		ids, mask = c.Tokenizer.Impl.Engine().AppendMasked(ids, mask, t.String(), mode, ranges, marked)
	})
	return ids, mask, err
}

// RenderMasked is Render, with the parts of the text that the assistant wrote, in order.
// AppendEncodeMasked marks the ids that overlap them.
func (c *Template) RenderMasked(r *Request) (text string, written []tok.Span, err error) {
	err = c.renderMasked(r, func(t *jinja.Text, ranges []int, _ bool) {
		text = string(t.Bytes)
		done := 0
		for pair := range slices.Chunk(ranges, 2) {
			if span := (tok.Span{Start: max(pair[0], done), End: min(pair[1], len(text))}); span.Start < span.End {
				written = append(written, span)
				done = span.End
			}
		}
	})
	return text, written, err
}

// A masker is the memory of one call.
type masker struct {
	trace jinja.Trace
	turns turnCutter
}

var maskers sync.Pool

// release keeps k for another call, unless this one has made it large.
func (k *masker) release() {
	const many = 1 << 14
	k.trace.Forget()
	k.turns = turnCutter{ranges: k.turns.ranges, prefill: k.turns.prefill}
	if cap(k.trace.Generated)+cap(k.trace.Untrusted)+cap(k.trace.Stretches)+cap(k.turns.ranges)+cap(k.turns.prefill.Bytes) <= many {
		maskers.Put(k)
	}
}

// renderMasked passes use the prompt and the assistant's ranges, which generation blocks may have marked.
func (c *Template) renderMasked(r *Request, use func(t *jinja.Text, ranges []int, marked bool)) error {
	k, ok := maskers.Get().(*masker)
	if !ok {
		k = &masker{trace: jinja.Trace{IsAssistant: isAssistant}}
	}
	defer k.release()
	var doubt error
	derive := func(r *Request, use func(t *jinja.Text, ranges []int, marked bool)) error {
		err := c.renderTraced(r, &k.trace, func(t *jinja.Text) {
			_, ways := c.pick(r)
			if ways.Turns.Marked {
				use(t, k.trace.Generated, true)
			} else if doubt = k.cut(c, r, &ways.Turns, t.String()); doubt == nil {
				use(t, k.turns.ranges, false)
			}
		})
		return cmp.Or(err, doubt)
	}
	if r == nil || !slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Trusted }) {
		return derive(r, use)
	}
	// A rendering cannot tell a trusted message from the template's own text. So the ranges come
	// from a twin without that trust.
	trusted, twin := twins(r)
	var (
		prompt string
		ranges []int
		marked bool
	)
	err := derive(twin, func(t *jinja.Text, found []int, m bool) { prompt, ranges, marked = string(t.Bytes), found, m })
	if err != nil {
		return err
	}
	err = c.render(trusted, func(t *jinja.Text) {
		if t.String() != prompt {
			doubt = noMask("trusting a message changes the prompt")
			return
		}
		use(t, ranges, marked)
	})
	return cmp.Or(err, doubt)
}

func isAssistant(role string) bool {
	return role == "assistant" || strings.EqualFold(role, "assistant") || strings.EqualFold(role, "model") || strings.EqualFold(role, "chatbot")
}

// twins returns two requests with r's prompt, of which the second trusts no message.
func twins(r *Request) (trusted, twin *Request) {
	first := *r
	if first.Now.IsZero() {
		first.Now = time.Now()
	}
	second := first
	second.Messages = slices.Clone(r.Messages)
	for i := range second.Messages {
		second.Messages[i].Trusted = false
	}
	return &first, &second
}

// cut leaves the ranges in k.turns.
func (k *masker) cut(c *Template, r *Request, turns *chatfmt.Turns, text string) error {
	if len(turns.Doubts) > 0 {
		shape := shapeOf(k.trace.Messages, r)
		for _, doubt := range turns.Doubts {
			if shape&doubt.Shape == doubt.Shape {
				return noMask(doubt.Why)
			}
		}
	}
	k.turns = turnCutter{
		Turns:     turns,
		template:  c,
		request:   r,
		text:      text,
		untrusted: k.trace.Untrusted,
		ranges:    k.turns.ranges[:0],
		prefill:   k.turns.prefill,
	}
	if all := k.trace.Messages.Items(); turns.LastApart && len(all) > 0 && isAssistant(all[len(all)-1].Get("role").Text()) {
		k.trace.AddAssistantsTurn(len(text))
	}
	return k.turns.cutAll(k.trace.Stretches)
}

func noMask(why string) error { return unsupported("a mask without {% generation %}, since " + why) }

// shapeOf takes the messages as the template got them.
func shapeOf(messages jinja.Value, r *Request) (shape chatfmt.Shape) {
	has := func(thing chatfmt.Shape, holds bool) {
		if holds {
			shape |= thing
		}
	}
	has(chatfmt.HasTools, len(r.Tools) > 0)
	asked, replied := false, false
	for _, m := range messages.Items() {
		role := m.Get("role").Text()
		replies := isAssistant(role)
		if replies {
			has(chatfmt.HasCalls, m.Get("tool_calls").Truth())
			has(chatfmt.HasName, m.Get("name").Truth())
			has(chatfmt.HasRepeat, replied)
			has(chatfmt.HasOpening, !asked)
			for _, name := range reasoningNames {
				has(chatfmt.HasReasoning, m.Get(name).Truth())
			}
		}
		system := role == "system" || role == "developer"
		has(chatfmt.HasSystem, system)
		has(chatfmt.HasResults, !replies && !system && role != "user")
		asked = asked || role == "user"
		replied = replies
	}
	return shape
}
