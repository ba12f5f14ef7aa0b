package turns

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/probe"
	"github.com/tokgen/tokgen/runtime/chat"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A script is a probe, with a letter for each message:
//
//	s, u, t  the system's, the user's, and a tool's result
//	a        the assistant's
//	r, n     the same with reasoning, or with a name
//	c, d     a call, and two
//	e, f     a call with content, or with reasoning
type script struct {
	letters          string
	system           bool   // it starts with a system message that has no letter
	tools, documents bool   // it offers some
	parts            bool   // content is a list of them
	prompt           bool   // it asks for the generation prompt
	needs, variables string // members of a JSON object: those that the template must have, and more
	says             string // more for the system and the user to say
}

func (l *learner) script(letters string) script {
	s := l.base
	s.letters = letters
	s.system = s.system && letters[0] != 's'
	s.tools = s.tools || strings.ContainsAny(letters, "cdef")
	return s
}

// word returns what is planted in message i. Its kind is the letter of the role, or else
// r for reasoning, v for an argument, or n for a name.
func word(kind byte, i int) string { return fmt.Sprintf("zq%c%02dx", kind, i) }

var (
	anyWord   = regexp.MustCompile(`zq[a-z]\d\dx`)
	replyWord = regexp.MustCompile(`zq[arv]\d\dx`)
)

const (
	function = "zqfunction"
	tools    = `[{"type": "function", "function": {"name": "` + function + `", "description": "zqd00x",
		"parameters": {"type": "object", "properties": {"key": {"type": "string", "description": "zqd01x"}}, "required": ["key"]}}}]`
)

func (s script) request() *chat.Request {
	body := `{"messages": [` + strings.Join(s.messages(), ", ") + `], "add_generation_prompt": ` + strconv.FormatBool(s.prompt)
	if s.tools {
		body += `, "tools": ` + tools
	}
	if s.documents {
		body += `, "documents": [{"title": "zqd02x", "text": "zqd03x"}]`
	}
	if members := strings.Trim(s.needs+", "+s.variables, ", "); members != "" {
		body += `, "chat_template_kwargs": {` + members + "}"
	}
	return probe.Request(body + "}")
}

func (s script) messages() (messages []string) {
	add := func(role, text string, members ...string) {
		if role == "system" || role == "user" {
			text = strings.TrimSuffix(text+" "+s.says, " ")
		}
		content := quote(text)
		if s.parts {
			content = `[{"type": "text", "text": ` + content + "}]"
		}
		members = slices.Insert(members, 0, `"role": `+quote(role), `"content": `+content)
		messages = append(messages, "{"+strings.Join(members, ", ")+"}")
	}
	if s.system {
		add("system", word('s', 99))
	}
	var awaited []string // ids of calls
	calls := func(i, n int) string {
		var all []string
		for range n {
			id := fmt.Sprintf("call%03d%02d", i, len(awaited)) // some templates want nine letters and digits
			awaited = append(awaited, id)
			arguments := `{"key": "` + word('v', i) + `"}`
			all = append(all, fmt.Sprintf(`{"id": %q, "type": "function", "function": {"name": %q, "arguments": %q}}`, id, function, arguments))
		}
		return `"tool_calls": [` + strings.Join(all, ", ") + "]"
	}
	for i, letter := range []byte(s.letters) {
		reasoning := `"reasoning_content": ` + quote(word('r', i))
		switch letter {
		case 's':
			add("system", word('s', i))
		case 'u':
			add("user", word('u', i))
		case 't':
			add("tool", word('t', i), `"tool_call_id": `+quote(awaited[0]), `"name": `+quote(function))
			awaited = awaited[1:]
		case 'a':
			add("assistant", word('a', i))
		case 'r':
			add("assistant", word('a', i), reasoning)
		case 'n':
			add("assistant", word('a', i), `"name": `+quote(word('n', i)))
		case 'c':
			add("assistant", "", calls(i, 1))
		case 'd':
			add("assistant", "", calls(i, 2))
		case 'e':
			add("assistant", word('a', i), calls(i, 1))
		case 'f':
			add("assistant", "", reasoning, calls(i, 1))
		}
	}
	return messages
}

// quote returns a short text as JSON.
func quote(text string) string {
	data, _ := chat.Text(strings.ToValidUTF8(text, "")).MarshalJSON() // only a long one fails
	return string(data)
}

// A sample is a probe's prompt, and its mask.
type sample struct {
	text   string
	folded string // in lower case, for finding words in
	spans  []tok.Span
}

// lower keeps all offsets.
func lower(text string) string {
	folded := []byte(text)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

// errRefused is the template's refusal of a probe, whatever its mask would be.
var errRefused = errors.New("the template refuses the probe")

// render gives a probe to the template as it came, if it cannot be adapted.
func (l *learner) render(s script) (sample, error) {
	r := s.request()
	for _, r.Verbatim = range []bool{false, true} {
		if l.runaway != nil {
			break
		}
		text, spans, err := l.Chat().RenderMasked(r)
		if err == nil {
			return sample{text, lower(text), spans}, nil
		}
		if e, ok := errors.AsType[*chat.Error](err); ok && e.Limit {
			l.runaway = errors.New("the template passes a limit: " + e.Message)
		}
		if errors.Is(err, chat.ErrUnsupported) && len(l.Ways.Turns.Heads) > 0 {
			if _, other := l.Render(r); other == nil {
				return sample{}, err
			}
		}
	}
	return sample{}, errRefused
}

// A turn is the assistant's in a sample, cut at its words.
type turn struct {
	lead   string // from the word before, up to the turn
	front  string // up to its first word
	middle string // from there to its last
	tail   string // after that
	follow string // from its end up to the next word
}

// turn renders a script, and returns the first stretch of message i that has a word of the reply.
func (l *learner) turn(s script, i int) (t turn, found bool) {
	p, err := l.render(s)
	if err != nil {
		return t, false
	}
	for _, span := range p.spans {
		words := replyWord.FindAllStringIndex(p.folded[span.Start:span.End], -1)
		if len(words) == 0 || !strings.HasSuffix(p.folded[:span.Start+words[0][1]], word(0, i)[3:]) {
			continue
		}
		first, last := span.Start+words[0][0], span.Start+words[len(words)-1][1]
		return turn{
			lead:   p.text[afterWords(p.folded[:span.Start]):span.Start],
			front:  p.text[span.Start:first],
			middle: p.text[first:last],
			tail:   p.text[last:span.End],
			follow: p.text[span.End:][:beforeWords(p.folded[span.End:])],
		}, true
	}
	return t, false
}

// beforeWords returns where the first word starts, or the text's length.
func beforeWords(folded string) int {
	if first := anyWord.FindStringIndex(folded); first != nil {
		return first[0]
	}
	return len(folded)
}

// afterWords returns where the last word ends, or zero.
func afterWords(folded string) int {
	words := anyWord.FindAllStringIndex(folded, -1)
	if len(words) == 0 {
		return 0
	}
	return words[len(words)-1][1]
}

const blanks = " \t\r\n"

func isBlank(text string) bool { return strings.Trim(text, blanks) == "" }

func unindent(text string) string { return strings.TrimLeft(text, blanks) }
