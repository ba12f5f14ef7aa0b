package regions

import (
	"iter"
	"maps"
	"strings"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/reply"
)

// Values are kept as JSON text, so that their digits and their order stay as the model wrote them.
// It is valid, has no space around it, and grows by whole numbers and constants.

// A cursor goes through the children of a list or an object whose text is still growing.
type cursor struct {
	key   string // of the child that is open or was last whole
	start int    // of that child; zero before the first
	open  bool

	at      int
	depth   int
	quoted  bool
	keyFrom int  // the start of a key that is being read
	valued  bool // a colon has come, so a string is no key
}

// next returns the next child that is whole. text starts with the container.
func (c *cursor) next(text string) (child string, ok bool) {
	for c.at < len(text) && (c.at == 0 || c.depth > 0) {
		if c.quoted {
			c.at = pastPlain(text, c.at)
		}
		b := text[c.at]
		c.at++
		if !c.read(text, b) || c.depth != 1 {
			continue
		}
		if c.open {
			c.open = false
			c.valued = false
			return text[c.start:c.at], true
		}
		c.key = unquoted(text[c.keyFrom:c.at])
	}
	return "", false
}

// pastPlain returns the place of the next quote or backslash, or else of the last byte.
func pastPlain(text string, at int) int {
	for at < len(text)-1 && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}

// read reports whether a byte ends a value or a key.
func (c *cursor) read(text string, b byte) bool {
	switch {
	case c.quoted && b == '\\':
		c.at++ // which may lie past the text until that grows
		return false
	case c.quoted:
		c.quoted = b != '"'
		return b == '"'
	case b == ']' || b == '}':
		c.depth--
		return true
	case b == ':':
		c.valued = true
		return false
	case b == ',' || reply.IsSpace(b):
		return false
	}
	if c.depth == 1 {
		c.open = c.valued || text[0] == '['
		c.keyFrom = c.at - 1
		if c.open {
			c.start = c.at - 1
		}
	}
	switch b {
	case '"':
		c.quoted = true
	case '[', '{':
		c.depth++
	default:
		for c.at < len(text) && strings.IndexByte(",]} \n\t\r", text[c.at]) < 0 {
			c.at++
		}
		return true
	}
	return false
}

// children yields the items of a list, or the members of an object.
func children(container string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		var c cursor
		for {
			child, ok := c.next(container)
			if !ok || !yield(c.key, child) {
				return
			}
		}
	}
}

// membersOf returns nil if the value is no object.
func membersOf(value string) map[string]string {
	if !strings.HasPrefix(value, "{") {
		return nil
	}
	return maps.Collect(children(value))
}

// member returns "" if the value is no object, or lacks the member.
func member(value, name string) string { return membersOf(value)[name] }

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func quoted(text []byte) string {
	var out reply.Text
	out.AddQuoted(string(plain(text)))
	return out.String()
}

// unquoted returns "" for anything but a string.
func unquoted(value string) string {
	if !strings.HasPrefix(value, `"`) {
		return ""
	}
	v, _ := jinja.ParseJSON(value) // it is valid
	return v.Text()
}

// transform makes a field's value of its content, or of an item of that.
func (g *region) transform(content string) (string, bool) {
	if g.field.Transform == nil {
		return content, true
	}
	if g.field.Each && content[0] != '{' {
		return "", false
	}
	var out strings.Builder
	ok := g.build(&out, g.field.Transform, content)
	return out.String(), ok
}

func (g *region) build(out *strings.Builder, s *responsefmt.Shape, content string) bool {
	switch s.Kind {
	case responsefmt.ShapeConstant:
		out.WriteString(s.JSON)
		return true
	case responsefmt.ShapeLookup:
		value := g.lookUp(s.Names, content)
		out.WriteString(value)
		return value != ""
	}
	brackets := "[]"
	if s.Kind == responsefmt.ShapeObject {
		brackets = "{}"
	}
	out.WriteByte(brackets[0])
	for i := range s.Items {
		if i > 0 {
			out.WriteByte(',')
		}
		if s.Kind == responsefmt.ShapeObject {
			out.WriteString(quoted([]byte(s.Names[i])) + ":")
		}
		if !g.build(out, &s.Items[i], content) {
			return false
		}
	}
	out.WriteByte(brackets[1])
	return true
}

func (g *region) lookUp(path []string, content string) (value string) {
	switch {
	case g.field.Each:
		value = member(content, path[0])
	case path[0] == "content":
		value = content
	}
	if value == "" {
		value = g.group(path[0])
	}
	for _, name := range path[1:] {
		value = member(value, name)
	}
	return value
}

func (g *region) group(name string) string {
	for _, group := range g.groups {
		if group.Name == name {
			return group.JSON
		}
	}
	return ""
}
