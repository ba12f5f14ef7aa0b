package gen

import (
	"github.com/tokgen/tokgen/internal/compiler/formats/hfjson"
	"github.com/tokgen/tokgen/internal/host/terminal"
)

// Convert returns a source as a tokenizer.json. It refuses what [Generate] refuses, and warns
// through o.Log where that format cannot give the source's ids.
func Convert(source Source, o Options) ([]byte, error) {
	p, err := compile(source, o)
	if err != nil {
		return nil, err
	}
	data, warnings, err := hfjson.Write(p.Spec)
	terminal.Warn(o.Log, warnings)
	return data, err
}
