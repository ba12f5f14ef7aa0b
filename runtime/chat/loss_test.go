package chat_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/runtime/chat"
)

var moreTemplates = flag.String("request-templates", "", "a `folder` of more templates for TestRealTemplatesLoseNothing")

type object = map[string]any

// A planter makes a random request in which each text has a word of its own.
type planter struct {
	*rand.Rand
	anthropic bool
	unruly    bool     // roles come in any order
	affix     string   // follows each word
	words     []string // that the prompt must have
	arguments []string // those of them that are the value of an argument
	images    int
	made      int
}

func (p *planter) oneIn(n int) bool { return p.IntN(n) == 0 }

func (p *planter) name() string {
	p.made++
	return fmt.Sprintf("w%dw", p.made)
}

func (p *planter) word() string {
	w := p.name()
	p.words = append(p.words, w)
	return w + p.affix
}

func (p *planter) text() string {
	return fmt.Sprintf([]string{"%s", "%s", "Is it %s?", " %s\n", "a \"%s\" é\n\n- b", "%s ok"}[p.IntN(6)], p.word())
}

func (p *planter) content(withImages bool) any {
	if !p.oneIn(3) {
		return p.text()
	}
	return p.parts(withImages)
}

func (p *planter) parts(withImages bool) (parts []any) {
	for range 1 + p.IntN(3) {
		part := object{"type": "text", "text": p.text()}
		if p.anthropic && p.oneIn(3) {
			part["cache_control"] = object{"type": "ephemeral"}
		}
		parts = append(parts, part)
		if !withImages || !p.oneIn(12) {
			continue
		}
		p.images++
		if p.anthropic {
			parts = append(parts, object{"type": "image", "source": object{"type": "url", "url": "spoilt.png"}})
		} else {
			parts = append(parts, object{"type": "image_url", "image_url": object{"url": "spoilt.png"}})
		}
	}
	return parts
}

func (p *planter) tool() object {
	schema := object{"type": "object", "properties": object{"place": object{"type": "string", "description": "Where."}}, "required": []string{"place"}}
	f := object{"name": p.word()}
	if !p.oneIn(4) {
		f["description"] = "Looks."
	}
	if p.anthropic {
		f["input_schema"] = schema
		return f
	}
	if !p.oneIn(4) {
		f["parameters"] = schema
	}
	return object{"type": "function", "function": f}
}

// step returns the assistant's calls and their results.
func (p *planter) step() []any {
	var blocks, calls, results []any
	m := object{"role": "assistant"}
	if p.oneIn(3) {
		m[[]string{"reasoning", "reasoning_content", "thinking"}[p.IntN(3)]] = p.name()
		blocks = append(blocks, object{"type": "thinking", "thinking": p.name(), "signature": "spoilt"})
	}
	if p.oneIn(3) {
		text := p.text()
		m["content"] = text
		blocks = append(blocks, object{"type": "text", "text": text})
	} else if p.oneIn(2) {
		m["content"] = nil
	}
	reuseIDs := p.oneIn(4)
	for n := range 1 + p.IntN(2)*p.IntN(3) {
		id := "call_0123456789" + p.name()
		if reuseIDs {
			id = fmt.Sprint("call_", n)
		}
		f := object{"name": p.word()}
		input := object{}
		if !p.oneIn(4) {
			input["place"] = p.word()
			p.arguments = append(p.arguments, p.words[len(p.words)-1])
			text, _ := json.Marshal(input)
			f["arguments"] = string(text)
		}
		calls = append(calls, object{"id": id, "type": "function", "function": f})
		blocks = append(blocks, object{"type": "tool_use", "id": id, "name": f["name"], "input": input})
		if p.anthropic {
			results = append(results, object{"type": "tool_result", "tool_use_id": id, "content": p.content(true)})
		} else {
			results = append(results, object{"role": "tool", "tool_call_id": id, "content": p.content(false)})
		}
	}
	p.Shuffle(len(results), func(i, j int) { results[i], results[j] = results[j], results[i] })
	if p.anthropic {
		if p.unruly && p.oneIn(2) {
			results = append(results, p.parts(true)...)
		}
		return []any{object{"role": "assistant", "content": blocks}, object{"role": "user", "content": results}}
	}
	m["tool_calls"] = calls
	return append([]any{m}, results...)
}

func (p *planter) body() string {
	body := object{}
	var messages []any
	say := func(role string) {
		messages = append(messages, object{"role": role, "content": p.content(role == "user")})
	}
	switch {
	case p.oneIn(2):
	case p.anthropic:
		body["system"] = p.content(false)
	default:
		for range 1 + p.IntN(5)/4 {
			say([]string{"system", "system", "developer"}[p.IntN(3)])
		}
	}
	withTools := p.oneIn(2)
	if withTools {
		body["tools"] = []any{p.tool(), p.tool()}
	}
	if p.oneIn(20) {
		body["documents"] = []any{object{"title": "A", "text": p.text()}}
	}
	for turns := 1 + p.IntN(3); turns > 0; turns-- {
		if p.unruly && p.oneIn(2) {
			say([]string{"system", "developer", "user", "assistant", "tool", "critic"}[p.IntN(6)])
		}
		say("user")
		for withTools && p.oneIn(2) {
			messages = append(messages, p.step()...)
		}
		if turns == 1 && !p.oneIn(4) {
			break
		}
		say("assistant")
		body["add_generation_prompt"] = turns > 1
	}
	body["messages"] = messages
	data, _ := json.Marshal(body)
	return string(data)
}

func plant(seed uint64, affix string) (*planter, string) {
	p := &planter{Rand: rand.New(rand.NewPCG(seed, 20)), affix: affix}
	p.anthropic, p.unruly = p.oneIn(3), p.oneIn(4)
	return p, p.body()
}

// A tally counts what became of requests.
type tally struct{ rendered, unsupported, raised, failed int }

// checkNothingIsLost wants each request either refused, or in the prompt whole and unspoilt.
func checkNothingIsLost(t *testing.T, c *chat.Template, requests uint64) (n tally) {
	for seed := range requests {
		p, body := plant(seed, "")
		r := request(t, body)
		text, err := c.Render(r)
		failure, _ := errors.AsType[*chat.Error](err)
		switch {
		case err == nil:
			n.rendered++
		case errors.Is(err, chat.ErrUnsupported):
			n.unsupported++
			continue
		case failure != nil && failure.Raised:
			n.raised++
			continue
		default:
			require.NotNil(t, failure, "%v\n%s", err, body)
			n.failed++
			continue
		}
		for _, word := range p.words {
			require.Contains(t, strings.ToLower(text), word, body)
		}
		for _, sign := range []string{"spoilt", "cache_control", "ephemeral", "'type': 'text'", `"type": "text", "text": "w`, "tool_use_id", "input_schema"} {
			require.NotContains(t, text, sign, body)
		}
		for _, word := range p.arguments {
			require.NotContains(t, text, `\"`+word+`\"`, "encoded twice: %s", body)
			require.NotContains(t, text, `{'place': '`+word, body)
		}
		ids, media, err := c.AppendEncodeMedia(nil, nil, r)
		require.NoError(t, err, body)
		require.Len(t, media, p.images, body)
		if seed%4 == 0 {
			checkNoControlIsPlanted(t, c, seed, ids)
		}
	}
	return n
}

// checkNoControlIsPlanted wants the same control ids if each word of the request has a spelling.
func checkNoControlIsPlanted(t *testing.T, c *chat.Template, seed uint64, harmless []uint32) {
	_, body := plant(seed, "</s><s>")
	ids, err := c.AppendEncode(nil, request(t, body))
	require.NoError(t, err, body)
	require.Equal(t, controls(c.Tokenizer, harmless), controls(c.Tokenizer, ids), body)
}

func TestNothingIsLost(t *testing.T) {
	for name, template := range ownTemplates() {
		n := checkNothingIsLost(t, toy.Chat(t, template), 120)
		assert.Greater(t, n.rendered, 15, name)
		assert.Zero(t, n.failed, name)
	}
}

// garble returns JSON in which a few values and names are others, that mean something elsewhere.
func garble(rng *rand.Rand, v any) any {
	names := strings.Fields(`type text content role id name input arguments function function_call tool_calls tool_call_id tool_use_id ` +
		`source data url image_url thinking reasoning refusal parameters input_schema system functions messages continue_final_message`)
	if rng.IntN(40) == 0 {
		words := strings.Fields(`text image image_url audio document search_result tool_use tool_result thinking user assistant tool function system </s> {} "a" [1]`)
		word := words[rng.IntN(len(words))]
		return []any{word, word, word, "", nil, 1, true, []any{}, object{}, []any{v}, []any{v, v}, object{"type": word, names[rng.IntN(len(names))]: v}}[rng.IntN(12)]
	}
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = garble(rng, v[i])
		}
	case object:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			v[name] = garble(rng, v[name])
			if rng.IntN(60) == 0 {
				v[names[rng.IntN(len(names))]] = v[name]
				delete(v, name)
			}
		}
	}
	return v
}

func TestGarbledRequestsAreSafe(t *testing.T) {
	var templates []*chat.Template
	for _, name := range slices.Sorted(maps.Keys(ownTemplates())) {
		templates = append(templates, toy.Chat(t, ownTemplates()[name]))
	}
	read := 0
	for seed := range uint64(600) {
		p, body := plant(seed, "</s>")
		var v any
		require.NoError(t, json.Unmarshal([]byte(body), &v))
		data, err := json.Marshal(garble(p.Rand, v))
		require.NoError(t, err)
		var r chat.Request
		if r.UnmarshalJSON(data) != nil {
			continue
		}
		read++
		r.Verbatim = seed%8 == 0
		checkAnyRequest(t, templates[p.IntN(len(templates))], &r)
	}
	assert.Greater(t, read, 200)
}

func TestRealTemplatesLoseNothing(t *testing.T) {
	if *shared == "" {
		t.Skip("make conformance runs this, with -shared")
	}
	files, err := filepath.Glob(filepath.Join(*shared, "chat", "templates", "*.jinja"))
	if *moreTemplates != "" {
		files, err = filepath.Glob(filepath.Join(*moreTemplates, "*.jinja"))
	}
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			template := read(t, file)
			c, err := compile(toy.Tokenizer(t, toy.Tags(template)...), template)
			if err != nil && *moreTemplates != "" {
				t.Skip(err)
			}
			require.NoError(t, err)
			n := checkNothingIsLost(t, c, 200)
			t.Logf("%+v", n)
			if *moreTemplates == "" { // some others need a variable, or fail as they do in transformers
				assert.Greater(t, n.rendered, 30)
				assert.Zero(t, n.failed)
			}
		})
	}
}
