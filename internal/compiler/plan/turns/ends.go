package turns

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A unit is a marker, a word or a sign of a template's text.
type unit struct {
	start, end int
	marker     bool // a control token, or a tag that could be one with another tokenizer
	stop       bool // the source says that it ends a completion
}

var unitPattern = regexp.MustCompile(`(<[^<>\n]{1,60}>|\[[^\[\]\s"'{}(),]{2,40}\])|[^\s<\[]+|\S`)

// units splits a text, and leaves out its white space.
func (l *learner) units(text string) (units []unit) {
	stops := l.Tokenizer.StopIDs()
	done := 0
	ordinary := func(end int) {
		for _, m := range unitPattern.FindAllStringSubmatchIndex(text[done:end], -1) {
			u := unit{start: done + m[0], end: done + m[1], marker: m[2] >= 0}
			u.stop = text[u.start:u.end] == l.Tokens["eos_token"]
			u.marker = u.marker || u.stop
			units = append(units, u)
		}
	}
	ids, spans := l.Tokenizer.With(tok.Options{ParseSpecial: true}).EncodeSpans(text)
	for i, id := range ids {
		spelling, _ := l.Tokenizer.Token(id)
		at := strings.Index(text[spans[i].Start:spans[i].End], spelling)
		if start := spans[i].Start + at; l.Tokenizer.IsControl(id) && at >= 0 && start >= done && !isBlank(spelling) {
			ordinary(start)
			done = start + len(spelling)
			units = append(units, unit{start, done, true, slices.Contains(stops, id) || spelling == l.Tokens["eos_token"]})
		}
	}
	ordinary(len(text))
	return units
}

func (u unit) of(text string) string { return text[u.start:u.end] }

func isStop(u unit) bool { return u.stop }

// learnEnds starts from a reply that a user answers, where an end is most clearly the turn's own.
func (l *learner) learnEnds() {
	answered, _ := l.turn(l.script("uau"), 1)
	l.learnFirstEnd(answered)
	middles := []string{answered.middle}
	for _, letters := range []string{"ua", "ur", "uc", "ud", "uct", "ue", "uf", "uaa", "ucta"} {
		t, ok := l.turn(l.script(letters), 1)
		if !ok {
			continue
		}
		middles = append(middles, t.middle)
		l.learnOtherEnd(t, strings.ContainsAny(letters, "cdef"))
	}
	for i := range l.turns.Ends {
		e := &l.turns.Ends[i]
		e.Inner = slices.ContainsFunc(middles, func(middle string) bool { return strings.Contains(middle, e.Text) })
	}
}

func (l *learner) learnFirstEnd(t turn) {
	tail := l.units(t.tail)
	if i := slices.IndexFunc(tail, isStop); i >= 0 {
		l.addEnd(tail[i].of(t.tail))
		return
	}
	follow := l.units(t.follow)
	if len(follow) > 0 && follow[0].stop && l.addCloser(t, true) {
		return
	}
	// The turn may have written the start of the next: a text's first token, or the user's header.
	own := strings.TrimRight(t.tail, blanks)
	lead := l.usersHeaderIn(t)
	own = strings.TrimSuffix(own[:len(own)-len(lead)], l.Tokens["bos_token"])
	units := l.units(own)
	switch {
	case len(units) > 0 && units[len(units)-1].marker:
		l.addEnd(units[len(units)-1].of(own))
	case len(units) == 0 && lead != "" && tail[0].marker:
		l.addEnd(tail[0].of(t.tail))
	case len(units) == 0 && lead == "":
		l.addCloser(t, true)
	default:
		l.turns.Ended = true
		l.turns.Lead = lead
	}
}

// chatStart returns what comes before a chat's first word, without the first token of any text.
func (l *learner) chatStart() string {
	p, _ := l.render(l.script("u"))
	return strings.Trim(strings.TrimPrefix(unindent(p.text[:beforeWords(p.folded)]), l.Tokens["bos_token"]), blanks)
}

// usersHeaderIn returns what the end of a turn's tail has of the user's header, without white space.
func (l *learner) usersHeaderIn(t turn) string {
	tail := strings.TrimRight(t.tail, blanks)
	header := l.chatStart()
	between := strings.TrimRight(t.tail+t.follow, blanks)
	if header != "" && strings.HasSuffix(between, header) {
		return tail[min(len(between)-len(header), len(tail)):]
	}
	// With no header of its own, the user's turn starts with the last line or marker of this one,
	// if the chat's first turn does so too.
	if units := l.units(tail); isBlank(t.follow) && len(units) > 1 && strings.HasSuffix(header, units[len(units)-1].of(tail)) {
		for _, u := range units[1:] {
			if strings.HasSuffix(header, tail[u.start:]) {
				return tail[u.start:]
			}
		}
	}
	return ""
}

func (l *learner) learnOtherEnd(t turn, calls bool) {
	tail, follow := l.units(t.tail), l.units(t.follow)
	isEnd := func(text string) bool {
		return slices.ContainsFunc(l.turns.Ends, func(e chatfmt.End) bool { return e.Text == text })
	}
	stop := slices.IndexFunc(tail, isStop)
	switch {
	case slices.ContainsFunc(tail, func(u unit) bool { return isEnd(u.of(t.tail)) }):
	case stop >= 0:
		l.addEnd(tail[stop].of(t.tail))
	case len(follow) > 0 && (follow[0].stop || isEnd(follow[0].of(t.follow))), !l.turns.Ended:
		l.addCloser(t, false)
	case len(tail) > 0 && tail[len(tail)-1].marker && (!calls || len(l.turns.Ends) > 0):
		l.addEnd(tail[len(tail)-1].of(t.tail))
	}
}

func (l *learner) addEnd(text string) {
	l.turns.Ends = append(l.turns.Ends, chatfmt.End{Text: text})
	l.turns.Ended = l.turns.Ended || len(l.turns.Closers) == 0
}

// addCloser takes the marker that follows a turn for its end, unless a whole text or the assistant's
// header starts with it: the model would not stop at that. A header may start by ending the turn
// before, though, and then an answered reply shows it and the chat's first turn does not.
func (l *learner) addCloser(t turn, answered bool) (added bool) {
	follow := l.units(t.follow)
	if len(follow) == 0 || !follow[0].marker {
		return false
	}
	closer := follow[0].of(t.follow)
	inHeader := strings.HasPrefix(l.turns.Heads[0].Text, closer) && (!answered || strings.HasPrefix(l.chatStart(), closer))
	// One token may both begin and end a text. It then ends a turn that has no marker of its own.
	ends := follow[0].stop && !slices.ContainsFunc(l.units(t.tail), func(u unit) bool { return u.marker })
	if inHeader || closer == l.Tokens["bos_token"] && !ends || slices.Contains(l.turns.Closers, closer) {
		return false
	}
	l.turns.Closers = append(l.turns.Closers, closer)
	return true
}
