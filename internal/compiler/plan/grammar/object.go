package grammar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// An objectForm is a call as one JSON object, whose members a model may write in any order.
type objectForm struct {
	from, to int // in the sample

	name, id, arguments string      // the keys
	constants           [][2]string // other members, as keys and values
	lateID              bool
}

// findObject returns the object that has all of a sample call's fields as members, or nil.
func findObject(text string, fields []field) *objectForm {
	from := strings.LastIndexByte(text[:fields[0].from], '{')
	if from < 0 {
		return nil
	}
	v, size := readLiteral(text[from:])
	o := &objectForm{from: from, to: from + size}
	if o.to < fields[len(fields)-1].to {
		return nil
	}
	for pair := range slices.Chunk(v.Items(), 2) {
		key, value := pair[0].Text(), pair[1]
		switch text := value.Text(); {
		case text == firstName || text == secondName:
			o.name = key
		case value.Kind() == jinja.Dict || strings.Contains(text, valueWord):
			o.arguments = key
		case value.Kind() != jinja.String:
			return nil
		case text == plainID(0) || text == plainID(1) || strings.HasSuffix(key, "id"):
			o.id = key
			o.lateID = o.arguments != ""
		default:
			o.constants = append(o.constants, [2]string{key, text})
		}
	}
	if o.name == "" || o.arguments == "" {
		return nil
	}
	return o
}

func (o *objectForm) build(m *machine, after *state) entrance {
	members := m.add(chatfmt.Gap)
	arguments := m.add(chatfmt.Arguments)
	arguments.Next = members.number
	m.grammar.LateID = o.lateID
	members.on(m.phrase(","), members, passes)
	members.on(m.phrase("}"), after, commits)
	after.on(m.phrase("}"), after, settles) // one too many
	for _, quote := range []string{`"`, `'`} {
		key := func(name string) phrase { return m.phrase(quote + name + quote + ":") }
		addField := func(reads chatfmt.Reads, names ...string) {
			field := m.add(reads)
			field.on(m.phrase(quote), members, passes)
			for _, name := range names {
				members.on(key(name).plus(m.phrase(quote)), field, passes)
			}
		}
		// Models mix the keys of their own template with OpenAI's.
		addField(chatfmt.Name, o.name, "name")
		addField(chatfmt.ID, cmp.Or(o.id, "id"), "id")
		for _, name := range []string{o.arguments, "arguments", "parameters"} {
			members.on(key(name), arguments, passes)
		}
		for _, constant := range slices.Concat(o.constants, [][2]string{{"type", "function"}}) {
			members.on(key(constant[0]).plus(m.phrase(quote+constant[1]+quote)), members, passes)
		}
	}
	return entrance{marker: m.phrase("{"), to: members}
}
