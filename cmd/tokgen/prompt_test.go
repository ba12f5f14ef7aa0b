package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChatShowsTheMask(t *testing.T) {
	inModule(t)
	save(t, "plain.jinja", "{% for m in messages %}{{ m.role[0] }}:{{ m.content }}<|endoftext|>\n{% endfor %}")
	save(t, "listed.jinja", "{{ messages|map(attribute='content')|join }}")
	save(t, "r.json", `{"messages": [{"role": "user", "content": "x"}, {"role": "assistant", "content": "y\n\u001b"}]}`)
	const on, off = "\x1b[38;5;16;48;5;157m", "\x1b[0m"
	chat := func(status int, flags string) (string, string) {
		return tokgen(t, status, "chat model r.json -chat-template "+flags)
	}

	text, _ := chat(exitDone, "plain.jinja")
	assert.Equal(t, "u:x<|endoftext|>\na:y\n\x1b<|endoftext|>\n", text)
	text, _ = chat(exitDone, "plain.jinja -color always")
	assert.Equal(t, "u:x<|endoftext|>\na:"+on+"y↵"+off+"\n"+on+`\x1b<|endoftext|>`+off+"\n", text)

	ids, _ := chat(exitDone, "plain.jinja -ids")
	mask, _ := chat(exitDone, "plain.jinja -mask")
	both, _ := chat(exitDone, "plain.jinja -ids -mask")
	assert.Equal(t, "0 0 0 0 0 0 0 1 1 1 1 0\n", mask)
	assert.Equal(t, ids+mask, both)
	painted, _ := chat(exitDone, "plain.jinja -ids -color always")
	assert.Contains(t, painted, " "+on+strings.Join(strings.Fields(ids)[7:11], " ")+off+" ")

	text, log := chat(exitDone, "listed.jinja -color always")
	assert.Equal(t, "xy\n\\x1b\n", text)
	assert.Contains(t, log, "warning: ")
	text, log = chat(exitBadInput, "listed.jinja -ids -mask")
	assert.Empty(t, text)
	assert.Contains(t, log, "in a loop over messages")
	chat(exitUsage, "plain.jinja -color blue")

	text, _ = tokgen(t, exitDone, "inspect model -chat-template plain.jinja")
	assert.Contains(t, text, `a reply starts after "a:" and ends with "<|endoftext|>"`)
	text, _ = tokgen(t, exitDone, "inspect model -chat-template listed.jinja")
	assert.Contains(t, text, "none: the template does not write the assistant's messages in a loop")
}
