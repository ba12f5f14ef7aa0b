// Package jsondoc reads a JSON file in place, and names the path of the first value at fault.
package jsondoc

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Node is a JSON value that has been checked but not decoded, so a large file never
// exists as a tree. The nodes of a file share one report: the first error sticks, and from then on
// loops end and accessors return zero, which lets a reader be written as straight-line code.
type Node struct {
	Raw  jsontext.Value // nil if the member is absent
	Path string
	*Report
}

// A Report is what went wrong in one file.
type Report struct {
	Err      error
	Warnings []string
}

// Object is a node with its members at hand. A repeated name keeps its last value.
type Object struct {
	Node
	Members map[string]jsontext.Value
}

// Failed reports whether the file has an error so far.
func (n Node) Failed() bool { return n.Err != nil }

// Failf records an error at n's path, unless the file has one already.
func (n Node) Failf(format string, args ...any) {
	if n.Failed() {
		return
	}
	message := fmt.Sprintf(format, args...)
	if n.Path != "" {
		message = n.Path + ": " + message
	}
	n.Err = errors.New(message)
}

// Want reports that n is not what its place calls for.
func (n Node) Want(what string) {
	switch n.Raw.Kind() {
	case jsontext.KindInvalid:
		n.Failf("missing; want %s", what)
	case '{':
		n.Failf("want %s, found an object", what)
	case '[':
		n.Failf("want %s, found an array", what)
	case '"':
		n.Failf("want %s, found %s", what, spec.Quote(string(Unquote(n.Raw))))
	default:
		n.Failf("want %s, found %.40s", what, []byte(n.Raw))
	}
}

// RawItems yields an array's elements without the cost of a path for each.
func (n Node) RawItems(most int) iter.Seq2[int, jsontext.Value] {
	return func(yield func(int, jsontext.Value) bool) {
		if n.Raw.Kind() != '[' {
			n.Want("an array")
			return
		}
		i := 0
		for v := range children(n.Raw) {
			if i == most {
				n.Failf("more than the limit of %d entries", most)
			}
			if n.Failed() || !yield(i, v) {
				return
			}
			i++
		}
	}
}

// RawMembers yields an object's names and values.
func (n Node) RawMembers(most int) iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		if n.Raw.Kind() != '{' {
			n.Want("an object")
			return
		}
		var name jsontext.Value
		count := 0
		for v := range children(n.Raw) {
			if name == nil {
				name = v
				continue
			}
			count++
			if count > most {
				n.Failf("more than the limit of %d entries", most)
			}
			if n.Failed() || !yield(string(Unquote(name)), v) {
				return
			}
			name = nil
		}
	}
}

// Item gives a path to an element that RawItems yielded.
func (n Node) Item(i int, raw jsontext.Value) Node {
	return Node{raw, n.Path + "[" + strconv.Itoa(i) + "]", n.Report}
}

// Entry is for a member whose name is the file's own text, such as a token.
func (n Node) Entry(name string, raw jsontext.Value) Node {
	return Node{raw, n.Path + "[" + spec.Quote(name) + "]", n.Report}
}

// Items yields an array's elements.
func (n Node) Items() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, raw := range n.RawItems(spec.MaxMembers) {
			if !yield(n.Item(i, raw)) {
				return
			}
		}
	}
}

// Object reads an object.
func (n Node) Object() Object {
	return Object{n, maps.Collect(n.RawMembers(spec.MaxMembers))}
}

// Get returns a member, which may be absent.
func (o Object) Get(name string) Node {
	return Node{o.Members[name], strings.TrimPrefix(o.Path+"."+name, "."), o.Report}
}

// Has reports whether all the members are there and are not null.
func (o Object) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return o.Get(name).Null() })
}

// Variant returns the one member of an object that stands for a Rust enum.
func (n Node) Variant(names ...string) (string, Node) {
	if o := n.Object(); len(o.Members) == 1 {
		for _, name := range names {
			if o.Members[name] != nil {
				return name, o.Get(name)
			}
		}
	}
	n.Failf("want one member, named %s", strings.Join(names, " or "))
	return "", Node{Report: n.Report}
}
