// Package turns learns where a chat template puts what the assistant wrote.
package turns

import "github.com/tokgen/tokgen/internal/compiler/plan/probe"

// Learn fills s.Ways.Turns.
func Learn(*probe.Subject) {}
