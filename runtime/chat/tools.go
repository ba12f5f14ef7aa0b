package chat

import (
	"slices"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// hasTools reports whether the request has a list of tools, if only an empty one.
func (r *Request) hasTools() bool { return r.Tools != nil || r.Functions != nil }

func schemaOf(function jinja.Value) jinja.Value {
	if schema := either(function, "parameters", "input_schema"); schema.Kind() != jinja.Undefined {
		return schema
	}
	return function.Get("parameters")
}

// readTools makes the declarations that the template gets.
func (a *adapter) readTools() error {
	a.tools = emptied(a.tools)
	for i, tool := range a.Tools {
		if err := a.readTool(tool.v, "tools", i); err != nil {
			return err
		}
	}
	for i, function := range a.Functions {
		if err := a.readTool(function.v, "functions", i); err != nil {
			return err
		}
	}
	return nil
}

func (a *adapter) readTool(tool jinja.Value, list string, index int) error {
	function := functionOf(tool)
	kind := typeOf(tool)
	named := function.Get("name").Kind() == jinja.String
	switch {
	case named && (kind == "" || kind == "function" || schemaOf(function).Kind() == jinja.Dict):
		tool = a.declaration(tool)
	case kind != "" && !a.habits.Knows(kind):
		// Only the API's own servers know what such a tool takes.
		return unsupported("the tool of type " + quoted(kind) + " at " + indexed(list, index))
	}
	a.tools = append(a.tools, tool)
	return nil
}

// declaration returns a function's in OpenAI's shape, with its members in the order that models are
// trained on.
func (a *adapter) declaration(tool jinja.Value) jinja.Value {
	h := &a.habits.Tools
	if !h.Flat && isDeclaration(tool) {
		return tool
	}
	function := functionOf(tool)
	pairs := appendPair(nil, "name", function.Get("name"))
	description := function.Get("description")
	if isNeeded(h.Description, description) {
		description = jinja.Untrusted("")
	}
	if description.Kind() != jinja.Undefined {
		pairs = appendPair(pairs, "description", description)
	}
	schema := schemaOf(function)
	if isNeeded(h.Parameters, schema) {
		schema = jinja.NewDict(appendPair(appendPair(nil, "type", jinja.Untrusted("object")), "properties", jinja.NewDict(nil)))
	}
	if schema.Kind() != jinja.Undefined {
		pairs = appendPair(pairs, "parameters", schema)
	}
	inner := jinja.NewDict(appendOthers(pairs, function, "name", "description", "parameters", "input_schema", "type", "cache_control"))
	if h.Flat {
		return inner
	}
	pairs = appendPair(appendPair(nil, "type", jinja.Trusted("function")), "function", inner)
	if tool != function {
		pairs = appendOthers(pairs, tool, "type", "function", "cache_control")
	}
	return jinja.NewDict(pairs)
}

func isNeeded(need chatfmt.Need, v jinja.Value) bool {
	return need.IfAbsent && v.Kind() == jinja.Undefined || need.IfNull && v.Kind() == jinja.None
}

// isDeclaration reports whether a tool is in order already, and has all that a template may need.
func isDeclaration(tool jinja.Value) bool {
	outer := tool.Items()
	if len(outer) != 4 || outer[0].Text() != "type" || outer[1].Text() != "function" || outer[2].Text() != "function" {
		return false
	}
	inner := outer[3].Items()
	return len(inner) == 6 && inner[0].Text() == "name" &&
		inner[2].Text() == "description" && inner[3].Kind() == jinja.String &&
		inner[4].Text() == "parameters" && inner[5].Kind() == jinja.Dict
}

func (a *adapter) toolsValue() jinja.Value {
	if !a.hasTools() && !a.habits.Tools.NeedsList {
		return jinja.Null()
	}
	return jinja.NewList(a.tools)
}

func appendPair(pairs []jinja.Value, name string, v jinja.Value) []jinja.Value {
	return append(pairs, jinja.Untrusted(name), v)
}

// appendOthers appends the members of an object that are not among those named.
func appendOthers(pairs []jinja.Value, object jinja.Value, named ...string) []jinja.Value {
	for pair := range slices.Chunk(object.Items(), 2) {
		if !slices.Contains(named, pair[0].Text()) {
			pairs = append(pairs, pair...)
		}
	}
	return pairs
}
