package main

import (
	"flag"
	"fmt"
	"io"

	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/terminal"
	"github.com/tokgen/tokgen/runtime/chat"
)

const chatSynopsis = "tokgen chat [-ids] [-mask] [-trusted] [-verbatim] SOURCE [REQUEST.json]"

const maxRequest = 64 << 20

type chatVerb struct {
	sourceFlags
	ids, mask, trusted, verbatim bool
	color                        string
}

func (*chatVerb) usage() string {
	return "Usage: " + chatSynopsis + `

Applies the model's chat template to the body of a chat-completions request,
from the file or from standard input, and prints the prompt. A terminal shows
what the assistant wrote in colour, or else between ⟦ and ⟧.

` + sourceHelp + `
Flags:
  -ids              print the prompt's ids
  -mask             print 1 for each id that the assistant wrote, and else 0
  -color WHEN       auto, always or never
  -trusted          let control spellings in the request become ids
  -verbatim         do not adapt the request to the template, as transformers
` + sourceFlagsHelp
}

func (v *chatVerb) declare(flags *flag.FlagSet) {
	v.sourceFlags.declare(flags)
	flags.BoolVar(&v.ids, "ids", false, "")
	flags.BoolVar(&v.mask, "mask", false, "")
	flags.StringVar(&v.color, "color", "auto", "")
	flags.BoolVar(&v.trusted, "trusted", false, "")
	flags.BoolVar(&v.verbatim, "verbatim", false, "")
}

func (v *chatVerb) run(args []string, s streams) error {
	args, err := sourceAndInput(args, "request")
	if err != nil {
		return err
	}
	colors, err := terminal.Colors(s.stdout, v.color)
	if err != nil {
		return usagef("%v", err)
	}
	p := promptPrinter{streams: s}
	if colors {
		p.mark = paintReply
	} else if terminal.Is(s.stdout) {
		p.mark = bracketReply
	}
	c, err := v.loadChat(args[0], s.stderr)
	if err != nil {
		return err
	}
	return s.EachText(args[1:], func(in corpus.Input) error {
		r, err := readRequest(in)
		if err != nil {
			return err
		}
		r.Trusted = v.trusted
		r.Verbatim = v.verbatim
		if v.ids || v.mask {
			return p.printIDs(c, r, v.ids, v.mask)
		}
		return p.printText(c, r)
	})
}

// sourceAndInput returns a SOURCE and one file, which is standard input unless it is given.
func sourceAndInput(args []string, what string) ([]string, error) {
	switch len(args) {
	case 0:
		return nil, oneSource(args)
	case 1:
		return append(args, corpus.Stdin), nil
	case 2:
		return args, nil
	}
	return nil, usagef("want one SOURCE and one %s, got %q", what, args)
}

func (f *sourceFlags) loadChat(source string, log io.Writer) (*chat.Template, error) {
	m, err := f.load(source, log)
	switch {
	case err != nil:
		return nil, err
	case m.Chat == nil:
		return nil, fmt.Errorf("%s has no chat template; give the model's folder or repository, or add -chat-template FILE", source)
	case m.Chat.Err != nil:
		return nil, fmt.Errorf("%s: %w; -chat-template FILE replaces it", source, m.Chat.Err)
	}
	return m.Chat, nil
}

func readRequest(in corpus.Input) (*chat.Request, error) {
	body, err := readSaved(in, "request", maxRequest)
	if err != nil {
		return nil, err
	}
	r := new(chat.Request)
	return r, r.UnmarshalJSON([]byte(body))
}
