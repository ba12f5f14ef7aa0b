package chat_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/chat"
)

// Pieces of requests. Each text that must reach the prompt ends with a Q.
const (
	asks     = `{"role": "user", "content": "askQ"}`
	schema   = `{"type": "object", "properties": {"z": {"type": "string", "description": "Z."}, "a": {"type": "string", "description": "A."}}, "required": ["z"]}`
	function = `{"name": "tideQ", "description": "tellsQ", "parameters": ` + schema + `}`
	offers   = `"tools": [{"type": "function", "function": ` + function + `}]`
	oneCall  = `"tool_calls": [{"id": "call00001", "type": "function", "function": {"name": "tideQ", "arguments": "{\"z\": \"brestQ\"}"}}]`
	bareCall = `"tool_calls": [{"id": "call00001", "type": "function", "function": {"name": "tideQ"%s}}]`
	calls    = `{"role": "assistant", "content": "", ` + oneCall + `}`
	returns  = `{"role": "tool", "tool_call_id": "call00001", "content": "highQ"}`
	twoParts = `[{"type": "text", "text": "oneQ"}, {"type": "text", "text": "twoQ"}]`
	uses     = `{"type": "tool_use", "id": "call00001", "name": "tideQ", "input": {"z": "brestQ"}}`
)

func chatOf(members string, messages ...string) string {
	if members != "" {
		members += ", "
	}
	return `{` + members + `"messages": [` + strings.Join(messages, ", ") + `]}`
}

func says(role, content string) string { return `{"role": "` + role + `", "content": ` + content + `}` }

// A row is a request as a client sends it, and plain forms of it. Which of those a template reads
// rightly differs.
type row struct {
	body  string
	plain []string
}

func rows() map[string]row {
	joined := `"oneQ\ntwoQ"`
	inParts := func(chat func(content string) string) row {
		return row{chat(twoParts), []string{chat(joined), chat(twoParts)}}
	}
	exchange := chatOf(offers, asks, calls, returns)
	withArguments := func(member string) string {
		return chatOf(offers, asks, `{"role": "assistant", "content": "", `+strings.Replace(bareCall, "%s", member, 1)+`}`, returns)
	}
	withResult := func(content string) string { return strings.Replace(exchange, `"highQ"`, content, 1) }
	thinks := func(name string) string {
		return chatOf(offers, asks, `{"role": "assistant", "content": "", "`+name+`": "hm", `+oneCall+`}`, returns)
	}
	media := func(part string) string {
		return chatOf("", says("user", `[{"type": "text", "text": "askQ"}, `+part+`]`))
	}
	answered := func(member string) string {
		return chatOf("", asks, `{"role": "assistant", "content": "soonQ"`+member+`}`, says("user", `"thenQ"`))
	}
	system := chatOf("", says("system", `"ruleQ"`), asks)
	developer := chatOf("", says("developer", `"ruleQ"`), asks)
	return map[string]row{
		"parts of a user":       inParts(func(c string) string { return chatOf("", says("user", c)) }),
		"parts of the system":   inParts(func(c string) string { return chatOf("", says("system", c), asks) }),
		"parts of an assistant": inParts(func(c string) string { return chatOf("", asks, says("assistant", c), says("user", `"thenQ"`)) }),
		"parts of a result":     {withResult(twoParts), []string{withResult(joined)}},
		"image":                 {media(`{"type": "image_url", "image_url": {"url": "a.png"}}`), []string{media(`{"type": "image"}`)}},
		"audio":                 {media(`{"type": "input_audio", "input_audio": {"data": "AA==", "format": "wav"}}`), []string{media(`{"type": "audio"}`)}},
		"video":                 {media(`{"type": "video_url", "video_url": {"url": "a.mp4"}}`), []string{media(`{"type": "video"}`)}},
		"developer":             {developer, []string{system, developer}},
		"no content":            {chatOf(offers, asks, `{"role": "assistant", `+oneCall+`}`, returns), []string{exchange}},
		"null content":          {chatOf(offers, asks, `{"role": "assistant", "content": null, `+oneCall+`}`, returns), []string{exchange}},
		"no arguments":          {withArguments(""), []string{withArguments(`, "arguments": "{}"`)}},
		"empty arguments":       {withArguments(`, "arguments": ""`), []string{withArguments(`, "arguments": "{}"`)}},
		"empty calls":           {answered(`, "tool_calls": []`), []string{answered("")}},
		"null calls":            {answered(`, "tool_calls": null`), []string{answered("")}},
		"reasoning":             {thinks("reasoning"), []string{thinks("reasoning_content")}},
		"reasoning_content":     {thinks("reasoning_content"), []string{thinks("reasoning_content")}},
		"thinking":              {thinks("thinking"), []string{thinks("reasoning_content")}},
		"reasoning_effort": {
			chatOf(`"reasoning_effort": "high"`, asks),
			[]string{chatOf(`"chat_template_kwargs": {"reasoning_effort": "high"}`, asks)},
		},
		"a tool out of order": {
			chatOf(`"tools": [{"function": {"parameters": `+schema+`, "description": "tellsQ", "name": "tideQ"}, "type": "function"}]`, asks),
			[]string{chatOf(offers, asks)},
		},
		"functions": {
			chatOf(`"functions": [`+function+`]`, asks,
				`{"role": "assistant", "content": null, "function_call": {"name": "tideQ", "arguments": "{\"z\": \"brestQ\"}"}}`,
				`{"role": "function", "name": "tideQ", "content": "highQ"}`),
			[]string{
				strings.Replace(exchange, `"role": "tool",`, `"role": "tool", "name": "tideQ",`, 1),
				strings.NewReplacer(`"id": "call00001", `, "", `"tool_call_id": "call00001"`, `"name": "tideQ"`).Replace(exchange),
			},
		},
		"Anthropic's system": {chatOf(`"system": "ruleQ"`, asks), []string{system}},
		"Anthropic's blocks": {
			chatOf(`"tools": [{"input_schema": `+schema+`, "name": "tideQ", "description": "tellsQ", "cache_control": {"type": "ephemeral"}}]`,
				says("user", `[{"type": "text", "text": "askQ", "cache_control": {"type": "ephemeral"}}]`),
				says("assistant", `[{"type": "thinking", "thinking": "hm", "signature": "s"}, {"type": "redacted_thinking", "data": "d"}, `+uses+`]`),
				says("user", `[{"type": "tool_result", "tool_use_id": "call00001", "content": [{"type": "text", "text": "highQ"}]}]`)),
			[]string{thinks("reasoning_content")},
		},
	}
}

var plantedWord = regexp.MustCompile(`[a-z]+Q`)

// isWhole reports whether a prompt has each of a body's words.
func isWhole(prompt, body string) bool {
	for _, word := range plantedWord.FindAllString(body, -1) {
		if !strings.Contains(prompt, word) {
			return false
		}
	}
	if hasCall := strings.Contains(body, `"arguments"`); hasCall && strings.Count(prompt, "tideQ") < 2 {
		return false
	}
	return !strings.Contains(prompt, "'text'") && !strings.Contains(prompt, `"type": "text"`)
}

func sharedTemplates(t *testing.T) map[string]*chat.Template {
	if *shared == "" {
		t.Skip("make conformance runs this, with -shared")
	}
	files, err := filepath.Glob(filepath.Join(*shared, "chat", "templates", "*.jinja"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	all := map[string]*chat.Template{}
	for _, file := range files {
		all[strings.TrimSuffix(filepath.Base(file), ".jinja")] = onTiny(t, read(t, file))
	}
	return all
}

// A row's prompt must be transformers' for a plain form, as Verbatim gives it. Where that loses text
// or fails too, it must be whole, and the same as the plain form gets.
func TestRealTemplatesTakeEachRow(t *testing.T) {
	same, mended, refused := 0, 0, 0
	for name, c := range sharedTemplates(t) {
		for what, row := range rows() {
			got, err := c.Render(request(t, row.body))
			var want, adapted []string
			for _, body := range row.plain {
				r := request(t, body)
				text, _ := c.Render(r)
				adapted = append(adapted, text)
				r.Verbatim = true
				if text, _ := c.Render(r); isWhole(text, body) {
					want = append(want, text)
				}
			}
			switch {
			case err != nil:
				refused++
				assert.ErrorIs(t, err, chat.ErrUnsupported, "%s: %s", name, what)
				isMedia := what == "image" || what == "audio" || what == "video"
				assert.True(t, len(want) == 0 || isMedia, "%s: %s is refused for nothing: %v", name, what, err)
			case len(want) > 0:
				same++
				assert.Contains(t, want, got, "%s: %s", name, what)
			default:
				mended++
				assert.Contains(t, adapted, got, "%s: %s", name, what)
				assert.True(t, isWhole(got, row.body), "%s: %s", name, what)
			}
		}
	}
	t.Logf("%d as the plain form, %d whole where that is not, %d refused", same, mended, refused)
}

// With no option set, a request that transformers renders well keeps its prompt.
func TestRealTemplatesKeepGoodPrompts(t *testing.T) {
	templates := sharedTemplates(t)
	all, bodies := realAnswers(t)
	mayBeLost := []string{"image-part", "parallel-calls", "call-is-last", "call-with-text", "call-and-result"}
	mayChange := []string{"developer", "late-system", "text-parts", "parallel-calls"}
	for _, a := range all {
		// That template writes no content which is a string.
		if a.Error != "" || a.Template == "idefics3" {
			continue
		}
		got, err := templates[a.Template].Render(request(t, bodies[a.Request]))
		// Each is a text that the request must bring into the prompt.
		texts := map[string][]string{
			"call-with-text": {"Let me look.", "Height of the tide", "6.1 m"}, "call-and-result": {"Height of the tide", "Brest"},
			"tools": {"Height of the tide"}, "tools-rich": {"Reserve a berth"}, "documents": {"High tide: 06:00."},
		}[a.Request]
		lost := slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(a.Text, text) })
		switch {
		case err != nil:
			require.ErrorIs(t, err, chat.ErrUnsupported, "%s %s", a.Template, a.Request)
			assert.True(t, lost || slices.Contains(mayBeLost, a.Request), "%s %s: %v", a.Template, a.Request, err)
		case !lost && !slices.Contains(mayChange, a.Request):
			assert.Equal(t, a.Text, got, "%s %s", a.Template, a.Request)
		}
	}
}
