// Package load makes a tokenizer at run time, for a program that learns its model from its
// configuration.
//
// A loaded model has the tables, the ids and the API of a generated package. The tables are kept
// in the user's cache folder, so only the first start pays for making them. A model that is no
// longer reachable gives back its memory; there is nothing to close.
package load

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/gguf"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/source"
	"github.com/tokgen/tokgen/internal/host/terminal"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A Model is safe for concurrent use.
type Model struct {
	Tokenizer *tok.Tokenizer
	// Chat is nil if the source has no template. If it has one that cannot be used, Chat.Err and
	// every call say why.
	Chat *chat.Template
	// Warnings name what is odd about the source. The ids are its reference's all the same.
	Warnings []string
}

// Open loads any source that the tokgen command takes: a file, a folder, hf://org/model or
// openai://name. Downloads share the caches of Hugging Face's client and of tiktoken.
func Open(ctx context.Context, source string, opts ...Option) (*Model, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	m, err := s.open(ctx, source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return m, nil
}

// Bytes loads a source of one file. It keeps no part of data.
func Bytes(data []byte, opts ...Option) (*Model, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	if gguf.Is(data) {
		data, err = gguf.Metadata(bytes.NewReader(data))
	}
	if err = cmp.Or(err, source.CheckPin(data, s.sha256)); err != nil {
		return nil, err
	}
	return s.load(formats.Source{Data: data})
}

func (s *settings) open(ctx context.Context, location string) (*Model, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	src, err := source.ReadPinned(ctx, location, s.sha256, s.log)
	if err != nil {
		return nil, err
	}
	return s.load(src)
}

func (s *settings) load(src formats.Source) (*Model, error) {
	if err := s.Apply(&src); err != nil {
		return nil, err
	}
	slot := newSlot(s.cacheDir, src, s.small)
	e, ok := slot.read()
	if !ok {
		p, err := plan.CompileSource(src, s.small)
		if err != nil {
			return nil, err
		}
		e = entry{blob: p.Data, warnings: p.Unit.Warnings}
		if p.Unit.ChatErr != nil {
			e.chatFault = p.Unit.ChatErr.Error()
		}
		slot.write(e)
	}
	terminal.Warn(s.log, e.warnings)
	m := &Model{Tokenizer: &tok.Tokenizer{Impl: plan.Interpret(e.blob)}, Warnings: e.warnings}
	if e.chatFault != "" {
		m.Chat = &chat.Template{Tokenizer: m.Tokenizer, Err: errors.New("chat: the model's template cannot be used: " + e.chatFault)}
	} else if len(m.Tokenizer.Impl.Engine().Chat) > 0 {
		m.Chat = &chat.Template{Tokenizer: m.Tokenizer}
	}
	return m, nil
}
