// Package clients tests tokgen with the Go clients of OpenAI's and Anthropic's APIs. It is a module
// of its own, so that tokgen does not depend on them.
package clients
