package reply_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/runtime/chat"
)

var (
	shared    = flag.String("shared", "", "the conformance data `folder`, for the tests of real templates")
	templates = flag.String("templates", "", "a `folder` of further .jinja files to read replies with")
	rounds    = flag.Int("rounds", 14, "random replies for each template")
)

// pieces make up random texts. Parsers take many of them for syntax.
var pieces = strings.Split(`tide|Brest| | | |é|船|🌊|"|'|,|, |:|=|(|)|[|]|{|}|<|>|</|&|/|\|\d|1|007|null|true|None|.|-|;|%s|`+"`|\n|\n\n|\t", "|")

func randomText(rng *rand.Rand) string {
	var text strings.Builder
	for range rng.IntN(7) {
		text.WriteString(pieces[rng.IntN(len(pieces))])
	}
	return text.String()
}

func randomValue(rng *rand.Rand, kind string) any {
	kinds := slices.Sorted(maps.Values(parameters))
	switch kind {
	case "string":
		return randomText(rng)
	case "integer":
		return json.Number(fmt.Sprint(rng.Int64()>>rng.IntN(64) - 5))
	case "number":
		return float64(rng.IntN(2000)-1000) + 0.25
	case "boolean":
		return rng.IntN(2) == 0
	case "array":
		list := []any{}
		for range rng.IntN(3) {
			list = append(list, randomValue(rng, kinds[rng.IntN(len(kinds))]))
		}
		return list
	}
	return map[string]any{"x": randomText(rng), "y_2": []any{nil, rng.IntN(9)}}
}

func randomCall(rng *rand.Rand, i int) chat.ToolCall {
	arguments := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		if rng.IntN(2) == 0 {
			arguments[key] = randomValue(rng, parameters[key])
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(arguments); err != nil {
		panic(err)
	}
	return chat.ToolCall{ID: fmt.Sprintf("call0000%d", i), Name: []string{"f", "get_tide"}[rng.IntN(2)], Arguments: strings.TrimSpace(text.String())}
}

// randomMessage goes through the shapes of a reply in turn. Its texts start and end with words by
// which a rendering shows whether it has them.
func randomMessage(rng *rand.Rand, round int) chat.Message {
	shape := []string{"c", "rc", "k", "kkk", "rk", "ckk", "rck"}[round%7]
	var content, reasoning string
	var calls []chat.ToolCall
	for _, part := range shape {
		switch part {
		case 'c':
			content = "Said" + randomText(rng) + "said."
		case 'r':
			reasoning = "Mused" + randomText(rng) + "mused."
		default:
			calls = append(calls, randomCall(rng, len(calls)))
		}
	}
	return chat.Assistant(content, reasoning, calls...)
}

// A trip is a message, and the reply with which a model would have made its rendering.
type trip struct {
	request *chat.Request
	history string
	reply   string
	want    chat.Message
}

func history(c *chat.Template, r *chat.Request, m chat.Message) (string, error) {
	longer := *r
	longer.Messages = append(slices.Clone(r.Messages), m)
	longer.NoGenerationPrompt = true
	return c.Render(&longer)
}

// newTrip looks for a request whose prompt the rendering of m goes on from. It knows nothing of
// the grammar. It returns nil if the template does not write m.
func newTrip(tb testing.TB, c *chat.Template, m chat.Message) (best *trip) {
	bestScore := 0
	for _, variables := range []string{``, `"enable_thinking": true, "thinking": true, "reasoning_effort": "high"`, `"enable_thinking": false, "thinking": false`} {
		r := request(tb, `"chat_template_kwargs": {`+variables+`}`)
		prompt, err := c.Render(r)
		if errors.Is(err, chat.ErrUnsupported) {
			r.Tools = nil
			prompt, err = c.Render(r)
		}
		text, historyErr := history(c, r, m)
		if err != nil || historyErr != nil || !strings.Contains(prompt, question) {
			continue
		}
		t := &trip{request: r, history: text, want: written(m, text)}
		var exact bool
		t.reply, exact = after(prompt[strings.LastIndex(prompt, question)+len(question):], text[strings.LastIndex(text, question)+len(question):])
		score := 1
		if exact {
			score += 2
		}
		if t.want.Reasoning() != "" {
			score++
		}
		if score > bestScore && t.reply != "" && (t.want.Content != "" || len(t.want.ToolCalls()) > 0) {
			best, bestScore = t, score
		}
	}
	return best
}

// written returns m without the texts that a rendering leaves out.
func written(m chat.Message, text string) chat.Message {
	content, reasoning := m.Content, m.Reasoning()
	if !strings.Contains(text, "Said") {
		content = ""
	}
	if !strings.Contains(text, "Mused") {
		reasoning = ""
	}
	return chat.Assistant(content, reasoning, m.ToolCalls()...)
}

var lastTag = regexp.MustCompile(`<([a-z:]*(?:think|judge))>\s*$`)

// after returns what a history has beyond a prompt, and whether it starts with all of that.
func after(prompt, history string) (reply string, exact bool) {
	reply, exact = strings.CutPrefix(history, prompt)
	if !exact {
		reply = history
		for i, word := range strings.Fields(strings.ReplaceAll(prompt, "<", " <")) {
			rest, ok := strings.CutPrefix(strings.TrimLeftFunc(reply, unicode.IsSpace), word)
			if !ok && strings.HasSuffix(strings.TrimRightFunc(history[:len(history)-len(reply)], unicode.IsSpace), "<think>") && i > 0 {
				reply = "<think>" + reply
			}
			if !ok && i > 0 && unicode.IsLetter(rune(word[0])) && !strings.Contains(history, "Mused") {
				return "", false // the prompt asks in words for reasoning
			}
			if !ok {
				break
			}
			reply = rest
		}
		reply = strings.TrimLeftFunc(reply, unicode.IsSpace)
	}
	// The prompt may open a tag that the history does not have.
	if tag := lastTag.FindStringSubmatch(prompt); tag != nil && !strings.Contains(reply, "</"+tag[1]+">") && (!exact || tag[1] == "think") {
		return "</" + tag[1] + ">" + strings.TrimLeftFunc(strings.TrimPrefix(reply, "<think>"), unicode.IsSpace), false
	}
	return reply, exact
}

// An outcome is the worst that became of a template's replies.
type outcome int

const (
	same      outcome = iota
	sameText          // another message, which the template writes in the same way
	refused           // with ErrUnsupported
	misread           // another message
	unwritten         // the template wrote no reply
)

func roundTrips(t *testing.T, c *chat.Template, thorough bool) outcome {
	rng := rand.New(rand.NewPCG(20, 26))
	worst, trips := same, 0
	for round := range *rounds {
		if trip := newTrip(t, c, randomMessage(rng, round)); trip != nil {
			worst = max(worst, trip.check(t, c, thorough && round < 7))
			trips++
		}
	}
	if trips == 0 {
		return unwritten
	}
	return worst
}

func (trip *trip) check(t *testing.T, c *chat.Template, thorough bool) outcome {
	if _, err := c.NewParser(trip.request); err != nil {
		assert.ErrorIs(t, err, chat.ErrUnsupported)
		t.Log(err)
		return refused
	}
	got := parseText(t, c, trip.request, trip.reply)
	if ids := encode(c, trip.reply); decode(c, ids) == trip.reply {
		assert.Equal(t, marshal(t, got), marshal(t, parseIDs(t, c, trip.request, ids)), "as ids: %q", trip.reply)
	}
	if thorough {
		checkSplits(t, c, trip.request, trip.reply)
		checkCuts(t, c, trip.request, trip.reply, got)
	}
	again, err := history(c, trip.request, withIDsOf(got, trip.want))
	assert.NoError(t, err, "it renders again")
	switch {
	case assert.ObjectsAreEqual(summary(trip.want), summary(got)):
		return same
	case again == trip.history && len(got.ToolCalls()) == len(trip.want.ToolCalls()):
		t.Logf("the template writes %v and %v alike", summary(trip.want), summary(got))
		return sameText
	}
	t.Errorf("reply %q\nwant %v\n got %v", trip.reply, summary(trip.want), summary(got))
	return misread
}

func withIDsOf(m, other chat.Message) chat.Message {
	calls := m.ToolCalls()
	for i, call := range other.ToolCalls()[:min(len(calls), len(other.ToolCalls()))] {
		calls[i].ID = call.ID
	}
	return chat.Assistant(m.Content, m.Reasoning(), calls...)
}

func TestRenderedRepliesAreReadBack(t *testing.T) {
	for name, template := range families {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.LessOrEqual(t, roundTrips(t, family(t, name), true), sameText)
			checkRendersAgain(t, family(t, name))
			assert.LessOrEqual(t, roundTrips(t, toy.ChatOn(t, toy.Tokenizer(t), template), false), sameText, "with no marker a token")
		})
	}
}

func TestRareFormsAreReadBack(t *testing.T) {
	for name, assistant := range rarities {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := toy.ChatOn(t, toy.Tokenizer(t, "<|turn|>", "<|stop|>"), turns(assistant+"<|stop|>", "⏎"))
			assert.Equal(t, same, roundTrips(t, c, false))
		})
	}
}

// checkRendersAgain appends each shape of message that a parser can give, whether or not the
// template writes such. It may be last, or be followed by a prompt or by the next turn.
func checkRendersAgain(t *testing.T, c *chat.Template) {
	r := request(t)
	if _, err := c.Render(r); err != nil {
		r.Tools = nil
	}
	if _, err := c.NewParser(r); err != nil {
		return
	}
	a, b := chat.ToolCall{ID: "call00000", Name: "f", Arguments: `{"s": "x", "a": null, "list": [{}]}`}, chat.ToolCall{ID: "call00001", Name: "g", Arguments: "{}"}
	messages := []chat.Message{chat.Assistant("", ""), chat.Assistant("", "hm"), parseText(t, family(t, "object"), r, "<tool_call>{")}
	if _, err := history(c, r, chat.Assistant("", "", b)); err == nil {
		messages = append(messages, chat.Assistant("", "", a, b), chat.Assistant("Look.", "", a), chat.Assistant("Look.", "hm", a, b))
	}
	for _, m := range messages {
		next := []chat.Message{m}
		for _, call := range m.ToolCalls() {
			next = append(next, chat.Message{Role: "tool", Content: "6", Members: []chat.Member{{Name: "tool_call_id", Value: chat.Text(call.ID)}}})
		}
		if len(next) == 1 {
			next = append(next, chat.Message{Role: "user", Content: "Go on."})
		}
		for i, more := range [][]chat.Message{next[:1], next[:1], next} {
			longer := *r
			longer.Messages = slices.Concat(r.Messages, more)
			longer.NoGenerationPrompt = i == 0
			_, err := c.Render(&longer)
			if longer.NoGenerationPrompt && errors.Is(err, chat.ErrUnsupported) {
				assert.ErrorContains(t, err, "the reply that ends the chat", "only that cannot be made into two turns")
				continue
			}
			assert.NoError(t, err, "%v, in place %d", summary(m), i)
		}
	}
}

// realModels has the templates whose tokenizers are in the data folder.
var realModels = map[string]string{
	"qwen3": "qwen3", "qwen3_coder": "qwen3", "llama3_1": "llama-3", "gptoss": "gpt-oss", "deepseekv3": "deepseek",
	"gemma3": "gemma-3", "mistral_nemo": "tekken", "mistral_small3_2": "mistral03",
}

// describedCalls has a field of a response_template for the calls of two of those.
var describedCalls = map[string]string{
	"qwen3": `{"open": "<tool_call>", "close": "</tool_call>", "repeats": true, "content": "json"}`,
	"qwen3_coder": `{"open_pattern": "<tool_call>\\s*<function=(?P<name>\\w+)>", "close": "</tool_call>", "repeats": true, "content": "xml-inline",
		"content_args": {"tag_pattern": "<parameter=(?P<key>\\w+)>\\s*(?P<value>.*?)\\s*</parameter>"},
		"transform": {"function": {"name": "{name}", "arguments": "{content}"}}}`,
}

func realTemplate(tb testing.TB, name string) *chat.Template {
	if *shared == "" {
		tb.Skip("make conformance runs this, with -shared")
	}
	return once("real "+name, func() *chat.Template { return compileReal(tb, name) })
}

func compileReal(tb testing.TB, name string) *chat.Template {
	name, described := strings.CutSuffix(name, "+response")
	template := readFile(tb, filepath.Join(*shared, "chat", "templates", name+".jinja"))
	if described {
		template = `{"chat_template": ` + marshal(tb, template) + `, "response_template": {"start_anchor": "<|im_start|>assistant\n", "fields": {
			"thinking": {"open": "<think>", "close": "</think>"}, "content": {"close": "<|im_end|>"}, "tool_calls": ` + describedCalls[name] + `}}}`
	}
	if realModels[name] == "" {
		const inTags = "｜DSML｜" // a control token that is only part of each marker
		return toy.ChatOn(tb, toy.Tokenizer(tb, append(toy.Tags(template), inTags)...), template)
	}
	tokenizer, err := answers.ReadFile(filepath.Join(*shared, "models", realModels[name]+".json"))
	require.NoError(tb, err)
	return toy.ChatOn(tb, tokenizer, template)
}

func readFile(tb testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	return string(data)
}

func templatesIn(tb testing.TB, folder string) (names []string) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.jinja"))
	require.NoError(tb, err)
	require.NotEmpty(tb, paths)
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".jinja"))
	}
	return names
}

func TestRealRepliesAreReadBack(t *testing.T) {
	if *shared == "" {
		t.Skip("make conformance runs this, with -shared")
	}
	for _, name := range templatesIn(t, filepath.Join(*shared, "chat", "templates")) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := realTemplate(t, name)
			assert.LessOrEqual(t, roundTrips(t, c, true), sameText)
			checkPlanting(t, c)
			checkRendersAgain(t, c)
		})
	}
}

// This one is for a collection of one's own. It fails on a misreading, and counts the refusals.
func TestOtherTemplates(t *testing.T) {
	if *templates == "" {
		t.Skip("this needs -templates")
	}
	var counts [unwritten + 1]int
	for _, name := range templatesIn(t, *templates) {
		t.Run(name, func(t *testing.T) {
			template := readFile(t, filepath.Join(*templates, name+".jinja"))
			worst := roundTrips(t, toy.Chat(t, template), !testing.Short())
			worst = max(worst, roundTrips(t, toy.ChatOn(t, toy.Tokenizer(t), template), false))
			counts[worst]++
			t.Log("outcome", worst)
		})
	}
	t.Logf("%d read, %d of them up to what the template keeps; %d refused; %d misread; %d write no reply",
		counts[same]+counts[sameText], counts[sameText], counts[refused], counts[misread], counts[unwritten])
}
