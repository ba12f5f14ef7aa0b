package clients

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/openai/openai-go"
	goopenai "github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/runtime/chat"
)

var sharedFolder = flag.String("shared", "", "the conformance data `folder`, for the tests of real templates")

// fussyTemplate fails or loses text on anything but a plain request.
const fussyTemplate = `{% for tool in tools or [] %}<tool>{{ tool|tojson }}{% endfor %}{% for m in messages %}` +
	`{% if m.role in ['system', 'user', 'assistant', 'tool'] %}<turn>{{ m.role }}:{% if m.content is string %}{{ m.content }}` +
	`{% elif m.role == 'user' %}{% for p in m.content %}{{ '<image>' if p.type == 'image' else p.text }}{% endfor %}` +
	`{% else %}{{ raise_exception('no content') }}{% endif %}` +
	`{% for call in m.tool_calls %}<call>{{ call.function.name }}{{ call.function.arguments.items()|list|tojson }}{% endfor %}{% endif %}{% endfor %}`

// A scene is one chat as each client marshals it, and as transformers wants it.
type scene struct {
	plain  string
	bodies map[string]any
	prompt string // of fussyTemplate
}

func talkScene() scene {
	return scene{
		plain:  `{"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Tide?"}, {"role": "assistant", "content": "Where?"}, {"role": "user", "content": "Brest."}]}`,
		prompt: "<turn>system:Be brief.<turn>user:Tide?<turn>assistant:Where?<turn>user:Brest.",
		bodies: map[string]any{
			"go-openai": goopenai.ChatCompletionRequest{Model: "m", Stream: true, Messages: []goopenai.ChatCompletionMessage{
				{Role: goopenai.ChatMessageRoleSystem, Content: "Be brief."},
				{Role: goopenai.ChatMessageRoleUser, MultiContent: []goopenai.ChatMessagePart{{Type: goopenai.ChatMessagePartTypeText, Text: "Tide?"}}},
				{Role: goopenai.ChatMessageRoleAssistant, Content: "Where?"},
				{Role: goopenai.ChatMessageRoleUser, Content: "Brest."},
			}},
			"openai-go": openai.ChatCompletionNewParams{Model: "m", Messages: []openai.ChatCompletionMessageParamUnion{
				openai.SystemMessage([]openai.ChatCompletionContentPartTextParam{{Text: "Be brief."}}),
				openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{openai.TextContentPart("Tide?")}),
				openai.AssistantMessage("Where?"),
				openai.UserMessage("Brest."),
			}},
			"anthropic-sdk-go": anthropic.MessageNewParams{
				Model:     "m",
				MaxTokens: 9,
				System:    []anthropic.TextBlockParam{{Text: "Be brief.", CacheControl: anthropic.NewCacheControlEphemeralParam()}},
				Messages: []anthropic.MessageParam{
					anthropic.NewUserMessage(anthropic.NewTextBlock("Tide?")),
					anthropic.NewAssistantMessage(anthropic.NewRedactedThinkingBlock("x"), anthropic.NewTextBlock("Where?")),
					anthropic.NewUserMessage(anthropic.NewTextBlock("Brest.")),
				},
			},
		},
	}
}

func toolScene() scene {
	const schema = `{"properties": {"port": {"description": "A port.", "type": "string"}}, "type": "object"}`
	const tool = `{"type": "function", "function": {"name": "tide", "description": "Tells the tide.", "parameters": ` + schema + `}}`
	properties := map[string]any{"port": map[string]any{"description": "A port.", "type": "string"}}
	parameters := map[string]any{"properties": properties, "type": "object"}
	step := func(id, arguments, result string) string {
		return `{"role": "assistant", "content": "", "tool_calls": [{"id": "` + id + `", "type": "function", "function": {"name": "tide", "arguments": ` + arguments + `}}]}, ` +
			`{"role": "tool", "tool_call_id": "` + id + `", "content": "` + result + `"}`
	}
	goCall := func(id, arguments string) goopenai.ChatCompletionMessage {
		return goopenai.ChatCompletionMessage{Role: goopenai.ChatMessageRoleAssistant, ToolCalls: []goopenai.ToolCall{
			{ID: id, Type: goopenai.ToolTypeFunction, Function: goopenai.FunctionCall{Name: "tide", Arguments: arguments}},
		}}
	}
	call := func(id, arguments string) openai.ChatCompletionMessageParamUnion {
		return openai.ChatCompletionMessageParamUnion{OfAssistant: &openai.ChatCompletionAssistantMessageParam{ToolCalls: []openai.ChatCompletionMessageToolCallParam{
			{ID: id, Function: openai.ChatCompletionMessageToolCallFunctionParam{Name: "tide", Arguments: arguments}},
		}}}
	}
	return scene{
		plain: `{"tools": [` + tool + `], "messages": [{"role": "user", "content": "Tide?"}, ` +
			step("call00001", `"{}"`, "No port.") + `, ` + step("call00002", `"{\"port\": \"Brest\"}"`, "6 m") + `]}`,
		prompt: "<tool>" + tool + `<turn>user:Tide?<turn>assistant:<call>tide[]<turn>tool:No port.<turn>assistant:<call>tide[["port", "Brest"]]<turn>tool:6 m`,
		bodies: map[string]any{
			"go-openai": goopenai.ChatCompletionRequest{
				Model: "m",
				Tools: []goopenai.Tool{{Type: goopenai.ToolTypeFunction, Function: &goopenai.FunctionDefinition{Name: "tide", Description: "Tells the tide.", Parameters: parameters}}},
				Messages: []goopenai.ChatCompletionMessage{
					{Role: goopenai.ChatMessageRoleUser, Content: "Tide?"},
					goCall("call00001", ""),
					{Role: goopenai.ChatMessageRoleTool, ToolCallID: "call00001", Content: "No port."},
					goCall("call00002", `{"port": "Brest"}`),
					{Role: goopenai.ChatMessageRoleTool, ToolCallID: "call00002", Content: "6 m"},
				},
			},
			"openai-go": openai.ChatCompletionNewParams{
				Model: "m",
				Tools: []openai.ChatCompletionToolParam{{Function: openai.FunctionDefinitionParam{Name: "tide", Description: openai.String("Tells the tide."), Parameters: parameters}}},
				Messages: []openai.ChatCompletionMessageParamUnion{
					openai.UserMessage("Tide?"),
					call("call00001", ""),
					openai.ToolMessage("No port.", "call00001"),
					call("call00002", `{"port": "Brest"}`),
					openai.ToolMessage([]openai.ChatCompletionContentPartTextParam{{Text: "6 m"}}, "call00002"),
				},
			},
			"anthropic-sdk-go": anthropic.MessageNewParams{
				Model:     "m",
				MaxTokens: 9,
				Tools: []anthropic.ToolUnionParam{{OfTool: &anthropic.ToolParam{
					Name: "tide", Description: anthropic.String("Tells the tide."), InputSchema: anthropic.ToolInputSchemaParam{Properties: properties},
				}}},
				Messages: []anthropic.MessageParam{
					anthropic.NewUserMessage(anthropic.NewTextBlock("Tide?")),
					anthropic.NewAssistantMessage(anthropic.NewToolUseBlock("call00001", nil, "tide")),
					anthropic.NewUserMessage(anthropic.NewToolResultBlock("call00001", "No port.", true)),
					anthropic.NewAssistantMessage(anthropic.NewToolUseBlock("call00002", map[string]any{"port": "Brest"}, "tide")),
					anthropic.NewUserMessage(anthropic.NewToolResultBlock("call00002", "6 m", false)),
				},
			},
		},
	}
}

func imageScene() scene {
	const url = "data:image/png;base64,AA=="
	return scene{
		plain:  `{"messages": [{"role": "user", "content": [{"type": "text", "text": "What?"}, {"type": "image"}]}]}`,
		prompt: "<turn>user:What?<image>",
		bodies: map[string]any{
			"go-openai": goopenai.ChatCompletionRequest{Model: "m", Messages: []goopenai.ChatCompletionMessage{{
				Role: goopenai.ChatMessageRoleUser,
				MultiContent: []goopenai.ChatMessagePart{
					{Type: goopenai.ChatMessagePartTypeText, Text: "What?"},
					{Type: goopenai.ChatMessagePartTypeImageURL, ImageURL: &goopenai.ChatMessageImageURL{URL: url}},
				},
			}}},
			"openai-go": openai.ChatCompletionNewParams{Model: "m", Messages: []openai.ChatCompletionMessageParamUnion{
				openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
					openai.TextContentPart("What?"),
					openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: url}),
				}),
			}},
			"anthropic-sdk-go": anthropic.MessageNewParams{Model: "m", MaxTokens: 9, Messages: []anthropic.MessageParam{
				anthropic.NewUserMessage(anthropic.NewTextBlock("What?"), anthropic.NewImageBlockBase64("image/png", "AA==")),
			}},
		},
	}
}

func requestOf(t *testing.T, body any) *chat.Request {
	data, err := json.Marshal(body)
	require.NoError(t, err)
	r := &chat.Request{Now: time.Date(2026, 3, 5, 14, 7, 9, 0, time.UTC)}
	require.NoError(t, json.Unmarshal(data, r), "%s", data)
	return r
}

func TestEachClientsBodyGivesThePrompt(t *testing.T) {
	c := toy.Chat(t, fussyTemplate)
	for _, s := range []scene{talkScene(), toolScene(), imageScene()} {
		for client, body := range s.bodies {
			r := requestOf(t, body)
			assert.Equal(t, "m", r.Get("model").Text(), client)
			text, err := c.Render(r)
			require.NoError(t, err, client)
			assert.Equal(t, s.prompt, text, client)
		}
	}
}

func TestEachClientsImageIsFound(t *testing.T) {
	c := toy.Chat(t, fussyTemplate)
	placeholder, _ := c.Tokenizer.ID("<image>")
	for client, body := range imageScene().bodies {
		ids, media, err := c.AppendEncodeMedia(nil, nil, requestOf(t, body))
		require.NoError(t, err, client)
		require.Len(t, media, 1, client)
		assert.Equal(t, []uint32{placeholder}, ids[media[0].Start:media[0].End], client)
		assert.Equal(t, "data:image/png;base64,AA==", media[0].URL(), client)
	}
}

func TestWhatOnlyAnAPIsOwnServersHaveIsRefused(t *testing.T) {
	c := toy.Chat(t, fussyTemplate)
	ask := anthropic.NewUserMessage(anthropic.NewTextBlock("Tide?"))
	for what, body := range map[string]any{
		"web_search_20250305": anthropic.MessageNewParams{
			Messages: []anthropic.MessageParam{ask},
			Tools:    []anthropic.ToolUnionParam{{OfWebSearchTool20250305: &anthropic.WebSearchTool20250305Param{}}},
		},
		"the file at messages[0].content[0]": anthropic.MessageNewParams{Messages: []anthropic.MessageParam{
			anthropic.NewUserMessage(anthropic.NewDocumentBlock(anthropic.Base64PDFSourceParam{Data: "AA=="})),
		}},
		"the audio at messages[0].content[0]": openai.ChatCompletionNewParams{Messages: []openai.ChatCompletionMessageParamUnion{
			openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
				openai.InputAudioContentPart(openai.ChatCompletionContentPartInputAudioInputAudioParam{Data: "AA==", Format: "wav"}),
			}),
		}},
	} {
		_, err := c.Render(requestOf(t, body))
		require.ErrorIs(t, err, chat.ErrUnsupported, what)
		assert.ErrorContains(t, err, what)
	}
}

func TestLegacyFunctionsAndAMessageOfOurs(t *testing.T) {
	text, err := toy.Chat(t, fussyTemplate).Render(requestOf(t, goopenai.ChatCompletionRequest{
		Functions: []goopenai.FunctionDefinition{{Name: "ping"}},
		Messages: []goopenai.ChatCompletionMessage{
			{Role: goopenai.ChatMessageRoleDeveloper, Content: "Ping."},
			{Role: goopenai.ChatMessageRoleAssistant, FunctionCall: &goopenai.FunctionCall{Name: "ping"}},
			{Role: goopenai.ChatMessageRoleFunction, Name: "ping", Content: "up"},
		},
	}))
	require.NoError(t, err)
	assert.Equal(t, `<tool>{"type": "function", "function": {"name": "ping", "parameters": null}}<turn>system:Ping.<turn>assistant:<call>ping[]<turn>tool:up`, text)

	data, err := json.Marshal(chat.Assistant("", "hm", chat.ToolCall{ID: "a", Name: "ping", Arguments: "{}"}))
	require.NoError(t, err)
	var theirs goopenai.ChatCompletionMessage
	var official openai.ChatCompletionMessage
	require.NoError(t, json.Unmarshal(data, &theirs))
	require.NoError(t, json.Unmarshal(data, &official))
	assert.Equal(t, []string{"hm", "{}", "ping"}, []string{theirs.ReasoningContent, theirs.ToolCalls[0].Function.Arguments, official.ToolCalls[0].Function.Name})
}

func TestRealTemplatesGiveEachClientThePlainPrompt(t *testing.T) {
	if *sharedFolder == "" {
		t.Skip("this needs -shared")
	}
	files, err := filepath.Glob(filepath.Join(*sharedFolder, "chat", "templates", "*.jinja"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	same, refused := 0, 0
	for _, file := range files {
		template, err := os.ReadFile(file)
		require.NoError(t, err)
		c := toy.Chat(t, string(template))
		for _, s := range []scene{talkScene(), toolScene(), imageScene()} {
			want, wantErr := c.Render(requestOf(t, json.RawMessage(s.plain)))
			for client, body := range s.bodies {
				got, err := c.Render(requestOf(t, body))
				if wantErr != nil {
					refused++
					require.ErrorIs(t, err, chat.ErrUnsupported, "%s %s", file, client)
					continue
				}
				same++
				require.NoError(t, err, "%s %s", file, client)
				assert.Equal(t, want, got, "%s %s", file, client)
				assert.True(t, strings.Contains(got, "Brest") || strings.Contains(got, "What?"), got)
			}
		}
	}
	t.Logf("%d as the plain form, %d refused", same, refused)
}
