package chat

import (
	"strconv"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/internal/jinja"
)

// A turnCutter finds the model's part of what a template wrote for the assistant's messages. It
// looks for headers and ends in the template's own text alone, so a request cannot spell one.
type turnCutter struct {
	*chatfmt.Turns
	template *Template
	request  *Request

	text      string
	untrusted []int // the request's ranges, even if it is Trusted
	cursor    int   // into untrusted, near the last place that was asked about
	ranges    []int // the result

	prefill      jinja.Text // of this request's generation prompt
	asked, known bool       // the template has been asked for that, and has told
}

const (
	blanks   = " \t\r\n"
	numerals = "0123456789"
)

func (k *turnCutter) cutAll(stretches []jinja.Stretch) error {
	var last jinja.Turn
	for i := 0; i < len(stretches); i++ {
		s := stretches[i]
		if !s.Turn.IsAssistants() {
			continue
		}
		// A loop that only looks at other messages may write its indentation.
		for j := i + 1; j < len(stretches); j++ {
			if next := stretches[j]; next.Turn == s.Turn && k.isOwn(stretches[j-1].End, next.Start) {
				s.End = next.End
				i = j
			} else if next.Turn < s.Turn || next.Turn.IsAssistants() || !k.isBlank(next.Start, next.End) {
				break
			}
		}
		s.End = min(s.End, len(k.text))
		if s.Start >= s.End || k.isBlank(s.Start, s.End) {
			continue
		}
		if len(k.Heads) == 0 {
			k.ranges = append(k.ranges, s.Start, s.End)
		} else if err := k.cutTurn(s.Start, s.End, s.Turn == last); err != nil {
			return err
		}
		last = s.Turn
	}
	return nil
}

// cutTurn takes a turn or, if resumed, the rest of one that another role has interrupted.
func (k *turnCutter) cutTurn(start, end int, resumed bool) error {
	at, found := k.afterHead(start, end)
	if !found && !resumed {
		// The first turn may start with the template's preamble.
		first := end
		for i := range k.Heads {
			header, _ := k.findHead(&k.Heads[i], start, end)
			first = min(first, header)
		}
		if at, found = k.afterHead(first, end); !found || first == end {
			return k.doubt("has a header that the template's other turns lack", start)
		}
	}
	for inner := false; ; inner = true {
		next, after := k.findHead(&k.Heads[0], at, end)
		isPrompt := inner && next == end && k.mayHoldPrompt(end) && k.isOwn(at, end)
		if err := k.cutReply(at, next, isPrompt); err != nil || next == end {
			return err
		}
		at = k.afterPrefill(after, end, &k.Heads[0])
	}
}

// mayHoldPrompt reports whether a turn that ends here may have written the generation prompt too.
func (k *turnCutter) mayHoldPrompt(end int) bool {
	return !k.request.NoGenerationPrompt && k.isBlank(end, len(k.text))
}

// cutReply takes text that has no header. If it may be the generation prompt, it needs an end.
func (k *turnCutter) cutReply(start, end int, mayBePrompt bool) error {
	if k.request.Continue != "" && end == len(k.text) {
		k.add(start, end)
		return nil
	}
	cut, tail := -1, start // after the end marker, and after the request's last text
	for at := start; at < end; at = k.skipRequests(at, end) {
		own := k.own(at, end)
		n, inner := k.lastEnd(own)
		tail = at
		at += len(own)
		if n > 0 && (at == end || !inner && k.mayHoldPrompt(end)) {
			cut = tail + n
			break
		}
		if n > 0 && !inner {
			return k.doubt("goes on after the token that ends it", start)
		}
		if at < end {
			tail = end
		}
	}
	switch {
	case cut >= 0:
		k.add(start, cut)
	case !mayBePrompt:
		k.add(start, k.unmarkedEnd(tail, end))
	}
	return nil
}

// lastEnd returns where the last end marker in text ends, or zero.
func (k *turnCutter) lastEnd(text string) (n int, inner bool) {
	for _, e := range k.Ends {
		if i := strings.LastIndex(text[n:], e.Text); i >= 0 {
			n += i + len(e.Text)
			inner = e.Inner
		}
	}
	return n, inner
}

// unmarkedEnd ends a reply that has no end marker. From tail on it is the template's text.
func (k *turnCutter) unmarkedEnd(tail, end int) int {
	after := k.own(end, len(k.text))
	next := strings.TrimLeft(after, blanks)
	for _, closer := range k.Closers {
		if strings.HasPrefix(next, closer) {
			return end + len(after) - len(next) + len(closer)
		}
	}
	own := k.text[tail:end]
	if k.Ended {
		own = strings.TrimRight(own, blanks)
	}
	return tail + len(strings.TrimSuffix(own, k.Lead))
}

func (k *turnCutter) add(start, end int) {
	if n := len(k.ranges); n > 0 {
		start = max(start, k.ranges[n-1])
	}
	if start < end {
		k.ranges = append(k.ranges, start, end)
	}
}

func (k *turnCutter) doubt(what string, at int) error {
	return noMask("the assistant's turn at byte " + strconv.Itoa(at) + " of the prompt " + what)
}

// afterHead returns where the model starts a turn, by the longest head that the turn starts with.
func (k *turnCutter) afterHead(start, end int) (at int, found bool) {
	own := k.own(start, end)
	header := strings.TrimLeft(own, blanks)
	indented := start + len(own) - len(header)
	var best *chatfmt.Head
	resembles := false
	at = start
	for i := range k.Heads {
		head := &k.Heads[i]
		if head.Text == "" && !head.Named {
			if best == nil {
				best = head
			}
		} else if after := k.matchHead(head, indented, end); after > at {
			best, at = head, after
		} else {
			resembles = resembles || chatfmt.Shared(head.Text, header) > 0
		}
	}
	if best == nil || at == start && resembles {
		return start, false
	}
	return k.afterPrefill(at, end, best), true
}

// matchHead returns where a head that starts here ends, or -1.
func (k *turnCutter) matchHead(head *chatfmt.Head, at, end int) int {
	n := k.match(head.Text, k.own(at, end))
	if n < 0 {
		return -1
	}
	at += n
	if !head.Named {
		return at
	}
	after := k.skipRequests(at, end)
	if n = k.match(head.AfterName, k.own(after, end)); n < 0 || after == at && head.Text == "" {
		return -1
	}
	return after + n
}

// match returns the length of the start of text that is a part of a head, or -1.
func (k *turnCutter) match(pattern, text string) int {
	if strings.HasPrefix(text, pattern) {
		return len(pattern)
	}
	if !k.Numbered {
		return -1
	}
	rest := text
	for pattern != "" && rest != "" {
		switch {
		case pattern[0]-'0' <= 9 && rest[0]-'0' <= 9:
			pattern, rest = strings.TrimLeft(pattern, numerals), strings.TrimLeft(rest, numerals)
		case pattern[0] == rest[0]:
			pattern, rest = pattern[1:], rest[1:]
		default:
			return -1
		}
	}
	if pattern != "" {
		return -1
	}
	return len(text) - len(rest)
}

// findHead returns the first place from at on where a head stands, or end twice.
func (k *turnCutter) findHead(head *chatfmt.Head, at, end int) (start, after int) {
	key := head.Text
	if k.Numbered {
		key, _, _ = strings.Cut(key, "0")
	}
	for key != "" && at < end {
		own := k.own(at, end)
		i := strings.Index(own, key)
		if i < 0 {
			at = k.skipRequests(at+len(own), end)
			continue
		}
		if after := k.matchHead(head, at+i, end); after >= 0 {
			return at + i, after
		}
		at += i + 1
	}
	return end, end
}

// afterPrefill skips as much of a turn as the generation prompt would have written.
func (k *turnCutter) afterPrefill(at, end int, head *chatfmt.Head) int {
	own := k.own(at, end)
	if own == "" {
		return at
	}
	prefill := head.Prefill
	if prefill == k.Heads[0].Prefill && (k.Swayed || k.request.setsVariables()) {
		if !k.asked {
			k.askPrefill()
		}
		if k.known {
			prefill = k.prefill.String()
		}
	}
	return at + prefilled(prefill, own)
}

// prefilled returns how much of text is the start of prefill, and then its end. A history may be
// spaced in another way than the generation prompt, or close reasoning that it never opened.
func prefilled(prefill, text string) int {
	n := chatfmt.Shared(prefill, text)
	rest := strings.TrimLeft(text[n:], blanks)
	if spaced := chatfmt.Shared(prefill, rest); n == 0 && spaced > 0 {
		return len(text) - len(rest) + prefilled(prefill, rest)
	}
	solid := len(strings.TrimRight(prefill, blanks))
	for i := n; i < solid; i++ {
		if (prefill[i] == '<' || prefill[i] == '[') && strings.HasPrefix(rest, prefill[i:solid]) {
			return len(text) - len(rest) + chatfmt.Shared(prefill[i:], rest)
		}
	}
	return n
}

// setsVariables reports whether r has any that a generation prompt might read.
func (r *Request) setsVariables() bool {
	return len(r.Variables) > 0 || r.effort.Kind() != jinja.Undefined
}

// askPrefill renders the generation prompt of one reply, and that stands for all: one rendering
// for each would take quadratic time. It is the first reply if only variables matter, else the last.
func (k *turnCutter) askPrefill() {
	k.asked = true
	shorter := *k.request
	n := 0
	for i := 1; i < len(shorter.Messages) && (n == 0 || k.Swayed); i++ {
		if isAssistant(shorter.Messages[i].Role) && shorter.Messages[i-1].Role == "user" {
			n = i
		}
	}
	if n == 0 || k.Anchor == "" {
		return
	}
	shorter.Messages = shorter.Messages[:n]
	shorter.NoGenerationPrompt = false
	shorter.Continue = ""
	// If the template refuses this, the usual prefill stands.
	_ = k.template.render(&shorter, func(t *jinja.Text) {
		prompt := t.String()
		if n := len(t.Untrusted); n > 0 {
			prompt = prompt[t.Untrusted[n-1]:]
		}
		if i := strings.LastIndex(prompt, k.Anchor); i >= 0 {
			k.prefill.Bytes = append(k.prefill.Bytes[:0], prompt[i+len(k.Anchor):]...)
			k.known = true
		}
	})
}

// seek returns the first of the request's ranges that ends after an offset, or the text's end twice.
func (k *turnCutter) seek(at int) (start, end int) {
	for k.cursor > 0 && k.untrusted[k.cursor-1] > at {
		k.cursor -= 2
	}
	for ; k.cursor < len(k.untrusted); k.cursor += 2 {
		if k.untrusted[k.cursor+1] > at {
			return k.untrusted[k.cursor], k.untrusted[k.cursor+1]
		}
	}
	return len(k.text), len(k.text)
}

// own returns the template's text from an offset up to the request's next, or to end.
func (k *turnCutter) own(at, end int) string {
	next, _ := k.seek(at)
	return k.text[at:max(at, min(next, end))]
}

// skipRequests returns the first offset from at on that is not the request's, or end.
func (k *turnCutter) skipRequests(at, end int) int {
	if start, after := k.seek(at); start <= at {
		return min(after, end)
	}
	return at
}

// isOwn reports whether there is only the template's text between two offsets.
func (k *turnCutter) isOwn(start, end int) bool {
	next, _ := k.seek(start)
	return start >= min(end, len(k.text)) || next >= min(end, len(k.text))
}

// isBlank reports whether that is all white space too.
func (k *turnCutter) isBlank(start, end int) bool {
	text := k.text[min(start, len(k.text)):min(end, len(k.text))]
	return strings.TrimLeft(text, blanks) == "" && k.isOwn(start, end)
}
