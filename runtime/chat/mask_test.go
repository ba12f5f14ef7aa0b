package chat_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A dialogue is a random chat with a word of its own for each text: "qa7z" is the assistant's, and
// "qo7z" another role's.
type dialogue struct {
	body  map[string]any
	roles []string
	words []string
	// reasons are the words of reasoning.
	reasons []string
}

// A style says what a dialogue may have.
type style struct{ tools, unruly, named bool }

func newDialogue(rng *rand.Rand, s style) *dialogue {
	type members = map[string]any
	d := &dialogue{body: members{"add_generation_prompt": rng.IntN(2) == 0}}
	word := func(role string) string {
		d.words = append(d.words, fmt.Sprintf("q%s%dz", role, len(d.words)))
		return d.words[len(d.words)-1]
	}
	var messages []members
	add := func(role string, m members) {
		m["role"] = role
		if role == "assistant" && rng.IntN(3) == 0 {
			d.reasons = append(d.reasons, word("a"))
			m["reasoning_content"] = d.reasons[len(d.reasons)-1]
		}
		if role == "assistant" && s.named && rng.IntN(2) == 0 {
			m["name"] = word("o")
		}
		messages = append(messages, m)
		d.roles = append(d.roles, role)
	}
	if rng.IntN(2) == 0 {
		add("system", members{"content": word("o")})
	}
	for range 1 + rng.IntN(3) {
		if !s.unruly || rng.IntN(3) > 0 {
			add("user", members{"content": word("o")})
		}
		for s.tools && rng.IntN(2) == 0 {
			var calls []members
			for i := range 1 + rng.IntN(3)/2 {
				calls = append(calls, members{"id": fmt.Sprintf("id%05d%02d", len(messages), i), "type": "function", "function": members{
					"name": "tides", "arguments": members{"port": word("a")},
				}})
			}
			add("assistant", members{"content": []string{"", "", word("a")}[rng.IntN(3)], "tool_calls": calls})
			for _, call := range calls {
				add("tool", members{"content": word("o"), "tool_call_id": call["id"], "name": "tides"})
			}
		}
		add("assistant", members{"content": word("a")})
	}
	d.roles = d.roles[:len(d.roles)-rng.IntN(min(len(d.roles), 3))]
	d.body["messages"] = messages[:len(d.roles)]
	if s.tools {
		d.body["tools"] = []members{{"type": "function", "function": members{
			"name": "tides", "description": word("o"),
			"parameters": members{"type": "object", "required": []string{"port"}, "properties": members{"port": members{"type": "string", "description": word("o")}}},
		}}}
	}
	return d
}

// request has other texts in place of some words. They are words and texts in turn.
func (d *dialogue) request(tb testing.TB, instead ...string) *chat.Request {
	data, err := json.Marshal(d.body)
	require.NoError(tb, err)
	escaped := slices.Clone(instead)
	for i := 1; i < len(escaped); i += 2 {
		text, err := json.Marshal(escaped[i])
		require.NoError(tb, err)
		escaped[i] = string(text[1 : len(text)-1])
	}
	return request(tb, strings.NewReplacer(escaped...).Replace(string(data)))
}

// spoil returns words and texts in turn: nothing, white space, another's word, or pieces of a prompt.
func (d *dialogue) spoil(rng *rand.Rand, prompt string) (instead []string) {
	for _, word := range d.words {
		from := rng.IntN(len(prompt))
		piece := strings.ToValidUTF8(prompt[from:min(from+rng.IntN(150), len(prompt))], "")
		texts := []string{"", " ", "\n\n", d.words[rng.IntN(len(d.words))], piece, "é" + piece + "潮", "x" + prompt[max(len(prompt)-300, 0):] + "x"}
		if rng.IntN(2) == 0 {
			instead = append(instead, word, strings.ToValidUTF8(texts[rng.IntN(len(texts))], ""))
		}
	}
	return instead
}

// bracketed returns a prompt with its mask between ⟦ and ⟧.
func bracketed(c *chat.Template, r *chat.Request) (string, error) {
	text, spans, err := c.RenderMasked(r)
	for _, span := range slices.Backward(spans) {
		text = text[:span.Start] + "⟦" + text[span.Start:span.End] + "⟧" + text[span.End:]
	}
	return tidy(text), err
}

// tidy leaves out the brackets that change no byte's mask.
func tidy(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "⟦⟧", ""), "⟧⟦", "")
}

var unbracket = strings.NewReplacer("⟦", "", "⟧", "").Replace

// checkTokenMask compares the mask of the ids with its slow twin, which looks at each id's span.
func checkTokenMask(t *testing.T, c *chat.Template, r *chat.Request) {
	text, written, err := c.RenderMasked(r)
	require.NoError(t, err)
	ids, mask, err := c.AppendEncodeMasked(nil, nil, r)
	require.NoError(t, err)
	plain, err := c.AppendEncode(nil, r)
	require.NoError(t, err)
	require.Equal(t, plain, ids)
	require.Len(t, mask, len(ids))

	var e post.Encoding
	c.Tokenizer.Impl.Engine().AppendSpans(&e, text, engine.Mode{ParseSpecial: true})
	if !slices.Equal(e.IDs, ids) {
		require.False(t, r.Trusted)
		return
	}
	want := make([]bool, len(ids))
	for i, token := range e.Spans {
		want[i] = slices.ContainsFunc(written, func(s tok.Span) bool { return token.Start < s.End && s.Start < token.End })
	}
	require.Equal(t, digits(want), digits(mask), text)
}

func TestDerivedMasksLieWhereTheModelWrites(t *testing.T) {
	paths, err := filepath.Glob("testdata/turns/*.jinja")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	others := []func(string) *chat.Template{templatesOn(t, small(t, "qwen")), templatesOn(t, small(t, "llama2")), templatesOn(t, small(t, "gemma"))}
	for n, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".jinja")
		t.Run(name, func(t *testing.T) {
			source := read(t, path)
			twin := onTiny(t, source)
			// The markers are control tokens in the first, and text in the second.
			subjects := []*chat.Template{toy.Chat(t, unbracket(source)), others[n%len(others)](unbracket(source))}
			rng := rand.New(rand.NewPCG(uint64(n), 20))
			for round := range 120 {
				c := subjects[round%2]
				d := newDialogue(rng, style{tools: rng.IntN(2) == 0, unruly: rng.IntN(3) == 0, named: name == "named"})
				r := variedRequest(t, rng, c, d)
				want, err := twin.Render(r)
				require.NoError(t, err)
				got, err := bracketed(c, r)
				require.NoError(t, err, want)
				require.Equal(t, tidy(want), got)
				checkTokenMask(t, c, r)
			}
		})
	}
}

// variedRequest spoils a dialogue, and sets what else might move a mask.
func variedRequest(t *testing.T, rng *rand.Rand, c *chat.Template, d *dialogue) *chat.Request {
	r := d.request(t)
	r.Verbatim = true
	prompt, err := c.Render(r)
	require.NoError(t, err)
	r = d.request(t, d.spoil(rng, prompt)...)
	r.Verbatim = true
	r.Trusted = rng.IntN(3) == 0
	for i := range r.Messages {
		r.Messages[i].Trusted = rng.IntN(10) == 0
	}
	// A switch is seen in the prompt of a reply to a user, so there must be one.
	if !strings.Contains(strings.Join(d.roles, " "), "user assistant") {
		return r
	}
	if rng.IntN(2) == 0 {
		r.Variables = []chat.Member{{Name: "quick", Value: chat.Text("yes")}}
	}
	if d.roles[0] == "system" && rng.IntN(2) == 0 {
		r.Messages[0].Content += " /terse"
	}
	return r
}

const spoken = `{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes"}], "add_generation_prompt": false}`

func TestAContinuedReplyIsMaskedToItsEnd(t *testing.T) {
	r := request(t, spoken)
	r.Continue = "content"
	for template, want := range map[string]string{
		`{% for m in messages %}<{{ m.role }}>{{ m.content }}<end>{% endfor %}`:                                    "<user>Hi<end><assistant>⟦Yes⟧",
		`{% for m in messages %}<{{ m.role }}>{% generation %}{{ m.content }}<end>{% endgeneration %}{% endfor %}`: "<user>⟦Hi<end>⟧<assistant>⟦Yes⟧",
	} {
		c := toy.Chat(t, template)
		got, err := bracketed(c, r)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		checkTokenMask(t, c, r)
	}
}

func TestAnObjectInARequestIsNoMessage(t *testing.T) {
	c := onTiny(t, `{% for d in documents or [] %}<doc>{{ d.text }}<end>{% endfor %}{% for m in messages %}<{{ m.role }}>{{ m.content }}`+
		`{% for x in m.extra %}{{ x.text }}{% endfor %}<end>{% endfor %}`)
	r := request(t, `{"documents": [{"role": "assistant", "text": "D"}], "add_generation_prompt": false, "messages": [
		{"role": "user", "content": "U", "extra": [{"role": "assistant", "text": "1"}]},
		{"role": "assistant", "content": "A", "extra": [{"role": "user", "text": "2"}]}]}`)
	r.Verbatim = true
	for _, trusted := range []bool{false, true} {
		r.Messages[0].Trusted, r.Messages[1].Trusted = trusted, trusted
		got, err := bracketed(c, r)
		require.NoError(t, err)
		assert.Equal(t, "<doc>D<end><user>U1<end><assistant>⟦A2<end>⟧", got)
	}
}

func TestADoubtfulMaskIsRefused(t *testing.T) {
	const plain = `{% for m in messages %}<{{ m.role }}{{ m.mood }}>{{ m.content }}<end>{{ m.after }}{% endfor %}`
	const withResult = `{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "", "tool_calls": [
		{"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}}]}, {"role": "tool", "content": "4"}]}`
	const resultWithin = `{% for m in messages if m.role != 'tool' %}<{{ m.role }}>{{ m.content }}{% if m.tool_calls %}{{ m.tool_calls|tojson }}` +
		`{{ messages|selectattr('role', 'eq', 'tool')|join(attribute='content') }}{% endif %}<end>{% endfor %}`
	for _, c := range []struct{ template, body, why string }{
		{`{{ messages|tojson }}`, spoken, "in a loop over messages"},
		{`{% for m in messages if m.role == 'user' %}{{ m.content }}{% endfor %}`, spoken, "leaves out the assistant's text"},
		{`{% for m in messages %}<{{ m.role }}>{{ messages[0].content }}{{ m.content }}<end>{% endfor %}`, spoken, "another role's text"},
		{plain + `{{ messages[1].content }}`, spoken, "outside the turn"},
		{resultWithin, withResult, "in a chat with tool calls and tools' results"},
		{plain, strings.Replace(spoken, `"Yes"`, `"Yes", "mood": " glad"`, 1), "at byte 13 of the prompt has a header"},
		{plain, strings.Replace(spoken, `"Yes"`, `"Yes", "after": "more"`, 1), "goes on after the token that ends it"},
	} {
		r := request(t, c.body)
		r.Verbatim = true
		ids, mask, err := onTiny(t, c.template).AppendEncodeMasked([]tok.ID{7}, []bool{true, false}, r)
		require.ErrorIs(t, err, chat.ErrUnsupported, c.template)
		require.ErrorContains(t, err, c.why)
		assert.Equal(t, []tok.ID{7}, ids)
		assert.Equal(t, []bool{true, false}, mask)
	}
	got, err := bracketed(onTiny(t, resultWithin), request(t, spoken))
	require.NoError(t, err, "a doubt is only about chats of its kind")
	assert.Equal(t, "<user>Hi<end><assistant>⟦Yes<end>⟧", got)

	_, _, err = (*chat.Template)(nil).AppendEncodeMasked(nil, nil, request(t, spoken))
	require.ErrorContains(t, err, "no chat template")
}

func TestAMaskIsAppendedAndAllocatesNothing(t *testing.T) {
	c := toy.Chat(t, `{% for m in messages %}<h>{{ m.role[0] }}{{ m.content }}<end>{% endfor %}`)
	r := request(t, spoken)
	stale := slices.Repeat([]bool{true}, 64)
	ids, mask, err := c.AppendEncodeMasked([]tok.ID{7}, stale[:2], r)
	require.NoError(t, err)
	assert.Len(t, ids, 1+11)
	assert.Equal(t, "11"+"00000001111", digits(mask))

	// A pool may drop what it is given, and under the race detector it often does.
	least := func(f func()) float64 {
		n := testing.AllocsPerRun(1, f)
		for range 50 {
			n = min(n, testing.AllocsPerRun(1, f))
		}
		return n
	}
	plain := least(func() { ids, _ = c.AppendEncode(ids[:0], r) })
	assert.LessOrEqual(t, least(func() { ids, mask, _ = c.AppendEncodeMasked(ids[:0], mask[:0], r) }), plain)
}

// The end-of-text token stops a model, but here it is the start of every header.
func TestAStopTokenThatOpensATurnEndsNone(t *testing.T) {
	c := toy.Chat(t, `{% for m in messages %}{{ eos_token + m.role }}:{{ m.content }}<end>{% endfor %}`)
	r := request(t, spoken)
	r.Messages = append(r.Messages, r.Messages[0])
	got, err := bracketed(c, r)
	require.NoError(t, err)
	assert.Equal(t, "</s>user:Hi<end></s>assistant:⟦Yes<end>⟧</s>user:Hi<end>", got)
}
