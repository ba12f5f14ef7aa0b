package regions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/internal/reply"
)

// maxName bounds the bytes of a call's name and of its id.
const maxName = 1024

// calls reads a region of the field tool_calls.
//
// What counts is the transform of the content, or of each item, once that is whole. But where the
// transform only picks a name and arguments from it, those are sent as they come.
type calls struct {
	*Reader
	field  *field
	unread int // the text from here on has given no call
	failed bool

	translator translator
	strings    stringTranslator // the same, or nil
	content    reply.Text
	listed     bool // a content that is a list has a call for each item
	items      cursor

	early          bool // calls are made before the closer, which then has no group
	name, args, id source
	draft          draft
}

// A source is where a part of a call comes from.
type source struct {
	json    string // if the template or the opener gives it
	member  string // of the content or the item
	content bool   // it is all of that
	certain bool   // the transform names it, so that a call cannot be without it
}

// A draft is the call that is being read.
type draft struct {
	members   cursor
	name, id  string
	argsStart int // in the item, plus one
	arguments *arguments
}

func newCalls(r *Reader) *calls {
	f := r.region.field
	c := &calls{Reader: r, field: f, unread: r.region.start}
	c.translator = newTranslator(&f.Content, &c.content)
	c.strings, _ = c.translator.(stringTranslator)
	c.listed = f.Each || f.Transform == nil || slices.Equal(f.Transform.Names, []string{"content"})
	c.early = f.Close == nil || strings.Join(f.Close.Groups, "") == ""
	c.name = c.locate("name")
	c.args = c.locate("arguments")
	c.id = c.locate("id")
	return c
}

// locate follows the transform to a part of a call.
func (c *calls) locate(part string) source {
	s := c.field.Transform
	if s == nil {
		return source{member: part}
	}
	named := child(s, part)
	if function := child(s, "function"); function != nil {
		s = function
		named = cmp.Or(named, child(s, part))
	}
	switch {
	case named == nil && s.Kind == responsefmt.ShapeLookup:
		return c.sourceAt(append(slices.Clone(s.Names), part))
	case named == nil:
		return source{}
	}
	found := source{json: named.JSON}
	if named.Kind == responsefmt.ShapeLookup {
		found = c.sourceAt(named.Names)
	}
	found.certain = true
	return found
}

func child(s *responsefmt.Shape, name string) *responsefmt.Shape {
	if i := slices.Index(s.Names, name); i >= 0 && s.Kind == responsefmt.ShapeObject {
		return &s.Items[i]
	}
	return nil
}

// sourceAt returns none for a path that goes deeper.
func (c *calls) sourceAt(path []string) source {
	switch {
	case c.field.Each && len(path) == 1:
		return source{member: path[0]}
	case c.field.Each || len(path) > 2:
		return source{}
	case path[0] == "content" && len(path) == 2:
		return source{member: path[1]}
	case path[0] == "content":
		return source{content: true}
	}
	return source{json: c.region.lookUp(path, "")}
}

func (c *calls) inString() bool { return c.translator.inString() }

// pass is the way of most tokens: one that can only be more of an argument's string goes straight
// to the call. It reports false, and does nothing, for any other.
func (c *calls) pass(text []byte) bool {
	a := c.draft.arguments
	if a == nil || !c.isInCopiedString() || !c.in.isPlain(text) {
		return false
	}
	start := c.content.Len()
	if !c.strings.addToString(&c.content, text) {
		return false
	}
	added := c.content.String()[start:]
	a.call.Arguments.AddString(added)
	a.ahead += len(added)
	c.keepRead(text)
	return true
}

// isInCopiedString reports whether all the input has been sent, and ends in a string that stays one.
func (c *calls) isInCopiedString() bool {
	a := c.draft.arguments
	sent := c.taken == len(c.in.text) && len(c.in.pending) == 0 && !c.failed
	return sent && c.strings != nil && c.strings.restsInString() && a.members.open && a.members.quoted && a.kinds == 0
}

// write reads a part of the input. It stops wherever an item may end, to know its place there.
func (c *calls) write(start, end int) {
	for start < end {
		text := c.in.text[start:end]
		if i := slices.IndexFunc(text, func(b byte) bool { return b == '}' || b == ')' }); i >= 0 {
			text = text[:i+1]
		}
		start += len(text)
		c.translator.write(text)
		if c.early {
			c.advance(start)
		}
	}
}

// advance goes through what has been translated of the input up to end.
func (c *calls) advance(end int) {
	content := c.content.String()
	if c.failed || content == "" {
		return
	}
	if !c.listed || content[0] != '[' {
		c.preview(content)
		return
	}
	for {
		item, ok := c.items.next(content)
		if !ok {
			break
		}
		c.preview(item)
		if c.failed = !c.commit(item); c.failed {
			return
		}
		c.unread = end
	}
	if c.items.open {
		c.preview(content[c.items.start:])
	}
}

// finish reports whether the whole region has been read.
func (c *calls) finish(whole bool) bool {
	ok := c.translator.finish(whole)
	if ok {
		c.advance(c.unread)
		if content := c.content.String(); !c.listed || content[0] != '[' {
			ok = !c.field.Each && c.commit(content)
		}
	}
	if a := c.draft.arguments; a != nil {
		a.call.Broken = true
	}
	return ok && !c.failed
}

// preview sends what it can of a call, of whose content or item this is the start.
func (c *calls) preview(item string) {
	d := &c.draft
	if item[0] != '{' {
		return
	}
	if c.args.content {
		d.argsStart = 1
	}
	for whole := !c.args.content && d.arguments == nil; whole; {
		var value string
		value, whole = d.members.next(item)
		key := d.members.key
		switch {
		case key == "" || !whole && !d.members.open:
		case key == c.args.member && d.argsStart == 0:
			d.argsStart = d.members.start + 1
		case key == c.name.member:
			d.name = cmp.Or(d.name, value)
		case key == c.id.member:
			d.id = cmp.Or(d.id, value)
		}
		if c.isReady(item) {
			break
		}
	}
	if d.arguments == nil && c.isReady(item) {
		c.announce(cmp.Or(c.name.json, d.name), cmp.Or(c.id.json, d.id))
	}
	if d.arguments != nil {
		d.arguments.send(item[d.argsStart-1:])
	}
}

func (c *calls) isReady(item string) bool {
	d := &c.draft
	awaitsID := d.id == "" && c.id.json == "" && (c.id.certain || c.lateID && c.id.member != "")
	return d.argsStart > 0 && item[d.argsStart-1] == '{' && len(cmp.Or(c.name.json, d.name)) > len(`""`) && !awaitsID
}

func (c *calls) announce(name, id string) {
	if len(name) > maxName || len(id) > maxName {
		return
	}
	call := &reply.Call{Name: unquoted(name), ID: unquoted(id)}
	if call.Name == "" {
		return
	}
	c.Announce(call)
	kind := c.field.Content.Kind
	c.draft.arguments = &arguments{call: call, typed: kind == responsefmt.ContentJSON || kind == responsefmt.ContentPython}
	if c.field.Content.By == "" { // or the model has said what each value is
		c.draft.arguments.tools = c.tools
	}
}

// commit makes the calls of a whole content or item, and reports whether it is such.
func (c *calls) commit(item string) bool {
	value, ok := c.region.transform(item)
	if !ok {
		return false
	}
	if value[0] != '[' {
		return c.commitCall(value)
	}
	for _, call := range children(value) {
		if !c.commitCall(call) {
			return false
		}
	}
	return true
}

func (c *calls) commitCall(value string) bool {
	call := membersOf(value)
	function := call
	if inner, nested := call["function"]; nested {
		function = membersOf(inner)
	}
	name := function["name"]
	args := argumentsOf(function)
	if args == "" {
		return false
	}
	if c.draft.arguments == nil {
		c.announce(name, cmp.Or(call["id"], function["id"]))
	}
	// A repeated member can make the call another than the one that was sent.
	a := c.draft.arguments
	if a == nil || a.call.Name != unquoted(name) || !a.finish(args) {
		return false
	}
	c.draft = draft{}
	return true
}

// argumentsOf returns a function's as an object, or "" if it has something else in their place.
func argumentsOf(function map[string]string) string {
	if function == nil {
		return ""
	}
	args := cmp.Or(function["arguments"], function["parameters"])
	if args == "" {
		for key := range function {
			if key != "name" && key != "id" && key != "type" {
				return ""
			}
		}
	}
	switch {
	case args == "" || args == "null" || args == `""`:
		return "{}"
	case args[0] == '"':
		args, _ = reply.ParseLiteral([]byte(unquoted(args)))
	}
	if !strings.HasPrefix(args, "{") {
		return ""
	}
	return args
}
