package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/tokgen/tokgen/gen"
	"github.com/tokgen/tokgen/internal/source"
)

const sourceHelp = `SOURCE is a tokenizer.json, a folder that holds one, hf://org/model[@revision],
or a .tiktoken file with -encoding (or -pattern and -special).
`

const sourceFlagsHelp = `  -profile NAME     fast (the default) for most speed, small for least bytes
  -sha256 HEX       fail unless the source has this hash
  -chat-template F  a file that supplies or replaces the chat template, or none

Flags for a .tiktoken file:
  -encoding NAME    r50k_base, p50k_base, cl100k_base, o200k_base or o200k_harmony
  -pattern REGEX    instead of -encoding: the split pattern, as tiktoken takes it
  -special TEXT=ID  a special token; repeat the flag, or join several with commas
`

// sourceFlags are the flags that both verbs take.
type sourceFlags struct {
	sha256, template string
	tiktoken         gen.Tiktoken
	options          gen.Options
}

func (s *sourceFlags) declare(flags *flag.FlagSet) {
	flags.StringVar((*string)(&s.options.Profile), "profile", string(gen.Fast), "")
	flags.Func("sha256", "", s.setSHA256)
	flags.StringVar(&s.template, "chat-template", "", "")
	flags.StringVar(&s.tiktoken.Encoding, "encoding", "", "")
	flags.StringVar(&s.tiktoken.Pattern, "pattern", "", "")
	flags.Func("special", "", s.addSpecial)
}

// setSHA256 refuses an empty value too, which is an unset shell variable and pins nothing.
func (s *sourceFlags) setSHA256(value string) error {
	if sum, err := hex.DecodeString(value); err != nil || len(sum) != sha256.Size {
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
		s.tiktoken.Special[m[1]], list = uint32(id), list[len(m[0]):]
	}
	return nil
}

func (s *sourceFlags) validate() error {
	for _, err := range []error{s.options.Validate(), s.tiktoken.Validate()} {
		if err != nil {
			return usageError{err}
		}
	}
	return nil
}

func (s *sourceFlags) readTemplate() error {
	if s.options.NoChat = s.template == "none"; s.template == "" || s.options.NoChat {
		return nil
	}
	data, err := source.ReadFile(s.template)
	if err == nil && len(data) == 0 {
		err = errors.New(s.template + " is empty")
	}
	if s.options.ChatTemplate = string(data); err != nil {
		return fmt.Errorf("-chat-template: %w", err)
	}
	return nil
}

// compile opens the source and passes it to gen.Generate or gen.Inspect.
func compile[T any](s *sourceFlags, location string, log io.Writer, with func(gen.Source, gen.Options) (T, error)) (result T, err error) {
	if err := s.readTemplate(); err != nil {
		return result, err
	}
	s.options.Log = log
	opened, err := gen.Open(context.Background(), location, gen.OpenOptions{SHA256: s.sha256, Log: log})
	if err == nil {
		opened.Tiktoken = s.tiktoken
		result, err = with(opened, s.options)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", location, err)
	}
	return result, err
}
