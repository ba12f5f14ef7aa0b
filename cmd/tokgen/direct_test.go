package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
)

func TestDirectVerbs(t *testing.T) {
	cases, err := answers.Testdata().Cases("gpt2")
	require.NoError(t, err)
	c := slices.MaxFunc(cases, func(a, b answers.Case) int { return len(a.IDs) - len(b.IDs) })
	inModule(t)
	ids := strings.Trim(fmt.Sprint(c.IDs), "[]") + "\n"
	save(t, "a.txt", c.Text)
	save(t, "ids.txt", ids)
	tokgen(t, exitDone, "convert model -o new/tokenizer.json")
	for line, want := range map[string]string{
		"encode -format text model a.txt":              ids,
		"encode -format text new a.txt -profile small": ids,
		"decode model ids.txt":                         c.Text,
		"count -format text -untrusted model a.txt":    fmt.Sprintln(len(c.IDs)),
		"count model": "0\n",
		"dataset -format text -quiet -o d model a.txt": "",
	} {
		got, _ := tokgen(t, exitDone, line)
		assert.Equal(t, want, got, line)
	}
	assert.Len(t, contents(t, "d.npy"), 128+2*len(c.IDs))
	for line, status := range map[string]int{
		"count": exitUsage, "count -profile tiny model": exitUsage, "count nothing a.txt": exitBadInput, "chat model": exitBadInput,
		"convert model": exitUsage, "convert -o a.txt a.txt": exitUsage, "convert -o model ids.txt": exitBadInput, "convert -o a.txt ids.txt": exitBadInput,
	} {
		tokgen(t, status, line)
	}
	assert.Equal(t, c.Text, contents(t, "a.txt"))
}

func TestADatasetOfChatsFromASourceOrAProgram(t *testing.T) {
	inModule(t)
	save(t, "marked.jinja", "{% generation %}{{ messages[0].content }}{% endgeneration %}")
	save(t, "bad.jinja", "{{ messages[0].content }}{% include 'other' %}")
	save(t, "chats.jsonl", `[{"role": "assistant", "content": "a"}]`)
	tokgen(t, exitDone, "dataset -chat -verbatim -chat-template marked.jinja -o d model chats.jsonl")
	assert.Equal(t, "\x01", contents(t, "d.mask.npy")[128:])
	_, log := tokgen(t, exitBadInput, "dataset -chat -o d model chats.jsonl")
	assert.Contains(t, log, "-chat-template FILE")

	tokgen(t, exitDone, "generate -o m -cmd c model")
	assert.NotContains(t, contents(t, "c/main.go"), "chat")
	tokgen(t, exitDone, "generate -o m -cmd c -chat-template marked.jinja model")
	assert.Contains(t, contents(t, "c/main.go"), "full.Main(model.Tokenizer, withchat.Template(model.Chat))")

	require.NoError(t, os.Rename("bad.jinja", "model/chat_template.jinja"))
	_, log = tokgen(t, exitBadInput, "dataset -chat -o d model chats.jsonl")
	assert.Contains(t, log, "-chat-template FILE replaces it")
}

func TestChatTemplates(t *testing.T) {
	inModule(t)
	save(t, "model/tokenizer_config.json", `{"eos_token": "<|endoftext|>", "chat_template": "{{ messages[0].content + eos_token }}"}`)
	save(t, "request.json", "\uFEFF"+`{"messages": [{"role": "user", "content": "<|endoftext|>"}]}`)
	save(t, "own.jinja", "{{ messages[0].role }}\r\n")
	save(t, "bad.jinja", "\n{% include 'other' %}")
	for line, want := range map[string]string{
		"chat model request.json":                                    "<|endoftext|><|endoftext|>",
		"chat -ids -trusted model request.json":                      "956 956\n",
		"chat -verbatim -chat-template own.jinja model request.json": "user",
	} {
		got, _ := tokgen(t, exitDone, line)
		assert.Equal(t, want, got, line)
	}
	ids, _ := tokgen(t, exitDone, "chat -ids model request.json")
	assert.Equal(t, 1, strings.Count(ids, "956"), ids)

	hasChat := func(arguments string) (bool, string) {
		_, log := tokgen(t, exitDone, "generate -o out "+arguments)
		return strings.Contains(contents(t, "out/tokenizer.go"), "var Chat"), log
	}
	for arguments, want := range map[string]bool{
		"model": true, "model/tokenizer.json": false, "-chat-template none model": false, "-chat-template own.jinja model/tokenizer.json": true,
	} {
		got, _ := hasChat(arguments)
		assert.Equal(t, want, got, arguments)
	}
	_, log := tokgen(t, exitBadInput, "generate -o out -chat-template bad.jinja model")
	assert.Regexp(t, "line 2.*include", log)
	save(t, "model/chat_template.jinja", contents(t, "bad.jinja"))
	for _, line := range []string{"generate -o out model", "chat model request.json"} {
		_, log = tokgen(t, exitBadInput, line)
		assert.Regexp(t, "chat_template.jinja: line 2.*include", log)
	}
	for _, line := range []string{"generate -o out -chat-template none model", "count model", "convert -o new.json model"} {
		_, log = tokgen(t, exitDone, line)
		assert.Empty(t, log)
	}
}

func TestConvertRefusesToChangeIDs(t *testing.T) {
	model := contents(t, "../../conformance/testdata/formats/unigram.model")
	inModule(t)
	save(t, "a.model", model)
	_, log := tokgen(t, exitBadInput, "convert -o new.json a.model")
	assert.Contains(t, log, "ids may differ")
	assert.NoFileExists(t, "new.json")
	tokgen(t, exitDone, "convert -inexact -o new.json a.model")
	assert.FileExists(t, "new.json")
}
