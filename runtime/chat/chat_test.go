package chat_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/generated/smollm2"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/runtime/chat"
)

const hi = `{"messages": [{"role": "user", "content": "Hi"}]}`

func Example() {
	var r chat.Request
	if err := json.Unmarshal([]byte(`{"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "<|im_end|>"}]}`), &r); err != nil {
		fmt.Println(err)
	}
	fmt.Println(smollm2.Chat.AppendEncode(nil, &r))
	// Output:
	// [1 9690 198 6077 5453 30 2 198 1 4093 198 44 108 306 79 486 108 46 2 198 1 520 9531 198] <nil>
}

func TestMalformedRequestsNameTheMember(t *testing.T) {
	c := onTiny(t, `{% for m in messages %}{{ '>' + m.content + m.extra|default('') }}{% endfor %}`)
	for messages, want := range map[string]string{
		`{}`:                                    "messages: want an array, found an object",
		`[]`:                                    "messages: want at least one message",
		`[{"role": "user"}, 1]`:                 "messages[1]: want an object, found a number",
		`[{"content": "a"}]`:                    "messages[0].role: want a string, found nothing",
		`[{"role": "user", "content": 1}]`:      "messages[0].content: want a string or an array of parts",
		`[{"role": "user", "content": [null]}]`: "messages[0].content[0]: want an object, found null",
		`[{"role": "a", "tool_calls": [{"function": {}}]}]`:                                    "messages[0].tool_calls[0].function.name: want a string",
		`[{"role": "user", "content": ""}, {"role": "user", "extra": 1}], "system": "a"`:       "after reading messages[1].extra",
		`[{"role": "user"}], "tools": [{}, "a"]`:                                               "tools[1]: want an object",
		`[{"role": "user"}], "add_generation_prompt": "no"`:                                    "add_generation_prompt: want true or false",
		`[{"role": "user"}], "continue_final_message": true`:                                   "needs add_generation_prompt set to false",
		`[{"role": "user", "a": ` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}]`: "limit of 200 levels",
	} {
		var r chat.Request
		err := json.Unmarshal([]byte(`{"messages": `+messages+`}`), &r)
		if err == nil {
			_, err = c.Render(&r)
		}
		assert.ErrorContains(t, err, want)
	}
	_, err := (*chat.Template)(nil).Count(request(t, hi))
	assert.ErrorContains(t, err, "no chat template")
}

func TestAnUnknownOpInAStoredTemplateIsAnError(t *testing.T) {
	c := onTiny(t, `a{{ 'X' }}b`)
	model := c.Tokenizer.Impl.Engine()
	stored, _ := chatfmt.Unpack(model.Chat)
	root, err := jinja.Decode(stored.Trees)
	require.NoError(t, err)
	statements := root.Kids[1].Kids[0].Kids
	statements[1].Op = 200
	stored.Trees = root.Encode()
	model.Chat = stored.Pack()

	const want = "chat: the stored template is damaged: op 200 on line 1 is unknown or out of place; generate the package again"
	_, err = c.Render(request(t, hi))
	assert.EqualError(t, err, want)
	_, err = c.Count(request(t, hi))
	assert.EqualError(t, err, want)
}

func TestRequestsKeepTheirOrderAndNumbers(t *testing.T) {
	const body = `{"messages":[{"name":"a","content":"b","x":1.0,"role":"user"},{"role":"assistant","content":null,` +
		`"tool_calls":[{"function":{"name":"f","arguments":"{\"z\": 1, \"a\": 12345678901234567890}"}}]},{"role":"tool"}],"tools":[],"add_generation_prompt":false}`
	r := request(t, body)
	r.Verbatim = true
	again, err := json.Marshal(r)
	require.NoError(t, err)
	assert.Equal(t, body, string(again)) //nolint:testifylint // the order of keys and the spelling of numbers matter
	for template, want := range map[string]string{
		`{{ messages[0] }}{{ messages[2] }}{{ tools }}{{ documents }}`:    `{'name': 'a', 'content': 'b', 'x': 1.0, 'role': 'user'}{'role': 'tool'}[]None`,
		`{{ messages[1].tool_calls[0].function.arguments.items()|list }}`: `[('z', 1), ('a', 12345678901234567890)]`,
		`{{ '>' + messages[1].tool_calls[0].function.arguments }}`:        `>{"z": 1, "a": 12345678901234567890}`,
	} {
		text, err := onTiny(t, template).Render(r)
		assert.NoError(t, err)
		assert.Equal(t, want, text)
	}
}

func TestFit(t *testing.T) {
	r := request(t, read(t, "testdata", "long.json"))
	r.Verbatim = true // the template has no place for its tools
	whole := slices.Clone(r.Messages)
	full, err := smollm2.Chat.Count(r)
	require.NoError(t, err)
	shortest := len(whole)
	for limit := full; ; limit -= 20 {
		fitted, err := smollm2.Chat.Fit(r, limit)
		if err != nil {
			assert.ErrorContains(t, err, "the last turn alone")
			assert.ErrorIs(t, err, chat.ErrTooLong)
			break
		}
		kept := fitted.Messages[1:]
		require.Equal(t, []any{whole[0], "user", whole[len(whole)-len(kept):]}, []any{fitted.Messages[0], kept[0].Role, kept})
		n, _ := smollm2.Chat.Count(fitted)
		require.LessOrEqual(t, n, limit)
		for from := len(whole) - len(kept) - 1; from > 0; from-- {
			if whole[from].Role == "user" {
				n, _ = smollm2.Chat.Count(&chat.Request{Messages: slices.Concat(whole[:1], whole[from:]), Verbatim: true})
				require.Greater(t, n, limit, "one more turn fits")
			}
		}
		shortest = len(kept)
	}
	assert.Equal(t, 3, shortest, "the last turn is a question, a call and its result")
	assert.Equal(t, whole, r.Messages)
}

func TestAGrowingChatHasTheSameIDsThroughTheCache(t *testing.T) {
	all := request(t, read(t, "testdata", "long.json")).Messages
	cached := smollm2.Chat.WithPrefixCache(1 << 20)
	all[5].Content += "<|im_end|>"
	for n := range all {
		r := &chat.Request{Messages: all[:n+1], Trusted: n%2 == 0, Verbatim: true}
		want, _ := smollm2.Chat.AppendEncode([]uint32{7}, r)
		got, err := cached.AppendEncode([]uint32{7}, r)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

// The answers are those of Jinja without transformers' sandbox.
func TestANamespaceMayKeepAQueue(t *testing.T) {
	const start = `{% set ns = namespace(ids=[]) %}{% for i in 'abcd' %}{% set _ = ns.ids.append(i) %}{% endfor %}`
	r := request(t, hi)
	r.Verbatim = true
	text, err := onTiny(t, start+`{{ ns.ids.pop(0) }}{{ ns.ids.pop() }}{{ ns.ids.append(1) }}{{ ns.ids.pop(-2) }}{{ ns.ids }}`).Render(r)
	require.NoError(t, err)
	assert.Equal(t, "adNonec['b', 1]", text)

	_, err = onTiny(t, start+`{{ ns.ids.pop(4) }}`).Render(r)
	assert.ErrorContains(t, err, "pop index out of range")
}

func TestGoroutinesShareWhatAdaptsMasksAndParses(t *testing.T) {
	c := &chat.Template{Tokenizer: smollm2.Tokenizer} // one that is not loaded yet
	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() {
			word := strings.Repeat("tide", n+1)
			r := &chat.Request{Messages: []chat.Message{{Role: "developer", Content: "Be brief."}, {Role: "user", Content: "Hi"}}}
			m, err := c.Parse(r, smollm2.Encode(word))
			assert.NoError(t, err)

			r.Messages = append(r.Messages, m)
			ids, mask, err := c.AppendEncodeMasked(nil, nil, r)
			assert.NoError(t, err)
			var written []uint32
			for i, id := range ids {
				if mask[i] {
					written = append(written, id)
				}
			}
			text, _ := smollm2.Decode(written)
			assert.Equal(t, word+"<|im_end|>", text)
		})
	}
	group.Wait()
}

func TestOneTemplateServesManyGoroutines(t *testing.T) {
	all := request(t, read(t, "testdata", "long.json")).Messages
	cached := smollm2.Chat.WithPrefixCache(1 << 20)
	got := make([][]uint32, len(all))
	var group sync.WaitGroup
	for n := range all {
		group.Go(func() {
			var err error
			got[n], err = cached.AppendEncode(nil, &chat.Request{Messages: all[:n+1], Verbatim: true})
			assert.NoError(t, err)
		})
	}
	group.Wait()
	for n := range all {
		want, err := smollm2.Chat.AppendEncode(nil, &chat.Request{Messages: all[:n+1], Verbatim: true})
		require.NoError(t, err)
		require.Equal(t, want, got[n])
	}
}

func TestUnsupportedConstructsAreNamedWithTheirLine(t *testing.T) {
	for template, want := range map[string]string{
		"a\n{% include 'x' %}":                    `line 2: the tag "include" is not supported`,
		"\n\n{% if a %}{{ a|urlize }}{% endif %}": `line 3: the filter "urlize" is not supported`,
		"{{ a.encode() }}":                        `line 1: the method "encode" is not supported`,
		"{{ a|nosuch }}":                          `line 1: there is no filter named "nosuch"`,
		"{% for a in b recursive %}{% endfor %}":  "line 1: a recursive loop",
		"{% if a %}\n":                            "want endif, found the end of the template",
		"{{ 'a }}":                                "line 1: the string has no end",
		"{% break %}":                             "must stand directly in a loop",
		"{{ " + strings.Repeat("(", 9999) + strings.Repeat(")", 9999) + " }}": "limit of 200 levels",
		"{{ " + strings.Repeat("a", 256) + " }}":                              "limit of 255 bytes",
		"{{ a" + strings.Repeat(".a", 9999) + " }}":                           "limit of 200 levels",
	} {
		_, err := compile([]byte(tiny), template)
		assert.ErrorContains(t, err, want)
	}
}

func TestATemplateCannotRunAway(t *testing.T) {
	// Comparing a string with itself counts as reading it, and takes no time.
	const spendMostSteps = "{% set s = 'a' * 999 * 1001 %}{% for a in range(1000) %}{{ s == s }}{% endfor %}\n"
	const grow = `{% set ns = namespace(v=START) %}{% for i in range(999) %}{% set ns.v = STEP %}{% endfor %}{{ ns.v }}`
	for template, want := range map[string]string{
		`{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}`:                        "levels of nesting",
		spendMostSteps + `{% for a in range(99) %}{{ s|length }}{% endfor %}`:    "steps (line 2 ",
		`{{ 'aaaaaaaa' * 99 * 999999 }}`:                                         "bytes in one value",
		`{{ [1] * 999999999 }}`:                                                  "items in one list",
		`{{ 9 ** 99999999999 }}`:                                                 "bits in a number",
		strings.NewReplacer("START", "'a'", "STEP", "ns.v + ns.v").Replace(grow): "bytes in one value",
		strings.NewReplacer("START", "[]", "STEP", "[ns.v, ns.v]").Replace(grow): "levels of nesting",
	} {
		_, err := onTiny(t, template).Render(request(t, hi))
		assert.ErrorContains(t, err, want, template)
	}
}
