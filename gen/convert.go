package gen

import (
	"fmt"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/hfjson"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/host/terminal"
)

// Convert returns a source as a tokenizer.json. It refuses the tokenizers that [Generate] refuses
// and, unless o.Inexact is set, one whose ids that format cannot give.
func Convert(source Source, o Options) ([]byte, error) {
	o.NoChat = true // the file has no place for it
	p, err := compile(source, o)
	if err != nil {
		return nil, err
	}
	// Without its template, the file itself must say which tokens are control tokens.
	if p.Spec.Controls, err = plan.OrdinaryControls(p.Spec); err != nil {
		return nil, err
	}
	data, differences, err := hfjson.Write(p.Spec)
	if err != nil {
		return nil, err
	}
	if len(differences) > 0 && !o.Inexact {
		return nil, fmt.Errorf("%s; use the source as it is, or add -inexact to accept that", strings.Join(differences, "; "))
	}
	terminal.Warn(o.Log, differences)
	return data, nil
}
