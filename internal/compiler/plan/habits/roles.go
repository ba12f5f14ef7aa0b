package habits

import (
	"slices"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

func (l *learner) learnRoles() {
	l.lackUnless(l.render(l.user(question), l.assistant(answer), l.user(sequel)).has(answer), chatfmt.AssistantRole)
	l.learnSystem()
	developer := []object{with(l.system(first), "role", "developer"), l.user(question)}
	l.Developer = l.Knows("developer") && l.render(developer...).has(first) && l.withTools(developer...).has(first)

	// A stranger stands where the assistant would, and then where the user would.
	as := func(role string) [2]prompt {
		m := with(l.user(first), "role", role)
		return [...]prompt{l.render(l.user(question), m, l.user(sequel)), l.render(l.user(question), l.assistant(answer), m)}
	}
	stranger, assistant, user := as(other), as("assistant"), as("user")
	l.lackUnless(stranger[0].has(first) && stranger[1].has(first), chatfmt.OtherRoles)
	isAssistant := stranger[0].has(first) && stranger[0] == assistant[0] && assistant[0] != user[0]
	isUser := stranger[0].has(first) && stranger[0] == user[0] && assistant[0] != user[0]
	l.MistakesRoles = isAssistant || isUser
	if isUser { // which is a fair way to tell a model what it did not say itself
		l.Words = append(l.Words, "system", "tool")
		slices.Sort(l.Words)
		l.Words = slices.Compact(l.Words)
	}
	l.MistakesLateSystem = l.Knows("system") && as("system")[0] == assistant[0] && assistant[0] != user[0]
}

func (l *learner) learnSystem() {
	system := l.system(first)
	if !l.render(system, l.user(question)).has(first) {
		l.Lacks |= chatfmt.SystemRole
		return
	}
	l.lackUnless(l.render(system, l.system(second), l.user(question)).has(first, second), chatfmt.SecondSystem)
	late := []object{l.user(question), l.assistant(answer), l.system(second), l.user(sequel)}
	l.lackUnless(l.render(late...).has(second) && l.render(append([]object{system}, late...)...).has(first, second), chatfmt.LateSystem)

	if l.render(system, l.user(question), l.assistant(answer)).has(first) {
		return
	}
	twice := l.render(system, l.user(question), l.assistant(answer), l.user(sequel))
	glue, found := twice.between(first, sequel)
	if found && twice == l.render(l.user(question), l.assistant(answer), l.user(first+glue+sequel)) {
		l.SystemGlue = glue
	}
}

// reasoned returns a message with reasoning under each of the names.
func (l *learner) reasoned(m object, names ...string) object {
	for _, name := range names {
		m = with(m, name, second)
	}
	return m
}

func (l *learner) learnReasoning() {
	// Templates keep reasoning in different places, and some only if a variable says so.
	on := object{"enable_thinking": true, "thinking": true, "preserve_thinking": true}
	shows := func(change func(object) object) (found [4]bool) {
		for i, variables := range []object{nil, on} {
			plain := l.run(variables, l.user(question), change(l.assistant(answer)))
			calling := l.run(variables, l.user(question), change(l.caller(l.call(0))), l.result(0))
			found[2*i] = plain.has(second) && !plain.has(stray)
			found[2*i+1] = calling.has(second) && !calling.has(stray)
		}
		return found
	}
	// A name is kept if it shows somewhere that none before it does, so nothing is written twice.
	var covered [4]bool
	var spelled []string
	for i, name := range []string{"reasoning_content", "thinking", "reasoning", "thought", "tool_plan"} {
		if !l.members[name] {
			continue
		}
		if i < 3 {
			spelled = append(spelled, name)
		}
		adds := false
		for place, found := range shows(func(m object) object { return l.reasoned(m, name) }) {
			adds = adds || found && !covered[place]
			covered[place] = covered[place] || found
		}
		if adds {
			l.Reasoning = append(l.Reasoning, name)
		}
	}
	if len(l.Reasoning) > 0 {
		return
	}
	if l.Knows("thinking") {
		parts := []object{{"type": "thinking", "thinking": second, "zq": stray}, l.textPart(answer)}
		l.ReasoningIsPart = shows(func(m object) object { return with(m, "content", parts) }) != [4]bool{}
	}
	if !l.ReasoningIsPart { // a variable that no probe sets may bring it out
		l.Reasoning = spelled
	}
}
