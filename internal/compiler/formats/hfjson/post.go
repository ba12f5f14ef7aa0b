package hfjson

import (
	"cmp"
	"math"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/step"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// maxTemplateIDs bounds a template, in which each piece can repeat a long list of ids.
const maxTemplateIDs = 1 << 16

var postShapes = []shape{
	{"RobertaProcessing", []string{"sep", "cls", "trim_offsets", "add_prefix_space"}},
	{"BertProcessing", []string{"sep", "cls"}},
	{"TemplateProcessing", []string{"single", "pair", "special_tokens"}},
}

var postProcessors = stage[spec.PostProcessor]{
	noun:   "post-processor",
	list:   "processors",
	types:  []string{"BertProcessing", "ByteLevel", "RobertaProcessing", "Sequence", "TemplateProcessing"},
	shapes: postShapes,
	step:   readPostProcessor,
}

// readPostProcessor lets the shape overrule the declared type, as the reference does.
func readPostProcessor(o jsondoc.Object, declared string) spec.PostProcessor {
	p := spec.PostProcessor{Path: o.Path, Type: cmp.Or(byShape(o, postShapes), declared)}
	if p.Type == "BertProcessing" || p.Type == "RobertaProcessing" {
		p.Single, p.Pair = step.MarkerTemplates(p.Type, readMarker(o.Get("cls")), readMarker(o.Get("sep")))
	}
	switch p.Type {
	case "ByteLevel", "RobertaProcessing":
		p.TrimOffsets = o.Get("trim_offsets").Flag()
		p.AddPrefixSpace = o.Get("add_prefix_space").Flag()
	case "TemplateProcessing":
		specials := readSpecials(o.Get("special_tokens"))
		p.Single = readTemplate(o.Get("single"), specials, "A")
		p.Pair = readTemplate(o.Get("pair"), specials, "A", "B")
	}
	return p
}

func readMarker(n jsondoc.Node) uint32 {
	parts, ok := jsondoc.Pair(n.Raw)
	if !ok || parts[0].Kind() != '"' {
		n.Want(`a token and its id, as ["[SEP]", 102]`)
	}
	return n.Item(1, parts[1]).ID()
}

func readSpecials(n jsondoc.Node) map[string][]uint32 {
	specials := map[string][]uint32{}
	for name, raw := range n.RawMembers(spec.MaxMembers) {
		ids := []uint32{}
		for id := range n.Entry(name, raw).Object().Get("ids").Items() {
			ids = append(ids, id.ID())
		}
		specials[name] = ids
	}
	return specials
}

func readTemplate(list jsondoc.Node, specials map[string][]uint32, sequences ...string) []spec.TemplateItem {
	var items []spec.TemplateItem
	total := 0
	for n := range list.Items() {
		kind, value := n.Variant("Sequence", "SpecialToken")
		o := value.Object()
		item := spec.TemplateItem{TypeID: o.Get("type_id").UpTo(math.MaxUint32)}
		id := o.Get("id")
		if kind == "Sequence" {
			item.Sequence = 'A'
			if id.OneOf(sequences...) == "B" {
				item.Sequence = 'B'
			}
		} else {
			item.IDs = specials[id.Text()]
			if item.IDs == nil {
				id.Failf("%s is not in special_tokens", spec.Quote(id.Text()))
			}
		}
		total += max(1, len(item.IDs))
		if total > maxTemplateIDs {
			list.Failf("more than the limit of %d ids", maxTemplateIDs)
		}
		items = append(items, item)
	}
	return items
}
