package habits

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// A setting renders a chat in which one message has the content.
type setting func(content any) prompt

// settings returns the places of a slot that templates treat in different ways.
func (l *learner) settings(slot chatfmt.Slot) []setting {
	ask, reply := l.user(question), l.assistant(answer)
	switch slot {
	case chatfmt.OfSystem:
		return []setting{
			func(c any) prompt { return l.render(message("system", c), ask) },
			func(c any) prompt { return l.withTools(message("system", c), ask) },
			func(c any) prompt { return l.render(ask, reply, message("system", c), l.user(sequel)) },
		}
	case chatfmt.OfUser:
		return []setting{
			func(c any) prompt { return l.render(message("user", c)) },
			func(c any) prompt { return l.withTools(l.system(other), message("user", c)) },
			func(c any) prompt { return l.render(ask, reply, message("user", c)) },
		}
	case chatfmt.OfAssistant:
		return []setting{
			func(c any) prompt { return l.render(ask, message("assistant", c), l.user(sequel)) },
			func(c any) prompt { return l.render(ask, message("assistant", c)) },
		}
	case chatfmt.BesideCalls:
		return []setting{func(c any) prompt { return l.withTools(ask, with(l.caller(l.call(0)), "content", c), l.result(0)) }}
	default:
		return []setting{func(c any) prompt { return l.withTools(ask, l.caller(l.call(0)), with(l.result(0), "content", c)) }}
	}
}

func (l *learner) learnTextKey() {
	if l.Forms[chatfmt.OfUser] != chatfmt.OnlyText || !l.Knows("text") {
		return
	}
	for _, l.TextKey = range []string{"", "content"} {
		if p := l.render(message("user", []object{l.textPart(first)})); p.has(first) && !p.has(stray) {
			return
		}
	}
	l.TextKey = ""
}

func (l *learner) learnForms(slots ...chatfmt.Slot) {
	for _, slot := range slots {
		l.Forms[slot] = l.formOf(slot)
	}
}

func (l *learner) learnJSONResults() {
	result := l.settings(chatfmt.OfResult)[0]
	passes := func(p prompt) bool { return p.has(first, key) && !p.has("'"+key+"'") }
	l.ObjectsPass = passes(result(object{key: first}))
	l.ArraysPass = passes(result([]object{{key: first}}))
}

func (l *learner) formOf(slot chatfmt.Slot) chatfmt.Form {
	written, takesText, takesParts, loops := false, true, true, true
	for _, render := range l.settings(slot) {
		text := render(first).has(first)
		p := render([]object{l.textPart(first), l.textPart(second)})
		_, inOrder := p.between(first, second)
		parts := p.has(first) && !p.has(stray) && !p.has("'"+first+"'") && !p.has(`["`+first+`"`)
		if text || parts {
			written = true
			takesText = takesText && text
			takesParts = takesParts && parts
			loops = loops && parts && inOrder
		}
	}
	switch {
	case !written:
		return l.Forms[slot]
	case loops && takesText:
		return chatfmt.TextOrParts
	case loops:
		return chatfmt.OnlyParts
	case takesParts && !takesText:
		return chatfmt.OnePart
	}
	return chatfmt.OnlyText
}

// spellings has the types that templates test for.
var spellings = [chatfmt.MediaKinds][]string{
	chatfmt.Image: {"image", "image_url", "input_image"},
	chatfmt.Audio: {"audio", "audio_url", "input_audio"},
	chatfmt.Video: {"video", "video_url", "input_video"},
	chatfmt.File:  {"file", "document", "input_file"},
}

func (l *learner) learnMedia() {
	for kind := range chatfmt.MediaKinds {
		l.Media[kind] = l.mediumOf(kind)
	}
}

// mediumOf prefers a shape whose address the template writes, and else the one with the least in it.
func (l *learner) mediumOf(kind chatfmt.MediaKind) (found chatfmt.Medium) {
	inUser := l.settings(chatfmt.OfUser)[0]
	for _, m := range l.shapes(kind) {
		m.WritesAddress = inUser(l.withMedia(&m, 1)).has(address)
		isBetter := found.Type == "" || m.WritesAddress && !found.WritesAddress
		if isBetter && l.tellsApart(kind, &m, inUser) && l.findPlaceholder(&m, inUser) {
			found = m
		}
	}
	if found.Type != "" {
		inResult := l.settings(chatfmt.OfResult)[0]
		with := func(n int) prompt { return inResult(l.withMedia(&found, n)) }
		found.InResults = with(1).has(first) && countsUp(&found, with(0), with(1), with(2))
	}
	return found
}

// shapes returns those of a part that the template may be testing for.
func (l *learner) shapes(kind chatfmt.MediaKind) (all []chatfmt.Medium) {
	for i, spelling := range spellings[kind] {
		// A template that takes any other part for an image does not spell the word.
		if !l.members[spelling] && (kind != chatfmt.Image || i > 0) {
			continue
		}
		for _, member := range []string{"", spelling, "url"} {
			if member == "" || l.members[member] {
				all = append(all, chatfmt.Medium{Type: spelling, Member: member})
			}
		}
	}
	return all
}

// tellsApart reports whether a part gives more than any part would. One that is not text may pass for
// an image, but for nothing else.
func (l *learner) tellsApart(kind chatfmt.MediaKind, m *chatfmt.Medium, render setting) bool {
	decoy := object{"type": other}
	if kind == chatfmt.Image {
		decoy = l.textPart("")
	}
	return render(l.withMedia(m, 1)) != render([]object{l.textPart(first), decoy, l.textPart(second)})
}

// withMedia returns content that has n media parts between texts.
func (l *learner) withMedia(m *chatfmt.Medium, n int) []object {
	part := object{"type": m.Type, "zq": stray}
	if strings.HasSuffix(m.Member, "_url") {
		part[m.Member] = object{"url": address}
	} else if m.Member != "" {
		part[m.Member] = address
	}
	parts := []object{l.textPart(first)}
	for range n {
		parts = append(parts, part)
	}
	return append(parts, l.textPart(second))
}

var digits = regexp.MustCompile(`\d+`)

// findPlaceholder sets m's to what one more part adds to a prompt, and reports whether there is one.
func (l *learner) findPlaceholder(m *chatfmt.Medium, render setting) bool {
	none, one, two := render(l.withMedia(m, 0)), render(l.withMedia(m, 1)), render(l.withMedia(m, 2))
	if one == "" || one.has(stray) {
		return false
	}
	// What a part adds may include a separator, which one at an end of the content lacks.
	three := l.withMedia(m, 1)
	atEnds := []prompt{render(three[:2]), render(three[1:])}
	isMissing := func(p prompt) bool { return p != "" && count(m, p) == 0 }
	for _, strict := range []bool{true, false} {
		for _, text := range []string{addition(none, one), addition(one, two)} {
			text, m.Closer, _ = strings.Cut(text, address)
			for _, run := range runsOfTags(text) {
				for _, m.Placeholder = range [][]string{{run}, digits.Split(run, -1)} {
					if m.Placeholder[0] != "" && (!strict || !slices.ContainsFunc(atEnds, isMissing)) && countsUp(m, none, one, two) {
						return true
					}
				}
			}
		}
	}
	return false
}

// runsOfTags returns a text, and then it without more and more of the tags at its ends.
func runsOfTags(text string) []string {
	tags := strings.SplitAfter(strings.TrimSuffix(text, ">"), ">")
	if !strings.HasSuffix(text, ">") {
		return []string{text}
	}
	tags[len(tags)-1] += ">"
	var runs []string
	for left := range min(len(tags), 4) {
		for start := range left + 1 {
			runs = append(runs, strings.TrimSpace(strings.Join(tags[start:start+len(tags)-left], "")))
		}
	}
	return runs
}

// addition returns what longer has in addition, without the white space around it.
func addition(shorter, longer prompt) string {
	a, b := string(shorter), string(longer)
	// Where other things change too, only what is between the texts counts.
	inShorter, _ := shorter.between(first, second)
	if inLonger, found := longer.between(first, second); found && inLonger != inShorter {
		a, b = inShorter, inLonger
	}
	start, end := 0, len(b)
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for rest := len(a); rest > start && end > start && a[rest-1] == b[end-1]; rest-- {
		end--
	}
	// If it starts as what follows it does, it may as well lie further left. Tags tell where.
	for left := 0; start < end && left <= start && (left == 0 || b[start-left] == b[end-left]); left++ {
		if text := strings.TrimSpace(b[start-left : end-left]); isTags.MatchString(text) {
			return text
		}
	}
	return strings.TrimSpace(b[start:end])
}

var isTags = regexp.MustCompile(`(?s)^[<\[].*[>\]]$`)

// countsUp reports whether each part gives one placeholder, in prompts that have none, one and two. A
// template may refuse a second, or leave it out.
func countsUp(m *chatfmt.Medium, none, one, two prompt) bool {
	base := count(m, none)
	return !one.has(stray) && count(m, one) == base+1 && (count(m, two) == base+2 || two == "" || two == one)
}

func count(m *chatfmt.Medium, p prompt) (n int) {
	for text := string(p); ; n++ {
		_, end := m.Find(text)
		if end < 0 {
			return n
		}
		text = text[end:]
	}
}
