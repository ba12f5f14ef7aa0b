package verbs

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/internal/dataset/chats"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

const markedTemplate = `{% for t in tools or [] %}{{ t.function.name }};{% endfor %}{{ mood }}` +
	`{% for m in messages %}{{ m.role }}:{% if m.role == 'assistant' %}{% generation %}{{ m.content }}<end>{% endgeneration %}` +
	`{% else %}{{ m.content }}<end>{% endif %}{% endfor %}{% if add_generation_prompt %}assistant:{% endif %}`

const (
	exchange = `[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Olá"}]`
	// exchanged is what chats gives for it.
	exchanged = "user:Hi¶assistant:«Olá¶»"
)

func newChatFixture(t *testing.T) fixture {
	c := toy.Chat(t, markedTemplate)
	t.Chdir(t.TempDir())
	return fixture{Tokenizer: c.Tokenizer, chat: chats.Of(c), tb: t}
}

// chats runs dataset -chat and spells its output: ¶ is a control token, and the mask is « to ».
func (f fixture) chats(stdin, args string) (texts []string) {
	documents := f.documents(stdin, "-chat "+args, 2)
	mask := f.array("out.mask.npy", "u", 1)
	for _, ids := range documents {
		var text []byte
		masked := tok.ID(0)
		for i, id := range ids {
			text = append(text, [2][2]string{{"", "«"}, {"»", ""}}[masked][mask[i]]...)
			masked = mask[i]
			if id < 256 {
				text = append(text, byte(id))
			} else {
				text = append(text, "¶"...)
			}
		}
		texts = append(texts, string(text)+strings.Repeat("»", int(masked)))
		mask = mask[len(ids):]
	}
	require.Empty(f.tb, mask)
	return texts
}

func TestChatsAsPeopleSaveThem(t *testing.T) {
	f := newChatFixture(t)
	const request = `{"id": 7, "messages": ` + exchange + `}`
	indented, err := json.MarshalIndent(json.RawMessage(request), "", "  ")
	require.NoError(t, err)
	for _, record := range []string{
		request, exchange, string(indented),
		`{"messages": ` + strconv.Quote(exchange) + `, "tools": "", "add_generation_prompt": null}`,
		`{"m\u0065ssages": ["{\"role\": \"user\", \"content\": \"Hi\"}", {"role": "assistant", "content": "Ol\u00e1"}]}`,
		`{"messages": [{"from": "human", "value": "Hi"}, {"value": "Olá", "from": "gpt", "weight": null}]}`,
	} {
		lines := record + "\n" + record
		for _, content := range []string{
			lines, "\uFEFF" + lines + "\n\n", utf16(lines), gzipped(lines), strings.ReplaceAll(lines, "\n", "\r\n"),
			"[" + record + "," + record + "]", "[\n" + record + ",\n" + record + "\n]\n",
		} {
			assert.Equal(t, []string{exchanged, exchanged}, f.chats(content, ""), content)
		}
	}
	assert.Equal(t, []string{exchanged}, f.chats(`{"messages": 1, "chat": `+exchange+`}`, "-field chat"))
	assert.Equal(t, []string{exchanged}, f.chats(`{"body": `+request+`}`, "-field body"))
	assert.Equal(t, []string{exchanged}, f.chats(`{"body": `+request+`}`, "-field body.messages"))
	assert.Equal(t, []string{exchanged}, f.chats("messages\n\""+strings.ReplaceAll(exchange, `"`, `""`)+`"`, "-format csv"))
	assert.Equal(t, []string{exchanged + "¶"}, f.chats(request, "-separator eos"))
	assert.Empty(t, f.chats("", ""))
}

func TestAChatIsAWholeRequest(t *testing.T) {
	f := newChatFixture(t)
	const tool = `{"type": "function", "function": {"name": "f"}}`
	for members, want := range map[string]string{
		`"add_generation_prompt": true`:               exchanged + "assistant:",
		`"tools": [` + tool + `]`:                     "f;" + exchanged,
		`"tools": ` + strconv.Quote("["+tool+"]"):     "f;" + exchanged,
		`"tools": [` + strconv.Quote(tool) + `]`:      "f;" + exchanged,
		`"chat_template_kwargs": "{\"mood\": \"!\"}"`: "!" + exchanged,
	} {
		// The second inherits nothing from the first.
		assert.Equal(t, []string{want, exchanged}, f.chats(`{"messages": `+exchange+`, `+members+"}\n"+exchange, ""))
	}
	planted := strings.Replace(exchange, "Hi", "<end>", 1)
	for flags, want := range map[string]string{"": "<end>", "-verbatim": "<end>", "-trusted": "¶", "-trusted -untrusted": "<end>"} {
		assert.Equal(t, []string{strings.Replace(exchanged, "Hi", want, 1)}, f.chats(planted, flags), flags)
	}
	weighed := strings.Replace(exchange, `"Olá"}`, `"No", "weight": 0}, {"role": "user", "content": "?"}, {"role": "assistant", "content": "Sim", "weight": 1}`, 1)
	assert.Equal(t, []string{"user:Hi¶assistant:No¶user:?¶assistant:«Sim¶»"}, f.chats(weighed, ""))
}

func TestABadChatIsNamedOrSkipped(t *testing.T) {
	f := newChatFixture(t)
	for line, message := range map[string]string{
		`{"messages": [}`:                   "not valid JSON at byte 14",
		exchange + `, "tools": []`:          "not valid JSON at byte 77: more text follows",
		`{"conversations": [], "id": 1}`:    `no key "messages" among ["conversations", "id"]; name the one with the messages with -field`,
		`{"messages": "Hi"}`:                `"messages" is the string "Hi"`,
		`{"messages": "[], \"tools\": []"}`: `"messages" is the string`,
		`{"messages": "[{'a': 1}]"}`:        `in the string "[{'a': 1}]": not valid JSON at byte 2`,
		`{"messages": null}`:                "messages: want at least one message",
		`[{"content": "Hi"}]`:               "messages[0].role: want a string",
		`[{"from": "function_call"}]`:       `messages[0] is ShareGPT's, from "function_call"`,
		`"Hi"`:                              "want an object, or an array of messages",
		"[\"caf\xe9\"]":                     "byte 0xE9 is not UTF-8",
	} {
		f.write("in.jsonl", exchange+"\n\n"+line+"\n"+exchange)
		f.fails("", "dataset -chat -o bad in.jsonl", 1, "in.jsonl:3: "+message)
		assert.NoFileExists(t, "bad.mask.npy")
		assert.Equal(t, []string{exchanged, exchanged}, f.chats("", "-skip-bad in.jsonl"))
	}
	f.fails("[\n"+exchange+",\n{}]", "dataset -chat -o bad", 1, `standard input:3: item 2: no key "messages"`)
}

func TestAnEmptyMaskIsNoticed(t *testing.T) {
	f := newChatFixture(t)
	const lines = exchange + "\n" + `[{"role": "user", "content": "Hi"}]`
	assert.Equal(t, []string{exchanged, "user:Hi¶"}, f.chats(lines, ""))
	f.fails(lines, "dataset -chat -quiet -o out", 0, "standard input:2: nothing is under the mask")
	f.fails(lines, "dataset -chat -quiet -o out", 0, "nothing under the mask: 1 of 2")
}

func TestWhatDoesNotGoWithChatsIsRefusedFirst(t *testing.T) {
	f := newChatFixture(t)
	for flags, message := range map[string]string{
		"-chat -to megatron":   "the megatron format has no place for a mask",
		"-chat -to llmc":       "the llmc format has no place for a mask",
		"-chat -add-special":   "leave out -add-special",
		"-chat -parse-special": "it is -trusted",
		"-chat -format lines":  "holds no requests",
		"-chat -date 5/3/2026": "such as 2026-03-05",
		"-trusted":             "needs -chat",
		"-verbatim":            "needs -chat",
		"-date 2026-03-05":     "needs -chat",
	} {
		f.fails(exchange, "dataset -o new/out "+flags, 2, message)
	}
	f.chat = chats.Of(toy.Chat(t, "{{ messages|length }}"))
	f.fails(exchange, "dataset -o new/out -chat -skip-bad", 1, "the chat template gives no mask")
	f.chat = nil
	f.fails(exchange, "dataset -o new/out -chat", 1, "has no chat template")
	assert.Empty(t, f.listing())
}

func TestAMaskNeverLiesBesideOtherIDs(t *testing.T) {
	f := newChatFixture(t)
	f.output("text", "dataset -o out")
	assert.Equal(t, []string{exchanged}, f.chats(exchange, ""))
	f.fails("text", "dataset -o out", 1, "out.mask.npy is the mask of an earlier dataset")
	require.NoError(t, os.Remove("out.mask.npy"))
	f.output("text", "dataset -o out")
	f.write("out.mask.npy", "mine")
	f.fails(exchange, "dataset -chat -o out", 1, "is not replaced")

	f.output(exchange, "dataset -chat -shard-tokens 1 -o shards/out")
	assert.FileExists(t, "shards/out-00000.mask.npy")
	f.output("text", "dataset -shard-tokens 1 -o shards/out")
	assert.NoFileExists(t, "shards/out-00000.mask.npy")
}

func TestChatsKeepTheirOrderOnAnyCores(t *testing.T) {
	f := newChatFixture(t)
	var records, want []string
	for i := range 2000 {
		reply := fmt.Sprint(i, strings.Repeat(" word", i%200))
		if i == 1500 {
			reply = strings.Repeat("a", corpus.LongBlock)
		}
		records = append(records, strings.Replace(exchange, "Olá", reply, 1))
		want = append(want, strings.Replace(exchanged, "Olá", reply, 1))
	}
	f.write("a.jsonl", strings.Join(records, "\n"))
	f.write("a.json", "["+strings.Join(records, ",")+"]")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for cores, file := range map[int]string{1: "a.json", 5: "a.jsonl"} {
		runtime.GOMAXPROCS(cores)
		assert.True(t, assert.ObjectsAreEqual(want, f.chats("", file)), file)
	}
}
