package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/host/terminal"
	"github.com/tokgen/tokgen/runtime/chat"
)

// A promptPrinter prints the result of the verb chat.
type promptPrinter struct {
	streams
	mark func(reply string) string // makes the assistant's part stand out; nil for a program to read
}

func bracketReply(text string) string { return "⟦" + text + "⟧" }

// paintReply sets black text on a pale background. No line feed is painted, as its colour would
// fill the line.
func paintReply(text string) string {
	const on, off = "\x1b[38;5;16;48;5;157m", "\x1b[0m"
	return on + strings.ReplaceAll(text, "\n", "↵"+off+"\n"+on) + off
}

func (p promptPrinter) printText(c *chat.Template, r *chat.Request) error {
	text, err := c.Render(r)
	if err != nil {
		return err
	}
	if p.mark != nil {
		text = strings.TrimSuffix(p.marked(c, r, text), "\n") + "\n"
	}
	_, err = io.WriteString(p.stdout, text)
	return err
}

// marked returns the prompt for a person, with its mask if it has one.
func (p promptPrinter) marked(c *chat.Template, r *chat.Request, plain string) string {
	const kept = "\n\t"
	text, spans, err := c.RenderMasked(r)
	if err != nil {
		p.warn(r, err)
		return terminal.Printable(plain, kept)
	}
	var b strings.Builder
	done := 0
	for _, span := range spans {
		b.WriteString(terminal.Printable(text[done:span.Start], kept))
		b.WriteString(p.mark(terminal.Printable(text[span.Start:span.End], kept)))
		done = span.End
	}
	return b.String() + terminal.Printable(text[done:], kept)
}

// warn says why no reply stands out, unless there is none.
func (p promptPrinter) warn(r *chat.Request, err error) {
	if slices.ContainsFunc(r.Messages, func(m chat.Message) bool { return m.Role == "assistant" }) {
		terminal.Warn(p.stderr, []string{err.Error()})
	}
}

// printIDs prints a line of ids, a line of their mask, or both.
func (p promptPrinter) printIDs(c *chat.Template, r *chat.Request, withIDs, withMask bool) error {
	ids, err := c.AppendEncode(nil, r)
	if err != nil {
		return err
	}
	mask := make([]bool, len(ids))
	if withMask || p.mark != nil {
		switch maskedIDs, found, err := c.AppendEncodeMasked(nil, nil, r); {
		case err == nil:
			ids, mask = maskedIDs, found
		case withMask || !errors.Is(err, chat.ErrUnsupported):
			return err
		default:
			p.warn(r, err)
		}
	}
	var lines string
	if withIDs {
		lines += p.line(mask, func(i int) string { return fmt.Sprint(ids[i]) })
	}
	if withMask {
		lines += p.line(mask, func(i int) string { return digit(mask[i]) })
	}
	_, err = io.WriteString(p.stdout, lines)
	return err
}

func digit(set bool) string {
	if set {
		return "1"
	}
	return "0"
}

// line has a word for each id.
func (p promptPrinter) line(mask []bool, word func(i int) string) string {
	var runs, words []string
	for i, masked := range mask {
		words = append(words, word(i))
		if i+1 < len(mask) && mask[i+1] == masked {
			continue
		}
		run := strings.Join(words, " ")
		if masked && p.mark != nil {
			run = p.mark(run)
		}
		runs = append(runs, run)
		words = words[:0]
	}
	return strings.Join(runs, " ") + "\n"
}
