package verbs

import (
	"errors"
	"flag"
	"time"

	"github.com/tokgen/tokgen/internal/cli/console"
	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/host/corpus"
)

// declareChat adds the flags of dataset -chat. It returns what gives them to the job, once they are parsed.
func (p *Program) declareChat(flags *flag.FlagSet, job *dataset.Job) func() error {
	o := &job.ChatOptions
	isChat := flags.Bool("chat", false, "take each document for a chat request, with its messages under -field (default messages), and store which ids the assistant wrote")
	flags.BoolVar(&o.Trusted, "trusted", false, "with -chat, let control spellings in a request become ids")
	flags.BoolVar(&o.Verbatim, "verbatim", false, "with -chat, give the template each request as it is, as transformers does")
	flags.Func("date", "with -chat, the `YYYY-MM-DD` that a template prints for today", func(value string) (err error) {
		if o.Date, err = time.Parse(time.DateOnly, value); err != nil {
			return errors.New("it must be a day such as 2026-03-05")
		}
		return nil
	})
	return func() error {
		if !*isChat {
			return refuseChatOptions(o)
		}
		if err := p.checkChatFlags(job); err != nil {
			return console.UsageError("-chat: " + err.Error())
		}
		if p.Chat == nil && p.Source == nil {
			return errors.New("-chat: this program has no chat template; generate it again from the model's folder or repository, or with -chat-template FILE")
		}
		if p.Chat == nil {
			return errors.New("-chat: SOURCE has no chat template; give the model's folder or repository, or add -chat-template FILE")
		}
		if !isSet(flags, "field") {
			job.Layout.Field = "messages"
		}
		o.Trusted = o.Trusted && !p.options.Untrusted
		job.Chat = p.Chat
		return nil
	}
}

func refuseChatOptions(o *dataset.ChatOptions) error {
	switch {
	case o.Trusted:
		return console.UsageError("-trusted needs -chat; for texts it is -parse-special")
	case o.Verbatim:
		return console.UsageError("-verbatim needs -chat")
	case !o.Date.IsZero():
		return console.UsageError("-date needs -chat")
	}
	return nil
}

func (p *Program) checkChatFlags(job *dataset.Job) error {
	switch format := job.Layout.Format; {
	case p.options.AddSpecial:
		return errors.New("the chat template adds the model's tokens itself, so leave out -add-special")
	case p.options.ParseSpecial:
		return errors.New("-parse-special is for texts; for requests it is -trusted")
	case format == corpus.Text || format == corpus.Lines:
		return errors.New("-format " + string(format) + " holds no requests; use jsonl, parquet, csv, tsv or auto")
	}
	return job.Kind.CheckMask()
}

func isSet(flags *flag.FlagSet, name string) (found bool) {
	flags.Visit(func(f *flag.Flag) { found = found || f.Name == name })
	return found
}
