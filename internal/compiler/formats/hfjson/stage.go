package hfjson

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// stage describes how one of the four lists of steps is written.
type stage[Step any] struct {
	noun   string   // for messages
	list   string   // the member that holds a Sequence's steps
	types  []string // that a step may declare
	shapes []shape  // of the steps that need not declare one, in the order tried
	step   func(o jsondoc.Object, typ string) Step
}

// shape is a type and the members that identify it.
type shape struct {
	typ     string
	members []string
}

// read returns the steps at n with every Sequence flattened.
func (s stage[Step]) read(n jsondoc.Node) []Step {
	if n.Null() {
		return nil
	}
	if len(n.Raw) > spec.MaxStageBytes {
		n.Failf("larger than the limit of %d MiB", spec.MaxStageBytes>>20)
	}
	return s.appendSteps(nil, n)
}

func (s stage[Step]) appendSteps(steps []Step, n jsondoc.Node) []Step {
	o := n.Object()
	typ := s.typeOf(o)
	if typ != "Sequence" {
		if len(steps) == spec.MaxSteps {
			n.Failf("more than the limit of %d steps", spec.MaxSteps)
		}
		return append(steps, s.step(o, typ))
	}
	for item := range o.Get(s.list).Items() {
		steps = s.appendSteps(steps, item)
	}
	return steps
}

func (s stage[Step]) typeOf(o jsondoc.Object) string {
	declared := o.Get("type")
	typ := byShape(o, s.shapes)
	switch {
	case declared.Null() && typ == "":
		declared.Failf("missing, and the other members fit no %s that may leave it out", s.noun)
	case declared.Null():
	case typ == "" || declared.Raw.Kind() == '"' && slices.Contains(s.types, declared.Text()):
		return knownType(o, s.noun, s.types)
	default:
		o.Warnings = append(o.Warnings, fmt.Sprintf("%s: unknown %s %.60s; it is read as %s by its members, as tokenizers 0.23.3 reads it",
			declared.Path, s.noun, []byte(declared.Raw), typ))
	}
	return typ
}

func byShape(o jsondoc.Object, shapes []shape) string {
	for _, s := range shapes {
		if o.Has(s.members...) {
			return s.typ
		}
	}
	return ""
}

func knownType(o jsondoc.Object, noun string, types []string) string {
	n := o.Get("type")
	typ := n.Text()
	if !slices.Contains(types, typ) {
		n.Failf("unknown %s %s; supported: %s", noun, spec.Quote(typ), strings.Join(types, ", "))
	}
	return typ
}
