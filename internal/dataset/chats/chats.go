// Package chats turns the records of a corpus into chat requests, and those into ids and masks.
package chats

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// Of returns c for a dataset, or nil if c is.
func Of(c *chat.Template) dataset.ChatTemplate {
	if c == nil {
		return nil
	}
	return template{c}
}

type template struct{ *chat.Template }

func (t template) Source() (hash string, readsClock bool, err error) {
	if t.Err != nil {
		return "", false, fmt.Errorf("%w; -chat-template FILE replaces it", t.Err)
	}
	stored, whole := chatfmt.Unpack(t.Tokenizer.Impl.Engine().Chat)
	if !whole {
		return "", false, errors.New("the stored chat template is damaged; generate the package again")
	}
	return stored.Source.Hash, stored.Source.ReadsClock, nil
}

func (template) Records(field string) *corpus.Records {
	return &corpus.Records{
		Columns: []string{
			"tools", "documents", "chat_template_kwargs", "add_generation_prompt", "continue_final_message",
			"system", "functions", "reasoning_effort",
		},
		IsItem: func(value []byte) bool { return isMessage(value, field) },
	}
}

func (t template) NewEncoder(field string, o dataset.ChatOptions) dataset.ChatEncoder {
	return &encoder{
		template: t.Template,
		body:     body{field: field},
		request:  chat.Request{Now: o.Date, Trusted: o.Trusted, Verbatim: o.Verbatim},
	}
}

type encoder struct {
	template *chat.Template
	body     body
	request  chat.Request
}

func (e *encoder) Append(ids []tok.ID, mask []bool, record []byte) ([]tok.ID, []bool, error) {
	if err := e.read(record); err != nil {
		return ids, mask, plainly(err)
	}
	start := len(ids)
	ids, mask, err := e.template.AppendEncodeMasked(ids, mask, &e.request)
	if err == nil {
		err = applyWeights(mask[start:], e.request.Messages)
	}
	if err != nil {
		return ids[:start], mask[:start], plainly(err)
	}
	return ids, mask, nil
}

func (e *encoder) read(record []byte) error {
	err := e.body.build(record)
	if err == nil {
		err = e.request.UnmarshalJSON(e.body.text)
	}
	if err == nil {
		return nil
	}
	// A fault of syntax is told by its place in what the user wrote, which the body does not keep.
	if _, syntax := jinja.ParseJSON(string(record)); syntax != nil {
		return syntax
	}
	return err
}

// plainly drops the package's name, since a file and a line will come first.
func plainly(err error) error { return errors.New(strings.TrimPrefix(err.Error(), "chat: ")) }
