package clients

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	"github.com/openai/openai-go"
	"github.com/openai/openai-go/option"
	goopenai "github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/tok"
)

var (
	liveUpstream = flag.String("upstream", "", "the `URL` of a running model server, for TestGatewayWithARealModel")
	liveModel    = flag.String("model", "", "the `source` of that server's model")
)

const (
	weatherQuestion = "What is the weather in Oslo and in Malmö?"
	weatherSchema   = `{"type": "object", "properties": {"city": {"type": "string"}}}`
	weatherPurpose  = "The weather in a city"
)

var forecasts = map[string]string{"Oslo": "Snow, -3 °C", "Malmö": "Sun, 21 °C"}

// startGateway builds and runs the example, and returns its URL.
func startGateway(t *testing.T, model, upstream string) string {
	program := filepath.Join(t.TempDir(), "gateway.exe")
	out, err := exec.Command("go", "build", "-C", "../..", "-o", program, "./examples/gateway").CombinedOutput()
	require.NoError(t, err, string(out))

	gateway := exec.CommandContext(t.Context(), program, "-addr", "127.0.0.1:0", "-model", model, "-upstream", upstream, "-window", "2048")
	gateway.Env = append(os.Environ(), "TOKGEN_CACHE="+t.TempDir(), "UPSTREAM_API_KEY=")
	log, err := gateway.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, gateway.Start())
	lines := bufio.NewScanner(log)
	t.Cleanup(func() { // the test's context has ended it by now
		for lines.Scan() {
			t.Log(lines.Text())
		}
		_ = gateway.Wait()
	})
	for lines.Scan() {
		if _, address, ok := strings.Cut(lines.Text(), " on http://"); ok {
			return "http://" + address
		}
		t.Log(lines.Text())
	}
	require.FailNow(t, "the gateway did not start")
	return ""
}

// scriptedModel returns a model's folder, and the URL of a server that plays it as vLLM would.
func scriptedModel(t *testing.T) (folder, url string) {
	template, err := os.ReadFile("../../examples/gateway/testdata/chat_template.jinja")
	require.NoError(t, err)
	folder = t.TempDir()
	for name, data := range map[string][]byte{
		"tokenizer.json":        toy.Tokenizer(t, toy.Tags(string(template))...),
		"tokenizer_config.json": []byte(toy.Config),
		"chat_template.jinja":   template,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), data, 0o600))
	}
	model, err := load.Open(t.Context(), folder, load.WithCacheDir(""))
	require.NoError(t, err)
	tokenizer := model.Tokenizer.With(tok.Options{ParseSpecial: true})

	const calls = `<think>Two cities.</think><call>{"name": "get_weather", "arguments": {"city": "Oslo"}}</call>` +
		`<call>{"name": "get_weather", "arguments": {"city": "Malmö"}}</call></s>`
	_, history, _ := strings.Cut(calls, "</think>") // clients do not all send reasoning back
	history += "<|turn|>tool\nSnow, -3 °C</s><|turn|>tool\nSun, 21 °C</s><|turn|>assistant\n"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		var request struct{ Prompt []tok.ID }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		prompt, _ := tokenizer.Decode(request.Prompt)
		reply, finish := "Cut", ""
		switch {
		case strings.HasSuffix(prompt, weatherQuestion+"</s><|turn|>assistant\n"):
			reply, finish = calls, "stop"
		case strings.HasSuffix(prompt, history):
			reply, finish = "Snow at -3 °C, and sun at 21 °C.</s>", "stop"
		}
		for _, id := range tokenizer.Encode(reply) {
			fmt.Fprintf(w, `data: {"choices": [{"text": "", "token_ids": [%d]}]}`+"\n\n", id)
		}
		if finish != "" {
			fmt.Fprintf(w, `data: {"choices": [{"text": "", "token_ids": [], "finish_reason": %q}]}`+"\n\ndata: [DONE]\n\n", finish)
		}
	}))
	t.Cleanup(server.Close)
	return folder, server.URL
}

func TestGateway(t *testing.T) {
	folder, upstream := scriptedModel(t)
	url := startGateway(t, folder, upstream)
	roundTrips(t, url)
	t.Run("errors", func(t *testing.T) { gatewayErrors(t, url) })
}

func TestGatewayWithARealModel(t *testing.T) {
	if *liveUpstream == "" {
		t.Skip("needs -upstream and -model")
	}
	roundTrips(t, startGateway(t, *liveModel, *liveUpstream))
}

// A roundTrip asks weatherQuestion, and answers the calls with lookUp.
type roundTrip func(t *testing.T, url string, stream bool, lookUp func(name, arguments string) string) (answer string, promptTokens int)

func roundTrips(t *testing.T, url string) {
	count, err := anthropicClient(url).Messages.CountTokens(t.Context(), anthropic.MessageCountTokensParams{
		Model:    "m",
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(weatherQuestion))},
		Tools: []anthropic.MessageCountTokensToolUnionParam{{OfTool: &anthropic.ToolParam{
			Name:        "get_weather",
			Description: anthropic.String(weatherPurpose),
			InputSchema: anthropic.ToolInputSchemaParam{Properties: map[string]any{"city": map[string]any{"type": "string"}}},
		}}},
	})
	require.NoError(t, err)

	for name, ask := range map[string]roundTrip{"go-openai": tripWithGoOpenAI, "openai-go": tripWithOpenAIGo} {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/stream=%t", name, stream), func(t *testing.T) {
				var cities []string
				answer, promptTokens := ask(t, url, stream, func(name, arguments string) string {
					var a struct{ City string }
					assert.Equal(t, "get_weather", name)
					assert.NoError(t, json.Unmarshal([]byte(arguments), &a))
					cities = append(cities, a.City)
					return forecasts[a.City]
				})
				t.Log(answer)
				assert.Equal(t, []string{"Oslo", "Malmö"}, cities)
				assert.Contains(t, answer, "-3")
				assert.Contains(t, answer, "21")
				assert.EqualValues(t, count.InputTokens, promptTokens, "the same chat in Anthropic's dialect")
			})
		}
	}
}

func goOpenAIClient(url string) *goopenai.Client {
	config := goopenai.DefaultConfig("dummy")
	config.BaseURL = url + "/v1"
	return goopenai.NewClientWithConfig(config)
}

func openAIGoClient(url string) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(url+"/v1"), option.WithAPIKey("dummy"), option.WithMaxRetries(0)))
}

func anthropicClient(url string) *anthropic.Client {
	return new(anthropic.NewClient(anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey("dummy"), anthropicoption.WithMaxRetries(0)))
}

func tripWithOpenAIGo(t *testing.T, url string, stream bool, lookUp func(name, arguments string) string) (string, int) {
	var schema openai.FunctionParameters
	require.NoError(t, json.Unmarshal([]byte(weatherSchema), &schema))
	request := openai.ChatCompletionNewParams{
		Model:               "m",
		Temperature:         openai.Float(0),
		MaxCompletionTokens: openai.Int(200),
		Messages:            []openai.ChatCompletionMessageParamUnion{openai.UserMessage(weatherQuestion)},
		Tools: []openai.ChatCompletionToolParam{{
			Function: openai.FunctionDefinitionParam{Name: "get_weather", Description: openai.String(weatherPurpose), Parameters: schema},
		}},
	}
	complete := func() *openai.ChatCompletion {
		completions := openAIGoClient(url).Chat.Completions
		if !stream {
			completion, err := completions.New(t.Context(), request)
			require.NoError(t, err)
			return completion
		}
		request.StreamOptions.IncludeUsage = openai.Bool(true)
		chunks := completions.NewStreaming(t.Context(), request)
		defer chunks.Close()
		var whole openai.ChatCompletionAccumulator
		for chunks.Next() {
			require.True(t, whole.AddChunk(chunks.Current()))
		}
		require.NoError(t, chunks.Err())
		return &whole.ChatCompletion
	}
	first := complete()
	require.Equal(t, "tool_calls", first.Choices[0].FinishReason)
	request.Messages = append(request.Messages, first.Choices[0].Message.ToParam())
	for _, call := range first.Choices[0].Message.ToolCalls {
		assert.NotEmpty(t, call.ID)
		request.Messages = append(request.Messages, openai.ToolMessage(lookUp(call.Function.Name, call.Function.Arguments), call.ID))
	}
	second := complete()
	assert.Equal(t, "stop", second.Choices[0].FinishReason)
	return second.Choices[0].Message.Content, int(first.Usage.PromptTokens)
}

func tripWithGoOpenAI(t *testing.T, url string, stream bool, lookUp func(name, arguments string) string) (string, int) {
	request := goopenai.ChatCompletionRequest{
		Model:       "m",
		Temperature: 0.001, // it omits a zero
		MaxTokens:   200,
		Messages:    []goopenai.ChatCompletionMessage{{Role: "user", Content: weatherQuestion}},
		Tools: []goopenai.Tool{{
			Type:     "function",
			Function: &goopenai.FunctionDefinition{Name: "get_weather", Description: weatherPurpose, Parameters: json.RawMessage(weatherSchema)},
		}},
	}
	complete := func() goopenai.ChatCompletionResponse {
		response, err := goOpenAIClient(url).CreateChatCompletion(t.Context(), request)
		require.NoError(t, err)
		return response
	}
	if stream {
		complete = func() goopenai.ChatCompletionResponse {
			response, err := streamWithGoOpenAI(t, url, request)
			require.NoError(t, err)
			return response
		}
	}
	first := complete()
	require.EqualValues(t, "tool_calls", first.Choices[0].FinishReason)
	request.Messages = append(request.Messages, first.Choices[0].Message)
	for _, call := range first.Choices[0].Message.ToolCalls {
		assert.NotEmpty(t, call.ID)
		result := lookUp(call.Function.Name, call.Function.Arguments)
		request.Messages = append(request.Messages, goopenai.ChatCompletionMessage{Role: "tool", ToolCallID: call.ID, Content: result})
	}
	second := complete()
	assert.EqualValues(t, "stop", second.Choices[0].FinishReason)
	return second.Choices[0].Message.Content, first.Usage.PromptTokens
}

// streamWithGoOpenAI joins the chunks, which that client leaves to its caller.
func streamWithGoOpenAI(t *testing.T, url string, request goopenai.ChatCompletionRequest) (goopenai.ChatCompletionResponse, error) {
	request.StreamOptions = &goopenai.StreamOptions{IncludeUsage: true}
	chunks, err := goOpenAIClient(url).CreateChatCompletionStream(t.Context(), request)
	require.NoError(t, err)
	defer chunks.Close()
	whole := goopenai.ChatCompletionResponse{Choices: make([]goopenai.ChatCompletionChoice, 1)}
	message := &whole.Choices[0].Message
	for {
		chunk, err := chunks.Recv()
		if errors.Is(err, io.EOF) {
			return whole, nil
		}
		if err != nil {
			return whole, err
		}
		if chunk.Usage != nil {
			whole.Usage = *chunk.Usage
			continue
		}
		delta := chunk.Choices[0].Delta
		whole.Choices[0].FinishReason = chunk.Choices[0].FinishReason
		message.Role += delta.Role
		message.Content += delta.Content
		message.ReasoningContent += delta.ReasoningContent
		for _, call := range delta.ToolCalls {
			if *call.Index == len(message.ToolCalls) {
				message.ToolCalls = append(message.ToolCalls, call)
			} else {
				message.ToolCalls[*call.Index].Function.Arguments += call.Function.Arguments
			}
		}
	}
}

// gatewayErrors checks that each client can read them. The scripted server breaks off after "Cut".
func gatewayErrors(t *testing.T, url string) {
	request := goopenai.ChatCompletionRequest{Model: "m", Messages: []goopenai.ChatCompletionMessage{{Role: "user", Content: "Hi"}}}
	partial, err := streamWithGoOpenAI(t, url, request)
	assert.Equal(t, "Cut", partial.Choices[0].Message.Content)
	assert.ErrorContains(t, err, "the model server failed")

	request.ToolChoice = "required"
	_, err = goOpenAIClient(url).CreateChatCompletion(t.Context(), request)
	var refused *goopenai.APIError
	require.ErrorAs(t, err, &refused)
	assert.Equal(t, http.StatusBadRequest, refused.HTTPStatusCode)
	assert.Equal(t, `"tool_choice" is supported only as "auto"`, refused.Message)

	completions := openAIGoClient(url).Chat.Completions
	params := openai.ChatCompletionNewParams{Model: "m", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Hi")}}
	chunks := completions.NewStreaming(t.Context(), params)
	defer chunks.Close()
	for chunks.Next() {
		assert.Empty(t, chunks.Current().Choices[0].FinishReason)
	}
	assert.ErrorContains(t, chunks.Err(), "the model server failed")

	params.Messages[0] = openai.UserMessage(strings.Repeat("a", 2048))
	_, err = completions.New(t.Context(), params)
	var tooLong *openai.Error
	require.ErrorAs(t, err, &tooLong)
	assert.Equal(t, "context_length_exceeded", tooLong.Code)

	_, err = anthropicClient(url).Messages.CountTokens(t.Context(), anthropic.MessageCountTokensParams{
		Model:    "m",
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewImageBlockBase64("image/png", "AAAA"))},
	})
	var unsupported *anthropic.Error
	require.ErrorAs(t, err, &unsupported)
	assert.Equal(t, http.StatusBadRequest, unsupported.StatusCode)
	var body anthropic.ErrorResponse
	require.NoError(t, json.Unmarshal([]byte(unsupported.RawJSON()), &body))
	assert.Equal(t, "invalid_request_error", body.Error.Type)
	assert.Contains(t, body.Error.Message, "image")
}
