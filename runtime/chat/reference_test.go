package chat_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/jinja/parse"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

var shared = flag.String("shared", "", "the conformance data `folder`, for the tests of real templates")

const tiny = `{"model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}}`

func compile(tokenizer []byte, template string) (*chat.Template, error) {
	p, err := toy.Plan(tokenizer, template)
	if err != nil {
		return nil, err
	}
	return &chat.Template{Tokenizer: &tok.Tokenizer{Impl: p.Pipeline()}}, nil
}

var tinyPlan = sync.OnceValues(func() (*plan.Plan, error) { return toy.Plan([]byte(tiny), "x") })

// onTiny is mustCompile for the tiny tokenizer. That is planned once, since planning takes far
// longer than rendering, and each template is stored in a model of its own.
func onTiny(tb testing.TB, template string) *chat.Template {
	p, err := tinyPlan()
	require.NoError(tb, err)
	return beside(tb, p, template)
}

// beside stores a template in a new model from a plan.
func beside(tb testing.TB, p *plan.Plan, template string) *chat.Template {
	pipeline := p.Pipeline()
	model := pipeline.Engine()
	stored, _ := chatfmt.Unpack(model.Chat)
	root, err := jinja.Decode(stored.Trees)
	require.NoError(tb, err)
	root.Kids[1], err = parse.Template(template)
	require.NoError(tb, err, template)
	plan.Study(new(unit.Unit), model, &p.Spec.Settings, root)
	return &chat.Template{Tokenizer: &tok.Tokenizer{Impl: pipeline}}
}

func mustCompile(tb testing.TB, tokenizer []byte, template string) *chat.Template {
	c, err := compile(tokenizer, template)
	require.NoError(tb, err)
	return c
}

func request(tb testing.TB, body string) *chat.Request {
	r := &chat.Request{Now: time.Date(2026, 3, 5, 14, 7, 9, 0, time.UTC)}
	require.NoError(tb, json.Unmarshal([]byte(body), r), body)
	return r
}

func read(tb testing.TB, path ...string) string {
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(tb, err)
	return string(data)
}

// An answer is what transformers gave.
type answer struct{ Template, Request, Text, Error string }

// check may find no error where Python's own types gave one, unless it is strict.
func (a answer) check(t *testing.T, c *chat.Template, r *chat.Request, strict bool) {
	r.Verbatim = true
	text, err := c.Render(r)
	if message, raised := strings.CutPrefix(a.Error, "TemplateError: "); raised {
		var e *chat.Error
		if assert.ErrorAs(t, err, &e, "%s %s", a.Template, a.Request) {
			assert.Equal(t, []any{message, true}, []any{e.Message, e.Raised})
		}
	} else if a.Error == "" && assert.NoError(t, err, "%s %.40s", a.Template, a.Request) {
		assert.Equal(t, a.Text, text, "%s %.40s", a.Template, a.Request)
	} else if a.Error != "" && (strict || strings.HasPrefix(a.Error, "ValueError")) {
		assert.Error(t, err, "%s: want %s", a.Template, a.Error)
	}
}

func TestTheLanguageIsPythons(t *testing.T) {
	all, err := answers.ReadLines[answer]("testdata/snippets.jsonl.gz")
	require.NoError(t, err)
	for _, a := range all {
		a.check(t, onTiny(t, a.Template), request(t, a.Request), true)
	}
}

// realModels has the templates whose tokenizers are in the data folder.
var realModels = map[string]string{
	"qwen3": "qwen3", "llama3_1": "llama-3", "gptoss": "gpt-oss", "deepseekv3": "deepseek", "gemma3": "gemma-3", "mistral_nemo": "tekken",
}

func realTemplate(tb testing.TB, name string) *chat.Template {
	tokenizer := []byte(tiny)
	if model := realModels[name]; model != "" {
		var err error
		tokenizer, err = answers.ReadFile(filepath.Join(*shared, "models", model+".json"))
		require.NoError(tb, err)
	}
	return mustCompile(tb, tokenizer, read(tb, *shared, "chat", "templates", name+".jinja"))
}

// realAnswers returns those of transformers, and the body of each request by its name.
func realAnswers(t *testing.T) ([]answer, map[string]string) {
	all, err := answers.ReadLines[answer](filepath.Join(*shared, "chat", "expected.jsonl.gz"))
	require.NoError(t, err)
	requests, err := answers.ReadLines[struct {
		Name    string
		Request json.RawMessage
	}](filepath.Join(*shared, "chat", "requests.jsonl"))
	require.NoError(t, err)
	bodies := map[string]string{}
	for _, r := range requests {
		bodies[r.Name] = string(r.Request)
	}
	return all, bodies
}

func TestRealTemplates(t *testing.T) {
	if *shared == "" {
		t.Skip("make conformance runs this, with -shared")
	}
	all, bodies := realAnswers(t)
	byTemplate := map[string][]answer{}
	for _, a := range all {
		byTemplate[a.Template] = append(byTemplate[a.Template], a)
	}
	for name, cases := range byTemplate {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := realTemplate(t, name)
			for _, a := range cases {
				r := request(t, bodies[a.Request])
				a.check(t, c, r, false)
				if a.Error != "" || realModels[name] == "" {
					continue
				}
				// The reference encodes its text with special tokens parsed and none added.
				r.Trusted = a.Request == "control-spellings" || a.Request == "reasoning-inline"
				ids, err := c.AppendEncode(nil, r)
				require.NoError(t, err)
				assert.Equal(t, c.Tokenizer.With(tok.Options{ParseSpecial: true}).Encode(a.Text), ids, a.Request)
				if !r.Trusted {
					checkPlanting(t, c, bodies[a.Request], 20)
				}
			}
		})
	}
}

func BenchmarkChat(b *testing.B) {
	if *shared == "" {
		b.Skip("make bench-chat runs this, with -shared")
	}
	for _, name := range []string{"qwen3", "llama3_1", "gptoss", "mistral_nemo"} {
		c := realTemplate(b, name)
		r := request(b, read(b, "testdata", "long.json"))
		text, err := c.Render(r)
		require.NoError(b, err)
		var ids []tok.ID
		view := c.Tokenizer.With(tok.Options{ParseSpecial: true})
		cached := c.WithPrefixCache(1 << 20)
		for i, run := range []func(){
			func() { ids = view.AppendEncode(ids[:0], text) },
			func() { ids, _ = c.AppendEncode(ids[:0], r) },
			func() { ids, _ = cached.AppendEncode(ids[:0], r) },
		} {
			b.Run([]string{"Encode/", "Request/", "Cached/"}[i]+name, func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		}
	}
}

func BenchmarkChatGrowth(b *testing.B) {
	c := mustCompile(b, []byte(tiny), `{% set ns = namespace(text='', all=[]) %}{% for m in messages %}`+
		`{% set ns.text = ns.text + m.content|upper %}{% set ns.all = ns.all + [m] %}{{ m|tojson }}{% endfor %}{{ ns.text }}`)
	for _, n := range []int{100, 1000, 10_000} {
		r := &chat.Request{Messages: slices.Repeat([]chat.Message{{Role: "user", Content: "When is high tide?"}}, n)}
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				_, err := c.Render(r)
				require.NoError(b, err)
			}
		})
	}
}
