package postprocessor

import (
	"fmt"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/post"
)

// A part stands for one of the encodings that the reference passes from one processor to
// the next. A later processor sees each item of a template as a text of its own.
type part []post.Slot

// tracer runs post-processors on placeholders for the texts.
type tracer struct {
	parts    []part
	trimmers []post.Trimmer
}

func (t *tracer) slots() []post.Slot { return slices.Concat(t.parts...) }

func trace(processors []spec.PostProcessor, texts uint8) (*tracer, error) {
	t := &tracer{}
	for i := range texts {
		t.parts = append(t.parts, part{{Sequence: i + 1, TypeID: uint32(i), OverflowTypeID: uint32(i)}})
	}
	for _, p := range processors {
		if p.TrimOffsets {
			t.trim(p)
		}
		switch p.Type {
		case "BertProcessing":
			t.bert(p)
		case "RobertaProcessing":
			t.roberta(p)
		case "TemplateProcessing":
			if err := t.template(p, texts); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

func (t *tracer) trim(p spec.PostProcessor) {
	t.trimmers = append(t.trimmers, post.Trimmer{PrefixSpace: p.AddPrefixSpace})
	for _, part := range t.parts {
		if i := slices.IndexFunc(part, isText); i > 0 {
			part[i].LateTrimmers++
		}
	}
}

// marks returns the opening and closing token of BertProcessing or RobertaProcessing.
func marks(p spec.PostProcessor) (cls, sep part) {
	return fixed(p.Single[0]), fixed(p.Single[len(p.Single)-1])
}

func fixed(item spec.TemplateItem) part {
	var out part
	for _, id := range item.IDs {
		out = append(out, post.Slot{ID: id, TypeID: item.TypeID})
	}
	return out
}

// wrap puts a token on either side of inner, in all of its windows.
func wrap(cls, inner, sep part) part {
	var text uint8
	for i, s := range inner {
		inner[i].Unmasked = !isText(s)
		text = max(text, s.Sequence)
	}
	around := func(marks part) part {
		marks = slices.Clone(marks)
		for i := range marks {
			marks[i].Around = text
			marks[i].OverflowTypeID = marks[i].TypeID
		}
		return marks
	}
	return slices.Concat(around(cls), inner, around(sep))
}

func (t *tracer) bert(p spec.PostProcessor) {
	cls, sep := marks(p)
	for i, inner := range t.parts {
		t.parts[i] = wrap(cls, inner, sep)
		cls = nil
		sep = sep.typed(1)
	}
}

func (t *tracer) roberta(p spec.PostProcessor) {
	cls, sep := marks(p)
	for i, inner := range t.parts {
		t.parts[i] = wrap(cls, inner, sep)
		for j := range t.parts[i] {
			t.parts[i][j].TypeID, t.parts[i][j].OverflowTypeID = 0, 0
		}
		cls = sep
	}
}

func (t *tracer) template(p spec.PostProcessor, texts uint8) error {
	items, path := p.Single, p.Path+".single"
	if len(t.parts) == 2 {
		items, path = p.Pair, p.Path+".pair"
	} else if len(t.parts) != 1 {
		return fmt.Errorf("%s: a template cannot follow one with %d items; the reference fails on it", p.Path, len(t.parts))
	}
	var out []part
	for _, item := range items {
		if item.Sequence == 0 {
			out = append(out, fixed(item))
			continue
		}
		i := int(item.Sequence - 'A')
		if i >= len(t.parts) {
			return fmt.Errorf("%s: the template for one text names $B", path)
		}
		out = append(out, t.parts[i].typed(item.TypeID))
	}
	t.parts = out
	return t.checkOnce(path, texts)
}

// maxCopies bounds how often the template for one text may repeat it.
const maxCopies = 16

// checkOnce fails unless each text of a pair has exactly one slot.
func (t *tracer) checkOnce(path string, texts uint8) error {
	var uses [3]int
	for _, s := range t.slots() {
		uses[s.Sequence]++
	}
	if uses[1] > maxCopies {
		return fmt.Errorf("%s: the template uses $A more than the limit of %d times", path, maxCopies)
	}
	for i := range texts {
		if n := uses[i+1]; n != 1 && texts > 1 {
			return fmt.Errorf("%s: a template must use $%c once, and this one uses it %d times", path, 'A'+i, n)
		}
	}
	return nil
}

// typed returns p with another type id. As in the reference, overflow windows keep theirs.
func (p part) typed(id uint32) part {
	p = slices.Clone(p)
	for i := range p {
		p[i].TypeID = id
	}
	return p
}
