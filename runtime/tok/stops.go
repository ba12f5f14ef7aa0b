package tok

// A stopper watches a stream of text for stop strings, in constant time for a byte on average.
type stopper struct {
	stops []stopString
	held  []byte
	seen  int // how much of held the stops have been matched with
	found string
	ended bool
}

// A stopString is matched as by Knuth, Morris and Pratt.
type stopString struct {
	text    string
	borders []int // for each length, that of the longest shorter prefix that also ends it
	matched int
}

func (s *stopString) advance(b byte) {
	for s.matched > 0 && (s.matched == len(s.text) || s.text[s.matched] != b) {
		s.matched = s.borders[s.matched]
	}
	if s.text[s.matched] == b {
		s.matched++
	}
}

func (s *stopper) set(stops []string) {
	s.stops = nil
	s.seen = 0
	for _, text := range stops {
		stop := stopString{text: text, borders: make([]int, len(text)+1)}
		for i := 1; i < len(text); i++ {
			stop.advance(text[i])
			stop.borders[i+1] = stop.matched
		}
		stop.matched = 0
		if text != "" {
			s.stops = append(s.stops, stop)
		}
	}
}

func (s *stopper) reset() {
	s.held = s.held[:0]
	s.seen = 0
	s.found = ""
	s.ended = false
	for i := range s.stops {
		s.stops[i].matched = 0
	}
}

// filter replaces the new text in dst, from start on, with what may be sent now.
func (s *stopper) filter(dst []byte, start int, last bool) []byte {
	if s.ended {
		s.reset()
	}
	s.ended = last
	if s.found != "" {
		return dst[:start]
	}
	s.held = append(s.held, dst[start:]...)
	stopAt := len(s.held)
	safe := len(s.held)
	for i := range s.stops {
		stop := &s.stops[i]
		for at := s.seen; at < len(s.held); at++ {
			stop.advance(s.held[at])
			if stop.matched == len(stop.text) && at+1-stop.matched < stopAt {
				stopAt = at + 1 - stop.matched
				s.found = stop.text
			}
		}
		safe = min(safe, len(s.held)-stop.matched)
	}
	if s.found != "" || last {
		safe = stopAt
	}
	dst = append(dst[:start], s.held[:safe]...)
	if safe == len(s.held) {
		s.held = s.held[:0]
	} else {
		s.held = s.held[safe:]
	}
	s.seen = len(s.held)
	return dst
}
