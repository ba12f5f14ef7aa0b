// Package withchat gives the program of package tokcmd, or of package full, the verb dataset -chat.
// It is apart so that a program for a model with no chat template links no chat code.
package withchat

import (
	"github.com/tokgen/tokgen/internal/cli/verbs"
	"github.com/tokgen/tokgen/internal/dataset/chats"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tokcmd"
)

// Template is the option of Main for a model whose package has a Chat.
func Template(c *chat.Template) tokcmd.Option {
	return func(p *verbs.Program) { p.Chat = chats.Of(c) }
}
