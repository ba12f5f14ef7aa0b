// Package match finds literals and regular expressions, in linear time.
package match

import (
	"strings"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// A LiteralMatcher finds a string that is not empty.
type LiteralMatcher struct{ Text string }

// AppendMatches implements stage.Matcher.
func (m *LiteralMatcher) AppendMatches(dst []uint32, text string, _ *stage.Buffer) []uint32 {
	end := 0
	for {
		gap := strings.Index(text[end:], m.Text)
		if gap < 0 {
			return dst
		}
		end += gap + len(m.Text)
		dst = append(dst, uint32(end-len(m.Text)), uint32(end))
	}
}
