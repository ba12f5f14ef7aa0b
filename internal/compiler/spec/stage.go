package spec

import (
	"fmt"
	"slices"
	"strings"
)

// stage describes how one of the four lists of steps is written.
type stage[Step any] struct {
	noun   string   // for messages
	list   string   // the member that holds a Sequence's steps
	types  []string // that a step may declare
	shapes []shape  // of the steps that need not declare one, in the order tried
	step   func(o object, typ string) Step
}

// shape is a type and the members that identify it.
type shape struct {
	typ     string
	members []string
}

// read returns the steps at n with every Sequence flattened.
func (s stage[Step]) read(n node) []Step {
	if n.null() {
		return nil
	}
	if len(n.raw) > maxStageBytes {
		n.failf("larger than the limit of %d MiB", maxStageBytes>>20)
	}
	return s.appendSteps(nil, n)
}

func (s stage[Step]) appendSteps(steps []Step, n node) []Step {
	o := n.object()
	typ := s.typeOf(o)
	if typ != "Sequence" {
		if len(steps) == maxSteps {
			n.failf("more than the limit of %d steps", maxSteps)
		}
		return append(steps, s.step(o, typ))
	}
	for item := range o.get(s.list).items() {
		steps = s.appendSteps(steps, item)
	}
	return steps
}

func (s stage[Step]) typeOf(o object) string {
	declared, typ := o.get("type"), byShape(o, s.shapes)
	switch {
	case declared.null() && typ == "":
		declared.failf("missing, and the other members fit no %s that may leave it out", s.noun)
	case declared.null():
	case typ == "" || declared.raw.Kind() == '"' && slices.Contains(s.types, declared.text()):
		return knownType(o, s.noun, s.types)
	default:
		o.warnings = append(o.warnings, fmt.Sprintf("%s: unknown %s %.60s; it is read as %s by its members, as tokenizers 0.23.3 reads it",
			declared.path, s.noun, []byte(declared.raw), typ))
	}
	return typ
}

func byShape(o object, shapes []shape) string {
	for _, s := range shapes {
		if o.has(s.members...) {
			return s.typ
		}
	}
	return ""
}

func knownType(o object, noun string, types []string) string {
	n := o.get("type")
	typ := n.text()
	if !slices.Contains(types, typ) {
		n.failf("unknown %s %s; supported: %s", noun, quote(typ), strings.Join(types, ", "))
	}
	return typ
}
