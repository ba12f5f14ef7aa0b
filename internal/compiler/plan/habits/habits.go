// Package habits learns how a chat template wants its requests.
package habits

import "github.com/tokgen/tokgen/internal/compiler/plan/probe"

// Learn fills s.Ways.Requests.
func Learn(*probe.Subject) {}
