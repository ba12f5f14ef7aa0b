// Package postprocessor reduces a file's post-processors to one template for a single
// text, one for a pair, and a list of trimmers.
package postprocessor

import (
	"fmt"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/post"
)

// Build plans t's post-processors, truncation and padding. A fault that only pairs of
// texts would meet is no error here: EncodeTensors reports it when it is given a pair.
func Build(u *unit.Unit, t *spec.Tokenizer) (post.Processor, error) {
	single, err := trace(t.PostProcessors, 1)
	if err != nil {
		return post.Processor{}, err
	}
	p := post.Processor{Single: single.slots(), Trimmers: single.trimmers, Stored: stored(t)}
	start, end := len(p.Single), len(p.Single)
	for i, s := range p.Single {
		if isText(s) {
			start, end = min(start, i), i+1
		}
	}
	p.Before = ids(p.Single[:start])
	p.After = ids(p.Single[end:])
	p.Irregular = end != start+1
	if p.Irregular {
		u.Warnings = append(u.Warnings, fmt.Sprintf("post_processor: the template has the text %d times, and so has every encoding", p.Copies()))
	}
	if len(p.Single) > 1 {
		u.Note("template", fmt.Sprintf("ids %v before the text and %v after it", p.Before, p.After))
	}

	if pair, err := trace(t.PostProcessors, 2); err != nil {
		p.NoPair = err.Error()
		u.Note("template", "pairs of texts are refused: "+p.NoPair)
	} else {
		p.Pair = pair.slots()
		p.Unreserved[1] = len(p.Pair) - 2
	}
	p.Unreserved[0] = p.Added()
	for _, step := range t.PostProcessors {
		for i, items := range [][]spec.TemplateItem{step.Single, step.Pair} {
			for _, item := range items {
				p.Unreserved[i] -= len(item.IDs)
			}
		}
	}
	return p, nil
}

func isText(s post.Slot) bool { return s.Sequence != 0 }

func ids(slots []post.Slot) []uint32 {
	var out []uint32
	for _, s := range slots {
		out = append(out, s.ID)
	}
	return out
}

func stored(t *spec.Tokenizer) post.StoredLayout {
	l := post.StoredLayout{PadID: padID(t.Added)}
	if c := t.Truncation; c != nil {
		l.MaxLength = c.MaxLength
		l.Stride = c.Stride
		l.TruncateLeft = c.Left
		l.OnlyFirst = c.Strategy == "OnlyFirst"
		l.OnlySecond = c.Strategy == "OnlySecond"
	}
	if p := t.Padding; p != nil {
		l.PadMultiple = p.MultipleOf
		l.PadLeft = p.Left
		l.PadID = p.ID
		l.PadTypeID = p.TypeID
		if p.Fixed {
			l.PadTo = p.Length
		}
	}
	return l
}

// padID returns the id to pad with when the file stores no padding.
func padID(added []spec.AddedToken) uint32 {
	for _, a := range added {
		if a.Special && slices.Contains([]string{"[PAD]", "<pad>", "<|pad|>"}, a.Content) {
			return a.ID
		}
	}
	return 0
}
