// Package clients tests tokgen with the Go clients of OpenAI's and Anthropic's APIs. It is a module
// of its own, so that tokgen does not depend on them.
package clients

import (
	// These keep the clients in go.mod.
	_ "github.com/anthropics/anthropic-sdk-go"
	_ "github.com/openai/openai-go"
	_ "github.com/sashabaranov/go-openai"
	_ "github.com/stretchr/testify/require"
)
