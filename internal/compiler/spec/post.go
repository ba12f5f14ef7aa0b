package spec

import (
	"cmp"
	"math"
)

// maxTemplateIDs bounds a template, in which each piece can repeat a long list of ids.
const maxTemplateIDs = 1 << 16

var postShapes = []shape{
	{"RobertaProcessing", []string{"sep", "cls", "trim_offsets", "add_prefix_space"}},
	{"BertProcessing", []string{"sep", "cls"}},
	{"TemplateProcessing", []string{"single", "pair", "special_tokens"}},
}

var postProcessors = stage[PostProcessor]{
	noun:   "post-processor",
	list:   "processors",
	types:  []string{"BertProcessing", "ByteLevel", "RobertaProcessing", "Sequence", "TemplateProcessing"},
	shapes: postShapes,
	step:   readPostProcessor,
}

// readPostProcessor lets the shape overrule the declared type, as the reference does.
func readPostProcessor(o object, declared string) PostProcessor {
	p := PostProcessor{Path: o.path, Type: cmp.Or(byShape(o, postShapes), declared)}
	if p.Type == "BertProcessing" || p.Type == "RobertaProcessing" {
		p.Single, p.Pair = markerTemplates(p.Type, readMarker(o.get("cls")), readMarker(o.get("sep")))
	}
	switch p.Type {
	case "ByteLevel", "RobertaProcessing":
		p.TrimOffsets = o.get("trim_offsets").flag()
		p.AddPrefixSpace = o.get("add_prefix_space").flag()
	case "TemplateProcessing":
		specials := readSpecials(o.get("special_tokens"))
		p.Single = readTemplate(o.get("single"), specials, "A")
		p.Pair = readTemplate(o.get("pair"), specials, "A", "B")
	}
	return p
}

func readMarker(n node) uint32 {
	parts, ok := pair(n.raw)
	if !ok || parts[0].Kind() != '"' {
		n.want(`a token and its id, as ["[SEP]", 102]`)
	}
	return n.item(1, parts[1]).id()
}

func readSpecials(n node) map[string][]uint32 {
	specials := map[string][]uint32{}
	for name, raw := range n.rawMembers(maxMembers) {
		ids := []uint32{}
		for id := range n.entry(name, raw).object().get("ids").items() {
			ids = append(ids, id.id())
		}
		specials[name] = ids
	}
	return specials
}

func readTemplate(list node, specials map[string][]uint32, sequences ...string) []TemplateItem {
	var items []TemplateItem
	total := 0
	for n := range list.items() {
		kind, value := n.variant("Sequence", "SpecialToken")
		o := value.object()
		item := TemplateItem{TypeID: o.get("type_id").upTo(math.MaxUint32)}
		if id := o.get("id"); kind == "Sequence" {
			item.Sequence = 'A'
			if id.oneOf(sequences...) == "B" {
				item.Sequence = 'B'
			}
		} else if item.IDs = specials[id.text()]; item.IDs == nil {
			id.failf("%s is not in special_tokens", quote(id.text()))
		}
		if total += max(1, len(item.IDs)); total > maxTemplateIDs {
			list.failf("more than the limit of %d ids", maxTemplateIDs)
		}
		items = append(items, item)
	}
	return items
}
