package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/cli/verbs"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

const parseSynopsis = "tokgen parse [-ids] [-deltas] [-request FILE] SOURCE [REPLY]"

const maxReply = 64 << 20

// These stand in for a request. Some models have another template for one with tools.
const (
	plainQuestion     = `{"messages": [{"role": "user", "content": "Hi"}]}`
	questionWithTools = `{"messages": [{"role": "user", "content": "Hi"}], "tools": [{"type": "function", "function":
		{"name": "some_tool", "description": "A tool", "parameters": {"type": "object", "properties": {}}}}]}`
)

type parseVerb struct {
	sourceFlags
	ids, deltas bool
	request     string
}

func (*parseVerb) usage() string {
	return "Usage: " + parseSynopsis + `

Reads what a model wrote, from the file or from standard input, and prints the
assistant's message as JSON: its content, its reasoning and its tool calls.
The text must include the special tokens.

` + sourceHelp + `
Flags:
  -ids              the reply is token ids, so only a control id is a marker
  -deltas           print the deltas of a stream, one to a line
  -request FILE     the request that it answers, for the tools' names and types
                    and for where the prompt leaves off; by default a question
` + sourceFlagsHelp
}

func (v *parseVerb) declare(flags *flag.FlagSet) {
	v.sourceFlags.declare(flags)
	flags.BoolVar(&v.ids, "ids", false, "")
	flags.BoolVar(&v.deltas, "deltas", false, "")
	flags.StringVar(&v.request, "request", "", "")
}

func (v *parseVerb) run(args []string, s streams) error {
	args, err := sourceAndInput(args, "reply")
	if err != nil {
		return err
	}
	if v.request == corpus.Stdin && args[1] == corpus.Stdin {
		return usagef("the request and the reply cannot both come from standard input")
	}
	c, err := v.loadChat(args[0], s.stderr)
	if err != nil {
		return err
	}
	p, err := v.newParser(c, args[0], s)
	if err != nil {
		return err
	}
	var deltas []chat.Delta
	err = s.EachText(args[1:], func(in corpus.Input) (err error) {
		deltas, err = v.read(p, in)
		return err
	})
	if err != nil {
		return err
	}
	m := p.Message()
	if m.Incomplete() {
		say(s.stderr, "warning: a part of the reply is cut off or cannot be read, and is left as text")
	}
	if v.deltas {
		return printDeltas(s.stdout, deltas)
	}
	return printJSON(s.stdout, m)
}

func (v *parseVerb) newParser(c *chat.Template, source string, s streams) (p *chat.Parser, err error) {
	if v.request != "" {
		err = s.EachText([]string{v.request}, func(in corpus.Input) error {
			r, err := readRequest(in)
			if err == nil {
				p, err = c.NewParser(r)
			}
			return err
		})
		return p, err
	}
	for _, body := range []string{questionWithTools, plainQuestion} {
		r := new(chat.Request)
		if err := r.UnmarshalJSON([]byte(body)); err != nil {
			return nil, err
		}
		if p, err = c.NewParser(r); err == nil {
			return p, nil
		}
	}
	if !errors.Is(err, chat.ErrUnsupported) {
		err = fmt.Errorf("%w; give a request that the template takes with -request FILE", err)
	}
	return nil, fmt.Errorf("%s: %w", source, err)
}

// read gives a parser the whole reply, and returns the deltas if they are wanted.
func (v *parseVerb) read(p *chat.Parser, in corpus.Input) (deltas []chat.Delta, err error) {
	text, err := readSaved(in, "reply", maxReply)
	if err != nil {
		return nil, err
	}
	if !v.ids {
		deltas, err = p.AppendText(nil, asWritten(text))
		return p.Flush(deltas), err
	}
	line := int64(1)
	err = verbs.EachID(text, &line, func(id tok.ID) (err error) {
		if !v.deltas {
			deltas = deltas[:0]
		}
		deltas, err = p.Append(deltas, id)
		return err
	})
	if err != nil {
		return nil, &corpus.LineError{Line: line, Err: err}
	}
	return p.Flush(deltas), nil
}

// asWritten takes away what saving a reply adds: the last line's end, and on Windows a carriage
// return before every line feed.
func asWritten(text string) string {
	if strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return strings.TrimSuffix(text, "\n")
}

// readSaved returns the text of a file that is read whole.
func readSaved(in corpus.Input, what string, limit int64) (string, error) {
	text, err := in.ReadUpTo(limit + 1)
	switch {
	case err != nil:
		return "", err
	case int64(len(text)) > limit:
		return "", fmt.Errorf("the %s is larger than the limit of %d MiB", what, limit>>20)
	case !utf8.ValidString(text):
		return "", fmt.Errorf("the %s is not UTF-8; save it as that", what)
	}
	return strings.TrimPrefix(text, "\uFEFF"), nil
}

func printDeltas(out io.Writer, deltas []chat.Delta) error {
	w := bufio.NewWriter(out)
	for _, d := range deltas {
		if err := printIndented(w, d, ""); err != nil {
			return err
		}
	}
	return w.Flush()
}
