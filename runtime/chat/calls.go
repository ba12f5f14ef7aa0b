package chat

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// An entryCall is a tool call of an entry.
type entryCall struct {
	source    jinja.Value // as it came, with its arguments parsed if they could be
	id        string
	name      jinja.Value
	arguments jinja.Value // undefined if the template can get them only as text
	text      string      // of the arguments, if they came so

	// link sets these.
	order    int // among all the chat's calls
	answered bool
}

// functionOf returns the object that has the name of a tool or a call.
func functionOf(v jinja.Value) jinja.Value {
	if function := v.Get("function"); function.Kind() == jinja.Dict {
		return function
	}
	return v
}

// idOf takes a number for its digits.
func idOf(v jinja.Value) string {
	if v.Kind() == jinja.Int {
		return jsonText(v)
	}
	return stringOf(v)
}

func argumentsOf(call jinja.Value) jinja.Value {
	return either(functionOf(call), "arguments", "input", "parameters")
}

func (a *adapter) readCalls(e *entry, list Value) error {
	parsed := list.calls.Items()
	for i, call := range list.v.Items() {
		var ready jinja.Value
		if parsed != nil {
			ready = parsed[i]
		}
		if err := a.readCall(e, call, ready); err != nil {
			return err
		}
	}
	return nil
}

// readCall adds a call. parsed is the same with its arguments parsed, or undefined.
func (a *adapter) readCall(e *entry, call, parsed jinja.Value) error {
	c := entryCall{source: call, id: idOf(call.Get("id")), name: functionOf(call).Get("name"), arguments: argumentsOf(call)}
	if c.name.Kind() != jinja.String {
		return unsupported("the call of type " + quoted(typeOf(call)) + ", which names no function, in " + place(e.from))
	}
	if c.arguments.Kind() == jinja.String {
		c.text = c.arguments.Text()
		if ready := argumentsOf(parsed); ready.Kind() > jinja.String {
			c.source, c.arguments = parsed, ready
		} else {
			c.arguments, _ = a.json.parse(cmp.Or(strings.TrimSpace(c.text), "null")) // a fault leaves them as text
		}
	}
	switch kind := c.arguments.Kind(); {
	case kind == jinja.None, kind == jinja.Undefined && c.text == "":
		c.arguments, c.text = jinja.NewDict(nil), ""
	case kind == jinja.String, kind == jinja.Undefined, kind != jinja.Dict && !a.habits.Calls.DumpsAny:
		if c.text == "" {
			c.text = jsonText(c.arguments)
		}
		c.arguments = jinja.Value{}
		if a.habits.Calls.SpoilsText && !a.Verbatim {
			return unsupported("arguments that are no JSON object, in the call of " + quoted(c.name.Text()) + " in " + place(e.from))
		}
	}
	a.calls = append(a.calls, c)
	e.calls = a.calls[len(a.calls)-len(e.calls)-1:]
	return nil
}

// link finds the call that each result answers: by its id, or else the next that has no answer.
func (a *adapter) link() {
	if a.linked {
		return
	}
	a.linked = true
	waiting := map[string][]*entryCall{}
	var latest []entryCall
	order := 0
	for i := range a.entries {
		e := &a.entries[i]
		if len(e.calls) > 0 {
			latest = e.calls
		}
		for j := range e.calls {
			delete(waiting, e.calls[j].id) // some clients use an id again in each turn
		}
		for j := range e.calls {
			c := &e.calls[j]
			c.order = order
			order++
			waiting[c.id] = append(waiting[c.id], c)
		}
		if !isResultRole(e.role) {
			continue
		}
		for len(latest) > 0 && latest[0].answered {
			latest = latest[1:]
		}
		queue := waiting[e.callID]
		switch {
		case e.callID != "" && len(queue) > 0:
			e.answers = queue[0]
			if len(queue) > 1 {
				waiting[e.callID] = queue[1:]
			}
		case len(latest) > 0 && (e.callID == "" || latest[0].id == ""):
			e.answers = &latest[0]
		default:
			continue
		}
		e.answers.answered = true
	}
}

// nameResults gives each result that has none the name of its call.
func (a *adapter) nameResults() {
	for i := range a.entries {
		if e := &a.entries[i]; e.name == "" && isResultRole(e.role) {
			a.link()
			if e.answers != nil {
				e.name = e.answers.name.Text()
			}
		}
	}
}

func (a *adapter) takesID(id string) bool {
	h := &a.habits.Calls
	switch {
	case id == "":
		return !h.NeedsIDs && !a.distinctIDs
	case len(id) < chatfmt.IDLength:
		return !h.NoShortIDs
	case len(id) > chatfmt.IDLength:
		return !h.NoLongIDs
	}
	return true
}

func (a *adapter) takesAllIDs() bool {
	for i := range a.entries {
		e := &a.entries[i]
		if isResultRole(e.role) && !a.takesID(e.callID) {
			return false
		}
		for j := range e.calls {
			if !a.takesID(e.calls[j].id) {
				return false
			}
		}
	}
	return true
}

// mendIDs replaces the ids that the template cannot take. A new one depends only on the messages
// before it, so a chat that grows keeps its prefix.
func (a *adapter) mendIDs() {
	a.link()
	maker := idMaker{used: map[string]bool{}}
	for i := range a.entries {
		e := &a.entries[i]
		for j := range e.calls {
			c := &e.calls[j]
			if !a.takesID(c.id) || a.distinctIDs && maker.used[c.id] {
				c.id = maker.replace(c.id)
			}
			maker.used[c.id] = true
		}
		if e.answers != nil {
			e.callID = e.answers.id
		} else if isResultRole(e.role) && !a.takesID(e.callID) {
			e.callID = maker.replace(e.callID)
			maker.used[e.callID] = true
		}
	}
}

type idMaker struct {
	used map[string]bool
	made int64
}

// replace returns an unused id of letters and digits. As in vLLM, it is the end of the old one if
// that will do.
func (m *idMaker) replace(old string) string {
	id := old[max(len(old)-chatfmt.IDLength, 0):]
	isOdd := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for len(id) != chatfmt.IDLength || m.used[id] || strings.ContainsFunc(id, isOdd) {
		m.made++
		number := strconv.FormatInt(m.made, 36)
		id = "call00000"[:chatfmt.IDLength-len(number)] + number
	}
	return id
}

// callsValue returns an entry's tool_calls.
func (a *adapter) callsValue(calls []entryCall) jinja.Value {
	items := make([]jinja.Value, len(calls))
	for i := range calls {
		items[i] = a.callValue(&calls[i])
	}
	return jinja.NewList(items)
}

func (a *adapter) callValue(c *entryCall) jinja.Value {
	arguments := c.arguments
	switch {
	case arguments.Kind() == jinja.Undefined || a.argumentsAsText && c.text != "":
		arguments = jinja.Untrusted(c.text)
	case a.argumentsAsText:
		arguments = jinja.Untrusted(jsonText(arguments))
	}
	if !a.habits.Calls.Flat && c.isReady(arguments) {
		return c.source
	}
	pairs := make([]jinja.Value, 0, 8)
	if c.id != "" {
		pairs = appendPair(pairs, "id", jinja.Untrusted(c.id))
	}
	pairs = appendPair(pairs, "type", jinja.Trusted("function"))
	function := appendPair(appendPair(nil, "name", c.name), "arguments", arguments)
	if a.habits.Calls.Flat {
		pairs = append(pairs, function...)
	}
	if inner := c.source.Get("function"); inner.Kind() == jinja.Dict {
		function = appendOthers(function, inner, "name", "arguments", "input", "parameters")
	}
	pairs = appendPair(pairs, "function", jinja.NewDict(function))
	return jinja.NewDict(appendOthers(pairs, c.source, "id", "type", "function", "name", "arguments", "input", "parameters", "cache_control"))
}

// isReady reports whether the call came as a template wants it, which saves making it again.
func (c *entryCall) isReady(arguments jinja.Value) bool {
	outer := c.source.Items()
	if len(outer) != 6 || outer[0].Text() != "id" || outer[2].Text() != "type" || outer[4].Text() != "function" {
		return false
	}
	inner := outer[5].Items()
	return outer[1].Text() == c.id && outer[3].Text() == "function" && len(inner) == 4 &&
		inner[0].Text() == "name" && inner[1] == c.name && inner[2].Text() == "arguments" && inner[3] == arguments
}
