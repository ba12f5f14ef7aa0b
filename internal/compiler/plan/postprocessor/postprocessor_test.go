package postprocessor

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Templates are compared with the reference through EncodeTensors, in runtime/tok.

var text = spec.TemplateItem{Sequence: 'A'}

func template(items ...spec.TemplateItem) spec.PostProcessor {
	return spec.PostProcessor{Path: "post_processor", Type: "TemplateProcessing", Single: items}
}

func TestBeforeAndAfter(t *testing.T) {
	single := template(spec.TemplateItem{IDs: []uint32{1, 2}}, text, spec.TemplateItem{IDs: []uint32{3}})
	p, err := Build(new(unit.Unit), &spec.Tokenizer{PostProcessors: []spec.PostProcessor{single}})
	require.NoError(t, err)
	assert.Equal(t, []uint32{1, 2}, p.Before)
	assert.Equal(t, []uint32{3}, p.After)
}

func TestRefusedTemplates(t *testing.T) {
	mark := spec.TemplateItem{IDs: []uint32{1}}
	for want, processors := range map[string][]spec.PostProcessor{
		"post_processor.single: the template uses $A more than the limit of 16": {template(slices.Repeat([]spec.TemplateItem{text}, 17)...)},
		"post_processor: a template cannot follow one with 3 items":             {template(mark, text, mark), template(text)},
	} {
		_, err := Build(new(unit.Unit), &spec.Tokenizer{PostProcessors: processors})
		assert.ErrorContains(t, err, want)
	}
}
