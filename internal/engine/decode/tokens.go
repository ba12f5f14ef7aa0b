package decode

import "strings"

// SpaceWords puts a space before each token after the first, unless the token starts with
// Prefix, which is then removed. No token starts with an empty Prefix.
type SpaceWords struct{ Prefix string }

func (s *SpaceWords) write(l *link, text string) {
	if l.tokens == 0 || l.decided {
		l.next.write(text)
		return
	}
	text = l.hold(text)
	if len(text) < len(s.Prefix) && strings.HasPrefix(s.Prefix, text) {
		return
	}
	l.decided = true
	text, continues := strings.CutPrefix(text, s.Prefix)
	if !continues || s.Prefix == "" {
		l.next.write(" ")
	}
	l.next.write(text)
}

func (s *SpaceWords) end(l *link) {
	if l.tokens > 0 && !l.decided {
		l.next.write(" ")
		l.next.write(view(l.held))
	}
	l.next.end()
}

// StripEnds removes up to Start copies of Char from the start of each token, and up to
// Stop from its end.
type StripEnds struct {
	Char        string
	Start, Stop int
}

func (s *StripEnds) write(l *link, text string) {
	for !l.decided && text != "" {
		rest, found := strings.CutPrefix(text, s.Char)
		if l.decided = !found || l.count == s.Start; l.decided {
			l.count = 0
		} else {
			text = rest
			l.count++
		}
	}
	if text == "" {
		return
	}
	// From here on, l.count is the number of trailing copies that are held back.
	trailing := 0
	for trailing < s.Stop && strings.HasSuffix(text, s.Char) {
		text = text[:len(text)-len(s.Char)]
		trailing++
	}
	stay := 0
	if text == "" {
		stay = min(l.count, s.Stop-trailing)
	}
	for range l.count - stay {
		l.next.write(s.Char)
	}
	l.next.write(text)
	l.count = stay + trailing
}

func (*StripEnds) end(l *link) { l.next.end() }

// FuseTokens joins all tokens, even none, into one.
type FuseTokens struct{}

func (*FuseTokens) write(l *link, text string) { l.next.write(text) }
func (*FuseTokens) end(*link)                  {}
func (*FuseTokens) flush(l *link)              { l.next.end() }

// DropRepeats drops each token that equals the one before it.
type DropRepeats struct{}

func (*DropRepeats) write(l *link, text string) {
	seen := len(l.held)
	all := l.hold(text)
	switch {
	case l.decided:
		l.next.write(text)
	case !strings.HasPrefix(view(l.kept[seen:]), text):
		l.decided = true
		l.next.write(all)
	}
}

func (*DropRepeats) end(l *link) {
	if l.decided {
		l.next.end()
	} else if l.tokens == 0 || len(l.held) != len(l.kept) {
		l.next.finish(view(l.held))
	}
	l.held, l.kept = l.kept, l.held
}

// DropEmpty drops empty tokens.
type DropEmpty struct{}

func (*DropEmpty) write(l *link, text string) {
	l.decided = true
	l.next.write(text)
}

func (*DropEmpty) end(l *link) {
	if l.decided {
		l.next.end()
	}
}
