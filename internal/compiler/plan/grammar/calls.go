package grammar

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/internal/reply"
	"github.com/tokgen/tokgen/runtime/chat"
)

// A callForm is how a template writes one call, from its first field to its last.
type callForm struct {
	*study
	scene *scene

	namedID bool    // the id is like functions.NAME:3
	fields  []field // of a sample
	sample  string

	object *objectForm // if the call is one JSON object
	tagged *taggedForm // if its arguments come one by one
}

// A field is a name, an id or all the arguments in a rendering.
type field struct {
	reads    chatfmt.Reads
	from, to int
}

// findCallForm returns nil and no error if the template writes no calls in a scene.
func (s *study) findCallForm(sc *scene) (*callForm, error) {
	f := &callForm{study: s, scene: sc}
	f.sample = f.showCall(oneArgument)
	hasName := strings.Contains(f.sample, firstName)
	if !hasName && !strings.Contains(f.sample, valueWord) {
		return nil, nil
	}
	if !hasName && !strings.Contains(f.sample, plainID(0)) {
		return nil, errors.New("a call is written without its function's name")
	}
	f.namedID = !hasName || namedIDPattern(firstName).MatchString(f.sample)
	f.sample = f.showCall(oneArgument)
	call := f.call(0, oneArgument)
	if _, isJSON := findArguments(f.sample, 0); !isJSON {
		return f, f.findTagged()
	}
	f.fields = f.findFields(f.sample, call)
	if len(f.fields) < 2 {
		return nil, errors.New("a call's name cannot be found beside its arguments")
	}
	for i, later := range f.fields[1:] {
		if later.from < f.fields[i].to {
			return nil, errors.New("a call's name or id is among its arguments")
		}
	}
	f.object = findObject(f.sample, f.fields)
	return f, nil
}

func namedIDPattern(name string) *regexp.Regexp { return regexp.MustCompile(`\w+\.` + name + `:\d+`) }

// call returns one of the calls of a probe.
func (f *callForm) call(i int, arguments string) chat.ToolCall {
	c := chat.ToolCall{ID: plainID(i), Name: []string{firstName, secondName}[i%2], Arguments: arguments}
	if f.namedID {
		c.ID = "functions." + c.Name + ":" + strconv.Itoa(i)
	}
	return c
}

func (f *callForm) showCall(arguments string) string {
	return f.show(f.scene, chat.Assistant("", "", f.call(0, arguments)))
}

// samples returns two calls that locate can find.
func (f *callForm) samples() []chat.ToolCall {
	if f.tagged != nil {
		return []chat.ToolCall{f.call(0, "{}"), f.call(1, "{}")}
	}
	return []chat.ToolCall{f.call(0, oneArgument), f.call(1, strings.Replace(oneArgument, firstKey, secondKey, 1))}
}

// findFields returns those of a sample call in a rendering, in order.
func (f *callForm) findFields(text string, call chat.ToolCall) (fields []field) {
	if i := strings.Index(text, resultWord); i >= 0 {
		text = text[:i]
	}
	each := func(reads chatfmt.Reads, pattern *regexp.Regexp) {
		for _, at := range pattern.FindAllStringIndex(text, 2) {
			fields = append(fields, field{reads, at[0], at[1]})
		}
	}
	if f.namedID {
		each(chatfmt.NamedID, namedIDPattern(call.Name))
	} else {
		each(chatfmt.Name, regexp.MustCompile(call.Name))
		each(chatfmt.ID, regexp.MustCompile(call.ID))
	}
	if arguments, ok := findArguments(text, slices.Index([]string{firstName, secondName}, call.Name)); ok && f.tagged == nil {
		fields = append(fields, arguments)
	}
	slices.SortFunc(fields, func(a, b field) int { return cmp.Compare(a.from, b.from) })
	if len(f.fields) > 0 { // a result's header may name the call again
		fields = fields[:min(len(fields), len(f.fields))]
	}
	return fields
}

// findArguments finds those of the first or the second sample call, if they are one literal.
func findArguments(text string, call int) (field, bool) {
	key := []string{firstKey, secondKey}[call]
	at := regexp.MustCompile(`("\{\s*\\|\{\s*)["']` + key).FindStringIndex(text)
	if at == nil {
		return field{}, false
	}
	_, size := readLiteral(text[at[0]:])
	return field{chatfmt.Arguments, at[0], at[0] + size}, size > 0
}

// readLiteral returns the object that starts text and its length, which is zero if none does.
func readLiteral(text string) (jinja.Value, int) {
	var in reply.Input
	in.Add([]byte(text), reply.Unknown)
	var literal reply.LiteralReader
	literal.Start(chatfmt.Atom{}, true)
	var out reply.Text
	size, result := literal.Read(&out, &in, 0)
	v, err := jinja.ParseJSON(out.String())
	if result != reply.Yes || err != nil {
		return v, 0
	}
	return v, size
}

// locate finds a sample call in a rendering.
func (f *callForm) locate(text string, call chat.ToolCall) (span, bool) {
	fields := f.findFields(text, call)
	if len(fields) != len(f.fields) {
		return span{}, false
	}
	found := span{calls, fields[0].from, fields[len(fields)-1].to}
	if f.object != nil {
		o := findObject(text, fields)
		if o == nil {
			return span{}, false
		}
		return span{calls, o.from, o.to}, true
	}
	rest := f.phrase(text[found.to:])
	closer := f.closer()
	if !rest.hasPrefix(closer) {
		return span{}, false
	}
	found.to += len(strings.TrimRight(rest.upTo(closer.len()).String(), spaces))
	return found, true
}

// closer returns what must follow the last field of a sample to make the call whole.
func (f *callForm) closer() phrase {
	last := f.fields[len(f.fields)-1]
	switch {
	case f.tagged != nil:
		return f.tagged.empty
	case last.reads == chatfmt.Arguments:
		return phrase{}
	}
	rest := f.phrase(f.sample[last.to:])
	return rest.upTo(min(1, rest.len()))
}

// An entrance is how a call starts after the template's marker for it.
type entrance struct {
	marker phrase // that is still to come
	to     *state
}

// build adds the states that read a call, which lead to after.
func (f *callForm) build(m *machine, after *state) entrance {
	if f.object != nil {
		return f.object.build(m, after)
	}
	states := make([]*state, len(f.fields))
	for i, field := range f.fields {
		states[i] = m.add(field.reads)
	}
	hasArguments := false
	for i, from := range states {
		isLast := i == len(states)-1
		m.grammar.LateID = m.grammar.LateID || hasArguments && from.Reads == chatfmt.ID
		if from.Reads == chatfmt.Arguments {
			hasArguments = true
			if isLast {
				from.Commits = true
				from.Next = after.number
				break
			}
			gap := m.add(chatfmt.Gap)
			from.Next = gap.number
			from = gap
		}
		switch {
		case !isLast:
			f.link(from, i+1, states)
			if states[i+1].Reads == chatfmt.ID && i+2 < len(states) { // a model may leave the id out
				f.link(from, i+2, states)
			}
		case f.tagged != nil:
			f.tagged.build(m, from, after)
		default:
			from.on(f.closer(), after, commits)
		}
	}
	return entrance{to: states[0]}
}

// link adds an edge to a field, by the marker that stands before it.
func (f *callForm) link(from *state, field int, states []*state) {
	marker := f.phrase(f.sample[f.fields[field-1].to:f.fields[field].from])
	switch to := states[field]; {
	case to.Reads == chatfmt.Arguments && (marker.isEmpty() || marker.len() == 1 && marker.hasTag()):
		from.on(marker, to, passes)
		from.on(phrase{}, to, ahead(passes, chatfmt.Atom{Text: "{"})) // models leave that tag out
	case !marker.isEmpty():
		from.on(marker, to, passes)
	default:
		from.on(marker, to, ahead(passes, chatfmt.Atom{Kind: chatfmt.Space}))
	}
}

// resumption returns how a prompt ends after a call's result, and what the history of a reply then
// has beyond that, up to its content. Both are empty unless the one goes on from the other.
func (f *callForm) resumption() (prompt, more phrase) {
	call := f.call(0, oneArgument)
	turns := []chat.Message{chat.Assistant("", "", call), result(call)}
	r := f.scene.request(turns...)
	r.NoGenerationPrompt = false
	text, _ := f.tail(r)
	_, ending, _ := strings.Cut(text, resultWord)
	_, history, _ := strings.Cut(f.show(f.scene, append(turns, chat.Assistant(contentWord, ""))...), resultWord)
	history, _, answered := strings.Cut(history, contentWord)
	if !answered || !strings.HasPrefix(history, ending) {
		return prompt, more
	}
	return f.phrase(ending), f.phrase(history[len(ending):])
}

// idLength returns how many letters and digits the template wants of an id, or zero for any.
func (f *callForm) idLength() int {
	shows := func(id string) bool {
		call := f.call(0, oneArgument)
		call.ID = id
		r := f.scene.request(chat.Assistant("", "", call))
		r.Verbatim = true
		text, _ := f.tail(r)
		return strings.Contains(text, id)
	}
	if shows(plainID(0)) && !shows("call_"+strings.Repeat("iqd", 8)) {
		return len(plainID(0))
	}
	return 0
}

func (f *callForm) String() string {
	switch {
	case f.object != nil:
		return "JSON objects"
	case f.tagged == nil:
		return "a name and JSON"
	case f.tagged.isPython():
		return "Python"
	}
	return "tagged arguments"
}
