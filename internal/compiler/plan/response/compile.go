package response

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/response/pattern"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// The limits, which docs/replies.md states.
const (
	maxSize   = 64 << 10 // bytes
	maxFields = 16
)

// A node is a part of the template's JSON. All share one fault, and the first one sticks.
type node struct {
	jinja.Value
	path  string
	fault *error
}

func (n node) failf(format string, args ...any) {
	if *n.fault == nil {
		*n.fault = fmt.Errorf("%s: %s", n.path, fmt.Sprintf(format, args...))
	}
}

func (n node) get(name string) node { return node{n.Get(name), n.path + "." + name, n.fault} }

func (n node) given() bool { return n.Kind() > jinja.None }

// is reports whether n has a kind, and fails if it is given and has another.
func (n node) is(kind jinja.Kind, what string) bool {
	if n.given() && n.Kind() != kind {
		n.failf("want %s", what)
	}
	return n.Kind() == kind
}

func (n node) text(otherwise string) string {
	if !n.is(jinja.String, "a string") {
		return otherwise
	}
	return n.Text()
}

// mark is text for a string that cannot be empty.
func (n node) mark(otherwise string) string {
	text := n.text(otherwise)
	if text == "" {
		n.failf("want a string that is not empty")
	}
	return text
}

// flag takes any value for a truth, as Python does.
func (n node) flag(otherwise bool) bool {
	if n.Kind() < jinja.None {
		return otherwise
	}
	return n.Truth()
}

func (n node) items() (items []node) {
	if n.is(jinja.List, "a list") {
		for i, item := range n.Items() {
			items = append(items, node{item, fmt.Sprintf("%s[%d]", n.path, i), n.fault})
		}
	}
	return items
}

func (n node) members() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		if !n.is(jinja.Dict, "an object") {
			return
		}
		for pair := range slices.Chunk(n.Items(), 2) {
			name := pair[0].Text()
			if !yield(name, node{pair[1], n.path + "." + name, n.fault}) {
				return
			}
		}
	}
}

func (n node) only(names ...string) {
	for name := range n.members() {
		if !slices.Contains(names, name) {
			n.failf("%s is no known member", spec.Quote(name))
		}
	}
}

func (n node) json() string {
	text, ok := n.AppendJSON(nil)
	if !ok {
		n.failf("want a value that JSON can hold")
	}
	return string(text)
}

// Compile checks the JSON of a response_template, and returns all of it that needs no tokenizer.
func Compile(text string) (*responsefmt.Template, error) {
	if len(text) > maxSize {
		return nil, fmt.Errorf("response_template is larger than the limit of %d KiB", maxSize>>10)
	}
	value, fault := jinja.ParseJSON(text)
	if fault != nil {
		return nil, fmt.Errorf("response_template: %w", fault)
	}
	root := node{value, "response_template", &fault}
	root.only("version", "defaults", "fields", "start_anchor", "start_anchor_pattern")
	if version := root.get("version"); version.given() && version.json() != "1" {
		version.failf("only version 1 is supported")
	}
	r := &responsefmt.Template{Fields: fields(root)}
	if anchor := delimiter(root, "start_anchor"); anchor != nil {
		r.Anchor = *anchor
	} else {
		root.failf("it has neither start_anchor nor start_anchor_pattern")
	}
	if fault != nil {
		return nil, fault
	}
	return r, nil
}

func fields(root node) (all []responsefmt.Field) {
	opened := 0
	for name, n := range root.get("fields").members() {
		if len(all) == maxFields {
			n.failf("there are more than the limit of %d fields", maxFields)
			break
		}
		f := field(name, n)
		if f.Open != nil {
			opened++
		}
		all = append(all, f)
	}
	switch {
	case len(all) == 0:
		root.failf("it has no fields")
	case len(all) > opened+1:
		root.failf("more than one field has neither open nor open_pattern")
	}
	for name, n := range root.get("defaults").members() {
		i := slices.IndexFunc(all, func(f responsefmt.Field) bool { return f.Name == name })
		switch {
		case use(name) != responsefmt.UseOther && n.Truth():
			n.failf("a default that is not empty is not supported")
		case i >= 0:
			all[i].Default = n.json()
		case name != "role" && use(name) == responsefmt.UseOther:
			all = append(all, responsefmt.Field{Name: name, Default: n.json(), Unread: true})
		}
	}
	slices.SortFunc(all, func(a, b responsefmt.Field) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

func use(name string) responsefmt.Use {
	switch name {
	case "content":
		return responsefmt.UseContent
	case "reasoning_content", "reasoning", "thinking":
		return responsefmt.UseReasoning
	case "tool_calls":
		return responsefmt.UseCalls
	}
	return responsefmt.UseOther
}

func field(name string, n node) responsefmt.Field {
	n.only("open", "open_pattern", "close", "close_pattern", "content", "content_args",
		"repeats", "join", "optional", "transform", "transform_each")
	f := responsefmt.Field{
		Name:     name,
		Use:      use(name),
		Open:     delimiter(n, "open"),
		Close:    delimiter(n, "close"),
		Content:  *content(n.get("content"), n.get("content_args")),
		Each:     n.get("transform_each").flag(false),
		Repeats:  n.get("repeats").flag(false),
		Joins:    n.get("join").given(),
		Join:     n.get("join").text(""),
		Required: !n.get("optional").flag(true),
	}
	if transform := n.get("transform"); transform.given() {
		f.Transform = new(shape(transform))
	}
	isText := f.Content.Kind == responsefmt.ContentText && !f.Each && (f.Transform == nil || n.Get("transform").Text() == "{content}")
	switch {
	case name == "role":
		n.failf("a reply's role is always the assistant's")
	case f.Joins && !f.Repeats:
		n.failf("join needs repeats")
	case f.Each && f.Transform == nil:
		n.failf("transform_each needs a transform")
	case f.Transform == nil && (namesGroups(f.Open) || namesGroups(f.Close)):
		n.failf("a named group needs a transform")
	case (f.Use == responsefmt.UseContent || f.Use == responsefmt.UseReasoning) && !isText:
		n.failf("anything but plain text is not supported here")
	case f.Use == responsefmt.UseCalls && (f.Joins || f.Transform == nil && f.Content.Kind < responsefmt.ContentJSON):
		n.failf("it gives no function's name and arguments")
	}
	return f
}

func namesGroups(p *responsefmt.Pattern) bool { return p != nil && strings.Join(p.Groups, "") != "" }

// delimiter compiles the member of a name, or the one of that name with _pattern. Without either it returns nil.
func delimiter(parent node, name string) *responsefmt.Pattern {
	literal := parent.get(name)
	expression := parent.get(name + "_pattern")
	var texts []string
	switch {
	case literal.given() && expression.given():
		parent.failf("it has both %s and %[1]s_pattern", name)
		return nil
	case expression.given():
		return compilePattern(expression).Pattern
	case !literal.given():
		return nil
	case literal.Kind() == jinja.List && literal.Truth():
		for _, item := range literal.items() {
			texts = append(texts, item.mark(""))
		}
	default:
		texts = []string{literal.mark("")}
	}
	c, err := pattern.Literals(texts)
	if err != nil {
		literal.failf("%v", err)
		return nil
	}
	return c.Pattern
}

// compilePattern returns an empty pattern after a fault.
func compilePattern(n node) *pattern.Compiled {
	c, err := pattern.Compile(n.text(""))
	if err != nil {
		n.failf("%v", err)
		c, _ = pattern.Compile("")
	}
	return c
}

func content(name, args node) *responsefmt.Content {
	kinds := []string{"text", "int", "float", "bool", "json", "xml-inline", "kv-lines", "python-call-list"}
	kind := slices.Index(kinds, name.text("text"))
	if kind < 0 {
		name.failf("%s is no known parser", spec.Quote(name.Text()))
	}
	args.is(jinja.Dict, "an object")
	c := &responsefmt.Content{Kind: responsefmt.ContentKind(kind), Strip: args.get("strip").flag(true)}
	switch c.Kind {
	case responsefmt.ContentJSON:
		c.BareKeys = args.get("unquoted_keys").flag(false)
		c.OrText = args.get("allow_non_json").flag(false)
		for _, pair := range args.get("string_delims").items() {
			if ends := pair.items(); len(ends) == 2 {
				c.Quotes = append(c.Quotes, [2]string{ends[0].mark(""), ends[1].mark("")})
			} else {
				pair.failf("want two strings")
			}
		}
	case responsefmt.ContentTags:
		tags(c, args)
	case responsefmt.ContentLines:
		c.LineBreak = args.get("line_sep").mark("\n")
		c.Colon = args.get("kv_sep").mark(":")
		c.Value = valueParser(args.get("value_parser"))
	}
	return c
}

func valueParser(n node) *responsefmt.Content {
	if !n.is(jinja.Dict, "an object") {
		return nil
	}
	return content(n.get("name"), n.get("args"))
}

func tags(c *responsefmt.Content, args node) {
	tag := compilePattern(args.get("tag_pattern"))
	if !slices.Contains(tag.Groups, "key") {
		args.get("tag_pattern").failf(`want a pattern with a group named "key"`)
	}
	c.Tag = tag.Pattern
	c.Merge = args.get("merge_duplicates").flag(false)
	c.Value = valueParser(args.get("value_parser"))
	earlier := []string{"key"}
	if by := args.get("value_parser_by"); by.is(jinja.Dict, "an object") {
		c.By = by.get("group").mark("")
		if !slices.Contains(tag.Groups, c.By) {
			by.get("group").failf("tag_pattern has no such group")
		}
		for text, parser := range by.get("parsers").members() {
			c.Cases = append(c.Cases, responsefmt.Case{Text: text, Value: valueParser(parser)})
		}
		earlier = append(earlier, c.By)
	}
	c.OpenEnded = tag.OpenEnded("value", earlier...)
	if c.OpenEnded {
		tag.Hasten("value")
	}
}

var placeholder = regexp.MustCompile(`\{([\pL\pN_]+(?:\.[\pL\pN_]+)*)\}`)

func shape(n node) responsefmt.Shape {
	var s responsefmt.Shape
	switch found := placeholder.FindStringSubmatch(n.Text()); {
	case n.Kind() == jinja.Dict:
		s.Kind = responsefmt.ShapeObject
		for name, member := range n.members() {
			s.Names = append(s.Names, name)
			s.Items = append(s.Items, shape(member))
		}
	case n.Kind() == jinja.List:
		s.Kind = responsefmt.ShapeList
		for _, item := range n.items() {
			s.Items = append(s.Items, shape(item))
		}
	case found == nil:
		s.JSON = n.json()
	case found[0] == n.Text():
		s.Kind = responsefmt.ShapeLookup
		s.Names = strings.Split(found[1], ".")
	default:
		n.failf("a placeholder must be the whole string")
	}
	return s
}
