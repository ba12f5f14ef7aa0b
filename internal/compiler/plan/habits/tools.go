package habits

import (
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

func (l *learner) learnTools() {
	h := &l.Tools
	for _, way := range []chatfmt.ToolHabits{
		{}, {Flat: true}, {NeedsSystem: true}, {NeedsSystem: true, Flat: true},
		{Home: "tools"}, {Home: "tools", HomeIsText: true},
		{Home: "functions"}, {Home: "functions", HomeIsText: true},
	} {
		if way.Home != "" && !l.members[way.Home] {
			continue
		}
		way.NeedsList = h.NeedsList
		way.NeedsSystem = way.NeedsSystem || way.Home != ""
		*h = way
		p := l.offer(function(declared[0]), function(declared[1]))
		if p.has(declared[:]...) && (way.Home == "" || !p.has("'"+declared[0])) {
			h.Description = l.need("description")
			h.Parameters = l.need("parameters")
			return
		}
	}
	*h = chatfmt.ToolHabits{NeedsList: h.NeedsList}
	l.Lacks |= chatfmt.Tools
}

// offer renders a question with tools, wherever the template is thought to read those.
func (l *learner) offer(functions ...object) prompt {
	tools := l.declare(functions...)
	h := &l.Tools
	if !h.NeedsSystem {
		return l.run(object{"tools": tools}, l.user(question))
	}
	if h.Home == "" {
		return l.run(object{"tools": tools}, l.system(""), l.user(question))
	}
	var member any = tools
	if h.HomeIsText {
		text, _ := parsed(tools).AppendSpacedJSON(nil)
		member = string(text)
	}
	return l.run(object{"tools": tools}, with(l.system(""), h.Home, member), l.user(question))
}

// need finds out whether the template fails without a member, or writes Python's None for it.
func (l *learner) need(member string) chatfmt.Need {
	whole := function(declared[0])
	nones := strings.Count(string(l.offer(whole)), "None")
	fails := func(f object) bool {
		p := l.offer(f)
		return !p.has(declared[0]) || strings.Count(string(p), "None") > nones
	}
	return chatfmt.Need{IfAbsent: fails(without(whole, member)), IfNull: fails(with(whole, member, nil))}
}

func (l *learner) learnCalls() {
	h := &l.Calls
	if !l.findCallShape() {
		*h = chatfmt.CallHabits{}
		l.Lacks |= chatfmt.Calls
		l.learnResultRole(l.assistant(answer))
		return
	}
	l.learnResultRole(l.caller(l.call(0)))
	l.learnArguments()
	both := l.exchange([]object{l.call(0), l.call(1)}, l.result(0), l.result(1))
	h.Single = !both.has(values[:]...)
	l.learnIDs()
	if l.Lacks&chatfmt.ResultRole != 0 {
		return
	}
	if !h.Single {
		anonymous := func(n int) object { return without(l.result(n), "name") }
		swapped := l.exchange([]object{l.call(0), l.call(1)}, anonymous(1), anonymous(0))
		label, _ := swapped.between(results[1], results[0])
		h.ByPosition = strings.Contains(label, names[1]) && !strings.Contains(label, names[0])
	}
	named := l.exchange([]object{l.call(0)}, with(l.result(0), "name", other))
	unnamed := l.exchange([]object{l.call(0)}, without(l.result(0), "name"))
	h.NeedsNames = !unnamed.has(results[0])
	for _, blank := range []string{"", "None", "null", "unknown"} {
		h.NeedsNames = h.NeedsNames || named.has(other) && strings.ReplaceAll(string(named), other, blank) == string(unnamed)
	}
}

// exchange renders a question, calls, and their results if the template has a place for those.
func (l *learner) exchange(calls []object, results ...object) prompt {
	if l.Lacks&chatfmt.ResultRole != 0 {
		results = nil
	}
	return l.withTools(append([]object{l.user(question), l.caller(calls...)}, results...)...)
}

// findCallShape reports whether there is one in which a call comes out.
func (l *learner) findCallShape() bool {
	h := &l.Calls
	form := &l.Forms[chatfmt.BesideCalls]
	usual := l.Forms[chatfmt.OfAssistant]
	for _, h.Flat = range []bool{false, true} {
		for _, content := range []struct {
			form  chatfmt.Form
			blank chatfmt.Blank
		}{{usual, chatfmt.EmptyContent}, {usual, chatfmt.NullContent}, {usual, chatfmt.NoContent}, {chatfmt.OnePart, chatfmt.EmptyContent}} {
			*form, h.Blank = content.form, content.blank
			for _, h.WantsText = range []bool{false, true} {
				if l.showsCall(l.exchange([]object{l.call(0)}, l.result(0))) || l.showsCall(l.exchange([]object{l.call(0)})) {
					return true
				}
			}
		}
	}
	*form = usual
	return false
}

// showsCall wants the name more often than the declaration has it.
func (l *learner) showsCall(p prompt) bool {
	return p.has(values[0]) && strings.Count(string(p), names[0]) > strings.Count(string(p), names[1])
}

func (l *learner) learnResultRole(before object) {
	for _, role := range []string{"", "ipython", "observation", "function", "tool_response", "tool_results", "tool_result"} {
		l.ResultRole = role
		if (role == "" || l.Knows(role)) && l.withTools(l.user(question), before, l.result(0)).has(results[0]) {
			return
		}
	}
	l.ResultRole = ""
	l.Lacks |= chatfmt.ResultRole
}

// learnArguments compares what becomes of an object and of its text.
func (l *learner) learnArguments() {
	h := &l.Calls
	render := func(asText bool) prompt {
		h.WantsText = asText
		return l.exchange([]object{l.call(0)}, l.result(0))
	}
	inList := with(l.call(0), "function", object{"name": names[0], "arguments": values[:1]})
	h.DumpsAny = l.exchange([]object{inList}, l.result(0)).has(`["` + values[0] + `"]`)
	asObject, asText := render(false), render(true)
	quoted := `"` + values[0] + `"`
	// A template that writes all its calls as one JSON string escapes objects too.
	h.SpoilsText = !asText.has(quoted) && (!asText.has(values[0]) || asText != asObject)
	isRepr := asObject.has("{'" + key + "': '" + values[0] + "'}")
	h.WantsText = !asObject.has(values[0]) || isRepr && !h.SpoilsText
}

func (l *learner) learnIDs() {
	h := &l.Calls
	calls := 2
	if h.Single {
		calls = 1
	}
	withIDs := func(change func(o object, member string) object) prompt {
		var made, answers []object
		for n := range calls {
			made = append(made, change(l.call(n), "id"))
			answers = append(answers, change(l.result(n), "tool_call_id"))
		}
		return l.exchange(made, answers...)
	}
	usual := withIDs(func(o object, _ string) object { return o })
	none := withIDs(func(o object, member string) object { return without(o, member) })
	short := withIDs(func(o object, member string) object { return with(o, member, o[member].(string)[6:]) })
	long := withIDs(func(o object, member string) object {
		return with(o, member, "call_0123456789abcdef"+o[member].(string))
	})
	h.NoShortIDs, h.NoLongIDs = short == "", long == ""
	// A template that does not write ids may still pair results with calls by them.
	h.NeedsIDs = none == "" || !usual.has(ids[0]) && none != usual || usual.has(results[calls-1]) && !none.has(results[calls-1])
}

// learnText finds what becomes of content beside calls.
func (l *learner) learnText() {
	if l.Lacks&chatfmt.Calls != 0 {
		return
	}
	h := &l.Calls
	turn := func(messages ...object) []object {
		messages = append([]object{l.user(question)}, messages...)
		if l.Lacks&chatfmt.ResultRole == 0 {
			messages = append(messages, l.result(0))
		}
		return messages
	}
	answered := func(messages ...object) prompt {
		return l.withTools(append(turn(messages...), l.assistant(answer), l.user(sequel))...)
	}
	silent := l.caller(l.call(0))
	talking := with(silent, "content", l.content(chatfmt.BesideCalls, first))
	h.TextApart = !l.withTools(turn(talking)...).has(first, values[0])
	l.lackUnless(h.TextApart || answered(talking).has(first), chatfmt.AnsweredText)
	h.OneReply = answered(l.assistant(first), silent) == "" && answered(silent) != ""
	if !h.TextApart && len(l.Reasoning) > 0 {
		thinks := func(m object) bool { return l.withTools(turn(l.reasoned(m, l.Reasoning...))...) != "" }
		h.TextOrReasoning = thinks(silent) && !thinks(talking)
	}
}
