package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/tokgen/tokgen/gen"
	"github.com/tokgen/tokgen/internal/compiler/source"
	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/dataset/chats"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/tok"
)

const sourceHelp = `SOURCE is hf://org/model[@revision][/path], openai://MODEL or openai://ENCODING,
a model's folder, or a file: tokenizer.json, GGUF, a SentencePiece .model,
tekken.json, or .tiktoken with -encoding (or -pattern and -special).
`

const sourceFlagsHelp = `  -profile NAME     fast (the default) for most speed, small for least bytes
  -sha256 HEX       fail unless the source has this hash
  -chat-template F  a file that supplies or replaces the chat template, or none
  -bos TOKEN        supplies or replaces the token that begins a sequence, or none
  -eos TOKEN        the same for the one that ends it
  -file-ids         keep the ids of a folder's tokenizer.json, whatever its class

Flags for a .tiktoken file that is not one of OpenAI's own:
  -encoding NAME    gpt2, r50k_base, p50k_base, p50k_edit, cl100k_base,
                    o200k_base or o200k_harmony
  -pattern REGEX    instead of -encoding: the split pattern, as tiktoken takes it
  -special TEXT=ID  a special token; repeat the flag, or join several with commas
`

// sourceFlags are the flags of every verb that has one SOURCE.
type sourceFlags struct {
	sha256, template string
	tiktoken         gen.Tiktoken
	options          gen.Options
}

func (s *sourceFlags) declare(flags *flag.FlagSet) {
	flags.StringVar((*string)(&s.options.Profile), "profile", string(gen.Fast), "the `name` of what SOURCE's tables are tuned for: fast or small")
	flags.Func("sha256", "fail unless SOURCE has this `hash`", s.setSHA256)
	flags.Func("chat-template", "a `file` that supplies or replaces the chat template, or none", notEmpty(&s.template))
	flags.Func("bos", "the `token` that begins a sequence, or none", notEmpty(&s.options.BOS))
	flags.Func("eos", "the `token` that ends a sequence, or none", notEmpty(&s.options.EOS))
	flags.BoolVar(&s.options.FileIDs, "file-ids", false, "keep the ids of a folder's tokenizer.json, whatever its class and settings")
	flags.Func("encoding", "the `name` of a .tiktoken SOURCE's encoding", notEmpty(&s.tiktoken.Encoding))
	flags.Func("pattern", "instead of -encoding: the split `regex`, as tiktoken takes it", notEmpty(&s.tiktoken.Pattern))
	flags.Func("special", "a special token of a .tiktoken SOURCE, as `TEXT=ID`", s.addSpecial)
}

// notEmpty keeps an unset shell variable from passing for a flag that is left out.
func notEmpty(to *string) func(string) error {
	return func(value string) error {
		if value == "" {
			return errors.New("it is empty; give a value, or leave the flag out")
		}
		*to = value
		return nil
	}
}

func oneSource(args []string) error {
	switch {
	case len(args) > 1:
		return usagef("want one SOURCE, got %q", args)
	case len(args) == 0 || args[0] == "":
		return usagef("no SOURCE: give a tokenizer.json, its folder, hf://org/model or openai://MODEL")
	}
	return nil
}

// setSHA256 refuses an empty value too, which is an unset shell variable and pins nothing.
func (s *sourceFlags) setSHA256(value string) error {
	if !source.IsSHA256(value) {
		return errors.New("want 64 hex digits, as sha256sum prints them")
	}
	s.sha256 = value
	return nil
}

var specialToken = regexp.MustCompile(`(?s)^(.+?)=(\d+)(?:,|$)`)

func (s *sourceFlags) addSpecial(list string) error {
	if s.tiktoken.Special == nil {
		s.tiktoken.Special = map[string]uint32{}
	}
	for list != "" {
		m := specialToken.FindStringSubmatch(list)
		if m == nil {
			return errors.New("want TEXT=ID, such as '<|endoftext|>=50256'")
		}
		id, err := strconv.ParseUint(m[2], 10, 32)
		if err != nil {
			return fmt.Errorf("id %s is out of range", m[2])
		}
		if _, repeated := s.tiktoken.Special[m[1]]; repeated {
			return fmt.Errorf("%q is given twice", m[1])
		}
		s.tiktoken.Special[m[1]] = uint32(id)
		list = list[len(m[0]):]
	}
	return nil
}

func (s *sourceFlags) validate() error {
	for _, err := range []error{s.options.Validate(), s.tiktoken.Validate()} {
		if err != nil {
			return usagef("%v", err)
		}
	}
	return nil
}

func (s *sourceFlags) readTemplate() error {
	s.options.NoChat = s.template == "none"
	if s.template == "" || s.options.NoChat {
		return nil
	}
	data, err := source.ReadFile(s.template)
	if err == nil && len(data) == 0 {
		err = errors.New(s.template + " is empty")
	}
	if err != nil {
		return fmt.Errorf("-chat-template: %w", err)
	}
	s.options.ChatTemplate = string(data)
	return nil
}

// compile opens the source and passes it to a function of package gen.
func compile[T any](s *sourceFlags, location string, log io.Writer, with func(gen.Source, gen.Options) (T, error)) (result T, err error) {
	if err := s.readTemplate(); err != nil {
		return result, err
	}
	s.options.Log = log
	opened, err := gen.Open(context.Background(), location, gen.OpenOptions{SHA256: s.sha256, Log: log})
	if err == nil {
		if s.tiktoken.Encoding != "" || s.tiktoken.Pattern != "" {
			opened.Tiktoken = s.tiktoken
		}
		opened.Special = s.tiktoken.Special
		result, err = with(opened, s.options)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", location, err)
	}
	return result, err
}

// load is compile for the verbs that use the tokenizer themselves.
func (s *sourceFlags) load(location string, log io.Writer) (*load.Model, error) {
	if err := cmp.Or(s.validate(), s.readTemplate()); err != nil {
		return nil, err
	}
	t := s.tiktoken
	opts := []load.Option{load.WithLog(log), load.WithEncoding(t.Encoding), load.WithPattern(t.Pattern), load.WithSpecial(t.Special)}
	if s.sha256 != "" {
		opts = append(opts, load.WithSHA256(s.sha256))
	}
	if s.options.BOS != "" {
		opts = append(opts, load.WithBOS(s.options.BOS))
	}
	if s.options.EOS != "" {
		opts = append(opts, load.WithEOS(s.options.EOS))
	}
	if s.options.FileIDs {
		opts = append(opts, load.WithFileIDs())
	}
	if s.options.Profile == gen.Small {
		opts = append(opts, load.WithSmallProfile())
	}
	if s.options.NoChat {
		opts = append(opts, load.WithoutChat())
	} else if s.template != "" {
		opts = append(opts, load.WithChatTemplate(s.options.ChatTemplate))
	}
	return load.Open(context.Background(), location, opts...)
}

// directSource is the verbs.Source of the verbs that a standalone program has too.
type directSource struct {
	sourceFlags
	log io.Writer
}

func (d *directSource) Declare(flags *flag.FlagSet) { d.declare(flags) }

func (d *directSource) Open(location string) (*tok.Tokenizer, dataset.ChatTemplate, error) {
	m, err := d.load(location, d.log)
	if err != nil {
		return nil, nil, err
	}
	return m.Tokenizer, chats.Of(m.Chat), nil
}
