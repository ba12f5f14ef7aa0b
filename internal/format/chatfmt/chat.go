// Package chatfmt is the schema of a model's chat templates, and of what the plan has learnt about
// them. They are a blob within the model's, so a program that renders no chat reads none of it.
package chatfmt

import (
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/responsefmt"
)

// Chat is all that package chat reads.
type Chat struct {
	Trees  format.Table // for jinja.Decode: the configured tokens, the default template, and any for tools
	Ways   []Ways       // of each template
	Source Source
}

// Source is what a dataset must know to give the same ids when it is resumed.
type Source struct {
	Hash       string // a SHA-256, in hex, of the templates' texts and of the configured tokens that they read
	ReadsClock bool
}

// Ways is what rendering probes have shown of one template.
type Ways struct {
	Requests Habits
	Turns    Turns
	Replies  Grammar
	Response *responsefmt.Template // if not nil, it takes the place of the grammar's states
}

// Pack returns c as a table of a model.
func (c *Chat) Pack() format.Table {
	return format.NewTable(format.Write(c, func(any) int { return 0 }).Data)
}

// Unpack is the inverse of Pack. It reports whether the table is whole.
func Unpack(t format.Table) (*Chat, bool) {
	c := new(Chat)
	return c, format.Read(t.String(), c, nil, func(any, int) bool { return true })
}
