package reply_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

const question = "When is high tide?"

// parameters has the type of each that the tools f and get_tide take.
var parameters = map[string]string{
	"s": "string", "path": "string", "a": "integer", "height": "number", "ok": "boolean", "list": "array", "more": "object",
}

// request returns a question with tools. members replace those of its body.
func request(tb testing.TB, members ...string) *chat.Request {
	var properties []string
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		properties = append(properties, fmt.Sprintf(`%q: {"type": %q, "description": "It."}`, key, parameters[key]))
	}
	schema := `{"type": "object", "required": [], "properties": {` + strings.Join(properties, ", ") + `}}`
	members = append([]string{
		`"messages": [{"role": "user", "content": "` + question + `"}]`,
		`"tools": [` + tool("f", schema) + `, ` + tool("get_tide", schema) + `]`,
	}, members...)
	r := &chat.Request{Now: time.Date(2026, 3, 5, 14, 7, 9, 0, time.UTC)}
	require.NoError(tb, json.Unmarshal([]byte("{"+strings.Join(members, ", ")+"}"), r))
	return r
}

func tool(name, schema string) string {
	return `{"type": "function", "function": {"name": "` + name + `", "description": "Does it.", "parameters": ` + schema + `}}`
}

func encode(c *chat.Template, text string) []tok.ID {
	return c.Tokenizer.With(tok.Options{ParseSpecial: true}).Encode(text)
}

func decode(c *chat.Template, ids []tok.ID) string {
	text, _ := c.Tokenizer.Decode(ids)
	return text
}

func marshal(tb testing.TB, v any) string {
	data, err := json.Marshal(v)
	require.NoError(tb, err)
	return string(data)
}

// canonical returns JSON with sorted keys and no white space. Numbers keep their digits.
func canonical(text string) string {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var v any
	if !json.Valid([]byte(text)) || decoder.Decode(&v) != nil {
		return "not JSON: " + text
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return strings.TrimSpace(out.String())
}

// A reading is a message without its ids. A call is its name and then its arguments.
type reading struct {
	Reasoning, Content string
	Calls              []string
	Incomplete         bool
}

func (r reading) String() string {
	return fmt.Sprintf("{%q %q %s incomplete=%v}", r.Reasoning, r.Content, r.Calls, r.Incomplete)
}

func summary(m chat.Message) reading {
	r := reading{Reasoning: m.Reasoning(), Content: m.Content, Incomplete: m.Incomplete()}
	for _, call := range m.ToolCalls() {
		r.Calls = append(r.Calls, call.Name+canonical(call.Arguments))
	}
	return r
}

func parseText(tb testing.TB, c *chat.Template, r *chat.Request, chunks ...string) chat.Message {
	p, err := c.NewParser(r)
	require.NoError(tb, err)
	var deltas []chat.Delta
	for _, chunk := range chunks {
		deltas, err = p.AppendText(deltas, chunk)
		if err != nil {
			require.NoError(tb, err)
		}
	}
	deltas = p.Flush(deltas)
	m := p.Message()
	checkDeltas(tb, deltas, m, utf8.ValidString(strings.Join(chunks, "")))
	return m
}

// parseIDs also checks that Parse and Parser agree.
func parseIDs(tb testing.TB, c *chat.Template, r *chat.Request, ids []tok.ID) chat.Message {
	p, err := c.NewParser(r)
	require.NoError(tb, err)
	var deltas []chat.Delta
	for _, id := range ids {
		deltas, err = p.Append(deltas, id)
		if err != nil {
			require.NoError(tb, err)
		}
	}
	deltas = p.Flush(deltas)
	checkDeltas(tb, deltas, p.Message(), true)
	m, err := c.Parse(r, ids)
	require.NoError(tb, err)
	assert.Equal(tb, marshal(tb, m), marshal(tb, p.Message()))
	return m
}

// checkDeltas adds up a stream as a client would. What is valid JSON must be the message's calls,
// and the rest only a prefix of some.
func checkDeltas(tb testing.TB, deltas []chat.Delta, m chat.Message, isUTF8 bool) {
	var content, reasoning strings.Builder
	var calls []chat.ToolCall
	for i, d := range deltas {
		content.WriteString(d.Content)
		reasoning.WriteString(d.Reasoning)
		texts := []string{d.Content, d.Reasoning}
		if call := d.Call; call != nil {
			starts := call.Index == len(calls)
			if starts != (call.Name != "") || starts != (call.ID != "") || !starts && call.Index != len(calls)-1 {
				tb.Fatalf("delta %d is out of place: %+v", i, call)
			}
			if starts {
				calls = append(calls, chat.ToolCall{ID: call.ID, Name: call.Name})
			}
			calls[call.Index].Arguments += call.Arguments
			texts = append(texts, call.Arguments)
		}
		if isUTF8 && slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) }) {
			tb.Fatalf("delta %d splits a character: %+v", i, d)
		}
		if d.Incomplete != (m.Incomplete() && i == len(deltas)-1) {
			tb.Fatalf("delta %d of %d has Incomplete %v", i, len(deltas), d.Incomplete)
		}
	}
	var whole []chat.ToolCall
	for _, call := range calls {
		if json.Valid([]byte(call.Arguments)) {
			whole = append(whole, call)
		} else if !m.Incomplete() || !isJSONPrefix(call.Arguments) {
			tb.Fatalf("arguments %q in %v", call.Arguments, summary(m))
		}
	}
	if content.String() != m.Content || reasoning.String() != m.Reasoning() || !slices.Equal(whole, m.ToolCalls()) {
		tb.Fatalf("the deltas give %q %q %v, and the message %v", reasoning.String(), content.String(), whole, summary(m))
	}
}

func isJSONPrefix(text string) bool {
	var v json.RawMessage
	err := json.NewDecoder(strings.NewReader(text)).Decode(&v)
	return err == nil || strings.HasSuffix(err.Error(), "EOF")
}

// checkSplits parses a reply in two parts for each place, and byte by byte.
func checkSplits(tb testing.TB, c *chat.Template, r *chat.Request, reply string) {
	want := parseText(tb, c, r, reply)
	check := func(chunks ...string) {
		got := parseText(tb, c, r, chunks...)
		sameTexts := got.Content == want.Content && got.Reasoning() == want.Reasoning()
		if !sameTexts || got.Incomplete() != want.Incomplete() || !slices.Equal(want.ToolCalls(), got.ToolCalls()) {
			tb.Fatalf("%q gives %v, and in one piece %v", chunks, summary(got), summary(want))
		}
	}
	var bytes []string
	for i := range len(reply) {
		check(reply[:i], reply[i:])
		bytes = append(bytes, reply[i:i+1])
	}
	check(bytes...)
}

// checkCuts ends a reply at each place. The calls must be some of the whole reply's. The words that
// only the message has must all be there, up to the cut.
func checkCuts(tb testing.TB, c *chat.Template, r *chat.Request, reply string, whole chat.Message) {
	all, allText := summary(whole).Calls, summary(whole).String()
	for i := range reply {
		m := parseText(tb, c, r, reply[:i])
		got := summary(m)
		if len(got.Calls) > len(all) || !slices.Equal(got.Calls, all[:len(got.Calls)]) {
			tb.Fatalf("%q gives %v", reply[:i], got)
		}
		kept := got.Reasoning + got.Content + strings.Join(got.Calls, "")
		for _, word := range []string{"Sa", "said", "Mu", "mused", "Br", "船", "007", "get_tide", "height"} {
			n := strings.Count(reply[:i], word) - strings.Count(reply[:i], "</a:"+word) // a closing tag repeats its key
			if n > 0 && strings.Count(kept, word) < min(n, strings.Count(allText, word)) {
				tb.Fatalf("%q loses %q: %v", reply[:i], word, got)
			}
		}
	}
}
