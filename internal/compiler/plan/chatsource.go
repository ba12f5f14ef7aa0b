package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// chatSource describes the templates that root has. Datasets' manifests store the hash, so it is of
// what the user gave, and never of anything that tokgen has made of that.
func chatSource(s *spec.Settings, root *jinja.Node) chatfmt.Source {
	reads := func(name string) bool {
		return slices.ContainsFunc(root.Kids[1:], func(template jinja.Node) bool {
			return slices.ContainsFunc(template.Kids[1:], func(v jinja.Node) bool { return v.Text == name })
		})
	}
	sum := sha256.New()
	add := func(text string) { fmt.Fprintf(sum, "%d:%s", len(text), text) }
	for _, template := range s.Templates {
		add(template.Text)
	}
	for _, token := range root.Kids[0].Kids {
		if reads(token.Text) {
			add(token.Text)
			add(token.Kids[0].Text)
		}
	}
	return chatfmt.Source{Hash: hex.EncodeToString(sum.Sum(nil)), ReadsClock: reads("strftime_now")}
}
