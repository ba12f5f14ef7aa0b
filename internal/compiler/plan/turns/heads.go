package turns

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// learnHeads looks at replies to a user, to a tool's result, to another reply, and in a second round of calls.
func (l *learner) learnHeads() {
	first, _ := l.turn(l.script("uau"), 1)
	second, _ := l.turn(l.script("uauau"), 3)
	l.turns.Numbered = first.front != second.front && number.ReplaceAllString(first.front, "0") == number.ReplaceAllString(second.front, "0")
	l.learnFirstHead()
	if len(l.turns.Heads) == 0 {
		return
	}
	for _, before := range []string{"u", "uau", "uct", "ua", "uctau", "uas"} {
		l.learnOtherHeads(l.script(before))
	}
	l.learnNamedHead()
}

// fronts returns how replies of several kinds start after a script's messages, and what comes
// before the first of them.
func (l *learner) fronts(before script, replies ...string) (fronts []string, lead string) {
	for _, reply := range replies {
		s := before
		s.letters += reply
		s.tools = s.tools || strings.Contains(reply, "c")
		if t, ok := l.turn(s, len(before.letters)); ok {
			if fronts == nil {
				lead = l.unnumbered(t.lead)
			}
			// The function's name is the request's, though it is no word of one message.
			front, _, _ := strings.Cut(t.front, function)
			if reply != "n" {
				front = front[:beforeWords(lower(front))]
			}
			fronts = append(fronts, l.unnumbered(unindent(front)))
		}
	}
	return fronts, lead
}

// promptTail returns all that follows the last word of a script that asks for the generation prompt.
func (l *learner) promptTail(s script) (tail string, ok bool) {
	s.prompt = true
	p, err := l.render(s)
	tail = p.text[afterWords(p.folded):]
	if _, rest, found := strings.Cut(tail, s.says); found {
		tail = rest
	}
	return l.unnumbered(tail), err == nil
}

// opening returns what the generation prompt writes of a turn that has this lead and front.
func (l *learner) opening(before script, lead, front string) string {
	tail, _ := l.promptTail(before)
	if rest, ok := strings.CutPrefix(unindent(tail), strings.Trim(lead, blanks)); ok {
		return unindent(rest)
	}
	// The message before ends in another way when it is the last.
	longest, at := 0, len(tail)
	for i := range tail {
		if n := chatfmt.Shared(front, tail[i:]); n > 0 && n >= longest {
			longest, at = n, i
		}
	}
	return tail[at:]
}

// headOf splits an opening into what all turns start with, and the rest. Where the generation
// prompt tells nothing, all that the turns share is their header.
func headOf(opening string, fronts []string) chatfmt.Head {
	header := fronts[0]
	for _, front := range fronts[1:] {
		// A turn that starts in quite another way has no header, or one of its own.
		if n := chatfmt.Shared(header, front); n > 0 || chatfmt.Shared(opening, header) == 0 {
			header = header[:n]
		}
	}
	if opening != "" && strings.HasPrefix(header, opening) {
		header = opening
	}
	if prefill, ok := strings.CutPrefix(opening, header); ok {
		return chatfmt.Head{Text: header, Prefill: prefill}
	}
	return chatfmt.Head{Text: header}
}

func (l *learner) learnFirstHead() {
	asked := l.script("u")
	fronts, lead := l.fronts(asked, "au", "a", "r", "c")
	if len(fronts) == 0 {
		return
	}
	opening := l.opening(asked, lead, fronts[0])
	usual, _ := l.promptTail(asked)
	for _, variant := range l.variants() {
		tail, ok := l.promptTail(variant)
		if !ok || tail == usual {
			continue
		}
		l.turns.Swayed = l.turns.Swayed || variant.variables == ""
		more, _ := l.fronts(variant, "au", "r")
		fronts = append(fronts, more...)
		// What only some generation prompts write is no part of the header.
		if other := l.opening(variant, lead, fronts[0]); other != "" && strings.HasPrefix(fronts[0], other) {
			fronts = append(fronts, other)
		}
	}
	head := headOf(opening, fronts)
	l.turns.Heads = []chatfmt.Head{head}
	l.turns.Anchor = head.Text
	if trimmed := strings.TrimRight(lead, blanks); head.Text == "" && trimmed != "" {
		units := l.units(trimmed)
		l.turns.Anchor = lead[units[len(units)-1].start:]
	}
	if l.turns.Numbered {
		l.turns.Anchor = l.turns.Anchor[strings.LastIndex(l.turns.Anchor, "0")+1:]
	}
}

// maxVariants bounds the probes for each kind of switch, for a template that has very many.
const maxVariants = 24

// variants returns a user's question with each switch that might change the generation prompt:
// tools, a variable, or a text that the template looks for.
func (l *learner) variants() (scripts []script) {
	asked := l.script("u")
	for _, name := range l.variables() {
		for _, value := range []bool{true, false} {
			s := asked
			s.variables = quote(name) + ": " + strconv.FormatBool(value)
			scripts = append(scripts, s)
		}
	}
	withTools, withSystem := asked, asked
	withTools.tools = true
	withSystem.system = true
	scripts = append(scripts, withTools, withSystem)
	texts := slices.Compact(slices.Sorted(slices.Values(sought(l.Tree, nil))))
	for _, text := range texts[:min(len(texts), maxVariants)] {
		for _, s := range []script{asked, withSystem} {
			s.says = text
			scripts = append(scripts, s)
		}
	}
	return scripts
}

// sought appends the texts that a template searches strings for. A mere name is a member's.
func sought(n *jinja.Node, texts []string) []string {
	var text *jinja.Node
	switch {
	case n.Op == jinja.Compare && strings.HasSuffix(n.Kids[1].Text, "in"):
		text = &n.Kids[0]
	case n.Op == jinja.Method && len(n.Kids) > 1 && slices.Contains([]string{"startswith", "endswith", "find", "rfind", "count"}, n.Text):
		text = &n.Kids[1]
	}
	if text != nil && text.Op == jinja.StringConst && len(text.Text) < 100 && strings.Trim(text.Text, "abcdefghijklmnopqrstuvwxyz_\n") != "" {
		texts = append(texts, text.Text)
	}
	for i := range n.Kids {
		texts = sought(&n.Kids[i], texts)
	}
	return texts
}

// learnOtherHeads adds heads for the replies that start with no known one.
func (l *learner) learnOtherHeads(before script) {
	fronts, lead := l.fronts(before, "a", "r", "c")
	fronts = slices.DeleteFunc(fronts, l.hasHeader)
	if len(fronts) == 0 {
		return
	}
	opening := l.opening(before, lead, fronts[0])
	if chatfmt.Shared(opening, fronts[0]) == 0 {
		// The generation prompt would not have written this, so it is no header.
		l.addHead(chatfmt.Head{Prefill: opening})
		return
	}
	head := headOf(opening, fronts)
	if first := l.turns.Heads[0]; first.Text != "" || head.Text+head.Prefill != first.Prefill {
		l.addHead(head)
	}
	if slices.ContainsFunc(fronts, func(front string) bool { return !strings.HasPrefix(front, head.Text) }) {
		l.addHead(chatfmt.Head{})
	}
}

func (l *learner) hasHeader(front string) bool {
	// The first may come after other text, such as the end of the turn before.
	if first := l.turns.Heads[0].Text; first != "" && strings.Contains(front, first) {
		return true
	}
	return slices.ContainsFunc(l.turns.Heads, func(h chatfmt.Head) bool { return h.Text != "" && strings.HasPrefix(front, h.Text) })
}

var number = regexp.MustCompile(`\d+`)

func (l *learner) unnumbered(text string) string {
	if l.turns.Numbered {
		return number.ReplaceAllString(text, "0")
	}
	return text
}

func (l *learner) addHead(head chatfmt.Head) {
	if !slices.ContainsFunc(l.turns.Heads, func(h chatfmt.Head) bool { return h.Text == head.Text }) {
		l.turns.Heads = append(l.turns.Heads, head)
	}
}

func (l *learner) learnNamedHead() {
	fronts, _ := l.fronts(l.script("u"), "a", "n")
	if len(fronts) < 2 {
		return
	}
	name := l.unnumbered(word('n', 1))
	at := strings.Index(lower(fronts[1]), name)
	if at < 0 {
		return
	}
	first := l.turns.Heads[0]
	after := strings.TrimSuffix(fronts[1][at+len(name):], strings.TrimPrefix(fronts[0], first.Text))
	// With nothing after it, a name could not be told from the content. The proof then finds that.
	if after != "" {
		l.turns.Heads = append(l.turns.Heads, chatfmt.Head{Text: fronts[1][:at], Named: true, AfterName: after, Prefill: first.Prefill})
	}
}

// learnFirstTurnsHeads is for headers that start by ending the turn before, where there is none.
func (l *learner) learnFirstTurnsHeads() {
	for _, head := range l.turns.Heads {
		for _, closer := range l.turns.Closers {
			if rest, ok := strings.CutPrefix(head.Text, closer); ok && !isBlank(rest) {
				head.Text = unindent(rest)
				l.turns.Heads = append(l.turns.Heads, head)
			}
		}
	}
}
