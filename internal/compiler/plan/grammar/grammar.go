// Package grammar learns how a model writes its replies.
package grammar

import "github.com/tokgen/tokgen/internal/compiler/plan/probe"

// Learn fills s.Ways.Replies.
func Learn(*probe.Subject) {}
