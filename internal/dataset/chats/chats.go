// Package chats turns the records of a corpus into chat requests, and those into ids and masks.
package chats

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/host/corpus"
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
	return stored.Source.Hash, stored.Source.ReadsClock, checkMasks(stored.Ways)
}

// checkMasks fails if every chat would be refused, which -skip-bad would find only after reading them all.
func checkMasks(templates []chatfmt.Ways) error {
	var why string
	for _, ways := range templates {
		i := slices.IndexFunc(ways.Turns.Doubts, func(d chatfmt.Doubt) bool { return d.Shape == 0 })
		if i < 0 || ways.Turns.Marked {
			return nil
		}
		why = ways.Turns.Doubts[i].Why
	}
	return fmt.Errorf("the chat template gives no mask: %s; give -chat-template FILE with {%% generation %%} blocks", why)
}

// otherMembers returns those that package chat reads of a request, beside its messages.
func otherMembers() []string { return chatfmt.PromptMembers[1:] }

func (template) Records(field string) *corpus.Records {
	return &corpus.Records{
		Columns: otherMembers(),
		IsItem:  func(value []byte) bool { return isMessage(value, field) },
	}
}

func (t template) NewEncoder(field string, o dataset.ChatOptions) dataset.ChatEncoder {
	return &encoder{
		template: t.Template,
		body:     body{field: field},
		plain:    newPlainReader(),
		blank:    chat.Request{Now: o.Date, Trusted: o.Trusted, Verbatim: o.Verbatim, NoGenerationPrompt: true},
	}
}

type encoder struct {
	template       *chat.Template
	body           body
	plain          plainReader
	blank, request chat.Request
}

func (e *encoder) Append(ids []tok.ID, mask []bool, record []byte) ([]tok.ID, []bool, error) {
	if len(record) > corpus.LongBlock {
		defer e.forget(len(record))
	}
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

// forget follows a long record, or each core would keep the memory of one.
func (e *encoder) forget(size int) {
	e.body = body{field: e.body.field}
	e.request = e.blank
	corpus.Reclaim(size)
}

func (e *encoder) read(record []byte) error {
	e.request = e.blank
	if e.request.Messages = e.plain.read(record, e.body.field); e.request.Messages != nil {
		return nil
	}
	return e.readAny(record)
}

func (e *encoder) readAny(record []byte) error {
	err := e.body.build(record)
	if err == nil {
		err = e.request.UnmarshalJSON(e.body.text)
	}
	if err != nil {
		return e.body.locate(err, record)
	}
	return nil
}

// plainly drops the package's name, since a file and a line will come first. It keeps no part of a record.
func plainly(err error) error {
	return errors.New(strings.Clone(strings.TrimPrefix(err.Error(), "chat: ")))
}
