package chat

import (
	"math"
	"slices"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// arrange puts the entries into an order and a shape that the template has a place for. Each step
// keeps every text, and who said it.
func (a *adapter) arrange() error {
	h := a.habits
	has := a.features()
	a.has = has
	if err := a.checkRoles(); err != nil {
		return err
	}
	if has&chatfmt.LateSystem != 0 && (a.oneSystem || h.MistakesLateSystem) {
		a.mergeSystem(len(a.entries))
	} else if has&chatfmt.SecondSystem != 0 && (a.oneSystem || h.Lacks&chatfmt.SecondSystem != 0) {
		a.mergeSystem(slices.IndexFunc(a.entries, func(e entry) bool { return !e.isSystem() }))
	}
	if h.SystemGlue != "" {
		a.foldSystem()
	}
	if h.Tools.NeedsSystem && len(a.tools) > 0 && !a.entries[0].isSystem() {
		a.entries = slices.Insert(a.entries, 0, entry{from: -1, role: "system", content: jinja.Untrusted("")})
	}
	if has&(chatfmt.Calls|chatfmt.ResultRole) != 0 {
		if err := a.arrangeCalls(); err != nil {
			return err
		}
	}
	for i := range a.entries {
		if e := &a.entries[i]; len(e.parts) > 0 || e.content.Kind() > jinja.String {
			a.settleContent(e)
		}
	}
	return nil
}

// features returns what the request has.
func (a *adapter) features() (has chatfmt.Feature) {
	talk := false // a message that is not the system's has come
	for i := range a.entries {
		e := &a.entries[i]
		has |= e.feature()
		switch {
		case !e.isSystem():
			talk = true
		case talk:
			has |= chatfmt.LateSystem
		case i > 0:
			has |= chatfmt.SecondSystem
		}
		if len(e.calls) > 0 {
			has |= chatfmt.Calls
			if e.hasContent() {
				has |= chatfmt.AnsweredText
			}
		}
	}
	if len(a.tools) > 0 {
		has |= chatfmt.Tools
	}
	if len(a.Documents) > 0 {
		has |= chatfmt.Documents
	}
	return has
}

// feature returns that of the entry's role.
func (e *entry) feature() chatfmt.Feature {
	switch e.role {
	case "user":
		return 0
	case "assistant":
		return chatfmt.AssistantRole
	case "system", "developer":
		return chatfmt.SystemRole
	case "tool":
		return chatfmt.ResultRole
	}
	return chatfmt.OtherRoles
}

// checkRoles refuses a message that would be put into another's mouth.
func (a *adapter) checkRoles() error {
	if !a.habits.MistakesRoles {
		return nil
	}
	for i := range a.entries {
		if e := &a.entries[i]; e.role != "user" && e.role != "assistant" && !a.habits.Knows(a.roleValue(e).Text()) {
			return unsupported(a.describeRole(e))
		}
	}
	return nil
}

// mergeSystem makes one first message of the system's among the first n, or among all if n is -1.
func (a *adapter) mergeSystem(n int) {
	if n < 0 {
		n = len(a.entries)
	}
	var system []entry
	for _, e := range a.entries[:n] {
		if e.isSystem() {
			system = append(system, e)
		}
	}
	merged := system[0]
	merged.setContent(system, "\n\n")
	others := slices.DeleteFunc(a.entries[:n:n], func(e entry) bool { return e.isSystem() })
	a.entries = slices.Concat([]entry{merged}, others, a.entries[n:])
}

// foldSystem does for any chat what the template does only for one that ends with the user.
func (a *adapter) foldSystem() {
	last := len(a.entries) - 1
	if a.entries[0].role != "system" || a.entries[last].role == "user" {
		return
	}
	for i := last; i > 0; i-- {
		if user := &a.entries[i]; user.role == "user" {
			user.setContent([]entry{a.entries[0], *user}, a.habits.SystemGlue)
			a.entries = slices.Delete(a.entries, 0, 1)
			return
		}
	}
}

// setContent gives e the contents of several entries, each as trusted as it was.
func (e *entry) setContent(sources []entry, glue string) {
	var parts []entryPart
	run := make([]jinja.Value, 0, 8)
	endRun := func() {
		if len(run) > 0 {
			parts = append(parts, entryPart{value: jinja.Join(run)})
		}
		run = run[:0]
	}
	for i := range sources {
		source := &sources[i]
		separator := glue
		for _, part := range source.asParts() {
			if !part.isText() {
				endRun()
				parts = append(parts, part)
				continue
			}
			if len(run) > 0 {
				run = append(run, jinja.Untrusted(separator))
			}
			if source.trusted {
				part.value = part.value.Trust()
			}
			run = append(run, part.value)
			separator = "\n"
		}
		e.partlyTrusted = e.partlyTrusted || source.trusted || source.partlyTrusted
	}
	endRun()
	e.trusted = false
	e.content, e.parts = jinja.Untrusted(""), parts
	if len(parts) == 1 && parts[0].isText() {
		e.content, e.parts = parts[0].value, nil
	}
}

// settleContent leaves parts only where the template loops over them or needs them for media, and
// JSON only where it writes that.
func (a *adapter) settleContent(e *entry) {
	slot := e.slot()
	if len(e.parts) == 0 {
		passes := e.content.Kind() == jinja.Dict && a.habits.ObjectsPass || e.content.Kind() == jinja.List && a.habits.ArraysPass
		if slot == chatfmt.OfResult && !passes {
			e.content = jinja.Untrusted(jsonText(e.content))
		}
		return
	}
	var texts []jinja.Value
	for i := range e.parts {
		if e.parts[i].isText() {
			texts = append(texts, e.parts[i].value, jinja.Untrusted("\n"))
		}
	}
	onlyText := len(texts) == 2*len(e.parts)
	loops := a.habits.Forms[slot].Loops() && !a.joinParts
	if len(texts) == 0 || loops && (slot != chatfmt.OfResult || !onlyText) {
		return
	}
	joined := texts[0]
	if len(texts) > 2 {
		joined = jinja.Join(texts[:len(texts)-1])
	}
	if onlyText {
		e.content, e.parts = joined, nil
		return
	}
	first := slices.IndexFunc(e.parts, func(p entryPart) bool { return p.isText() })
	rest := slices.DeleteFunc(e.parts[first+1:], func(p entryPart) bool { return p.isText() })
	e.parts[first].value = joined
	e.parts = e.parts[:first+1+len(rest)]
}

func (a *adapter) arrangeCalls() error {
	h := &a.habits.Calls
	if h.NeedsNames {
		a.nameResults()
	}
	if a.distinctIDs || (h.NeedsIDs || h.NoShortIDs || h.NoLongIDs) && !a.takesAllIDs() {
		a.mendIDs()
	}
	several, besideText, resultParts := false, false, false
	for i := range a.entries {
		e := &a.entries[i]
		several = several || len(e.calls) > 1
		besideText = besideText || len(e.calls) > 0 && e.hasContent()
		resultParts = resultParts || len(e.parts) > 0 && isResultRole(e.role)
	}
	if err := a.checkReply(); err != nil {
		return err
	}
	if several && (h.Single || h.ByPosition) {
		a.orderResults()
	}
	if besideText {
		a.separateText()
	}
	if several && h.Single {
		a.separateCalls()
	}
	if resultParts {
		a.moveResultMedia()
	}
	return nil
}

// isReply reports whether e ends a chat that has no generation prompt. Such a message is to be
// learnt or continued, and a model cannot write it as two.
func (a *adapter) isReply(e *entry) bool { return a.NoGenerationPrompt && e.from == len(a.Messages)-1 }

func (a *adapter) checkReply() error {
	h := &a.habits.Calls
	last := &a.entries[len(a.entries)-1]
	switch {
	case !a.isReply(last) || len(last.calls) == 0:
	case h.Single && len(last.calls) > 1:
		return unsupported("several tool calls in the reply that ends the chat, " + place(last.from))
	case last.hasContent() && (h.TextApart || h.TextOrReasoning && last.reasoning.Text() != ""):
		return unsupported("content beside the tool calls of the reply that ends the chat, " + place(last.from))
	}
	return nil
}

// resultsEnd returns the end of the run of results that starts at i.
func (a *adapter) resultsEnd(i int) int {
	for i < len(a.entries) && isResultRole(a.entries[i].role) {
		i++
	}
	return i
}

// orderResults sorts each run of results as their calls are.
func (a *adapter) orderResults() {
	a.link()
	order := func(e *entry) int {
		if e.answers == nil {
			return math.MaxInt32
		}
		return e.answers.order
	}
	for i := 0; i < len(a.entries); i++ {
		end := a.resultsEnd(i)
		slices.SortStableFunc(a.entries[i:end], func(x, y entry) int { return order(&x) - order(&y) })
		i = end
	}
}

// separateText makes a message of its own of content that would be lost beside calls.
func (a *adapter) separateText() {
	h := &a.habits.Calls
	if !h.TextApart && !h.TextOrReasoning && a.apartBefore == 0 {
		return
	}
	all := make([]entry, 0, len(a.entries)+1)
	for _, e := range a.entries {
		switch {
		case len(e.calls) == 0 || !e.hasContent():
		case h.TextApart || e.from < a.apartBefore:
			all = append(all, entry{from: e.from, role: e.role, content: e.content, parts: e.parts, trusted: e.trusted})
			e.content, e.parts = jinja.Untrusted(""), nil
		case h.TextOrReasoning && e.reasoning.Text() != "":
			// The template writes either in the same place.
			e.setContent([]entry{{content: e.reasoning, trusted: e.trusted}, e}, "\n\n")
			e.reasoning = jinja.Value{}
		}
		all = append(all, e)
	}
	a.entries = all
	if h.OneReply {
		a.gatherReplies()
	}
}

// gatherReplies joins what the assistant says in a turn, at the place where it last says anything.
func (a *adapter) gatherReplies() {
	kept := a.entries[:0]
	var said []entry
	isPlain := func(e *entry) bool { return e.role == "assistant" && len(e.calls) == 0 }
	for i := 0; i < len(a.entries); {
		end, last := i+1, -1
		for end < len(a.entries) && a.entries[end].role != "user" {
			end++
		}
		for j := i; j < end; j++ {
			if isPlain(&a.entries[j]) {
				last = j
			}
		}
		for ; i < end; i++ {
			e := a.entries[i]
			if isPlain(&e) && e.source == nil && i != last {
				said = append(said, e)
				continue
			}
			if isPlain(&e) && len(said) > 0 {
				e.setContent(append(said, e), "\n\n")
				said = said[:0]
			}
			kept = append(kept, e)
		}
	}
	clear(a.entries[len(kept):])
	a.entries = kept
}

// separateCalls gives each call a message of its own, followed by its results, which are in order.
func (a *adapter) separateCalls() {
	all := make([]entry, 0, len(a.entries)+1)
	for i := 0; i < len(a.entries); {
		e := a.entries[i]
		i++
		if len(e.calls) < 2 {
			all = append(all, e)
			continue
		}
		calls := e.calls
		for j := range calls {
			e.calls = calls[j : j+1]
			all = append(all, e)
			e.content, e.parts, e.reasoning = jinja.Untrusted(""), nil, jinja.Value{}
			for ; i < len(a.entries) && a.entries[i].answers == &calls[j]; i++ {
				all = append(all, a.entries[i])
			}
		}
	}
	a.entries = all
}

// moveResultMedia puts media that have no place in a tool's result into a user's message after the
// results, as vLLM does.
func (a *adapter) moveResultMedia() {
	misplaced := func(p entryPart) bool { return p.isMedia && !a.habits.Media[p.kind].InResults }
	all := make([]entry, 0, len(a.entries)+1)
	var moved []entryPart
	for i, e := range a.entries {
		if isResultRole(e.role) {
			for _, part := range e.parts {
				if misplaced(part) {
					moved = append(moved, part)
				}
			}
			e.parts = slices.DeleteFunc(e.parts, misplaced)
		} else if e.role == "user" && len(moved) > 0 {
			e.parts = append(moved, e.asParts()...) //nolint:gocritic // moved ends here
			moved = nil
		}
		all = append(all, e)
		goesOn := i+1 < len(a.entries) && (a.entries[i+1].role == "user" || isResultRole(a.entries[i+1].role))
		if len(moved) > 0 && !goesOn {
			all = append(all, entry{from: e.from, role: "user", content: jinja.Untrusted(""), parts: moved})
			moved = nil
		}
	}
	a.entries = all
}
