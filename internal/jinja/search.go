package jinja

import "strings"

// longNeedle is the length from which package strings searches by a fixed hash. Text that is made
// to collide then takes the product of the two lengths.
const longNeedle = 32

// A search returns where sub is in s, or -1.
type search func(s, sub string) int

// Contains is strings.Contains in linear time.
func Contains(s, sub string) bool { return firstIndex(s, sub) >= 0 }

func firstIndex(s, sub string) int {
	if len(sub) < longNeedle || len(sub) > len(s) {
		return strings.Index(s, sub)
	}
	return linearIndex(s, sub, false)
}

func lastIndex(s, sub string) int {
	if len(sub) < longNeedle || len(sub) > len(s) {
		return strings.LastIndex(s, sub)
	}
	return linearIndex(s, sub, true)
}

// linearIndex is the search of Knuth, Morris and Pratt, from either end.
func linearIndex(s, sub string, backward bool) int {
	at := func(text string, i int) byte {
		if backward {
			return text[len(text)-1-i]
		}
		return text[i]
	}
	// border[i] is the length of the longest start of sub that also ends its first i+1 bytes.
	border := make([]int32, len(sub))
	advance := func(matched int, c byte) int {
		for matched > 0 && at(sub, matched) != c {
			matched = int(border[matched-1])
		}
		if at(sub, matched) == c {
			matched++
		}
		return matched
	}
	for i := 1; i < len(sub); i++ {
		border[i] = int32(advance(int(border[i-1]), at(sub, i)))
	}
	matched := 0
	for i := range len(s) {
		matched = advance(matched, at(s, i))
		if matched < len(sub) {
			continue
		}
		if backward {
			return len(s) - 1 - i
		}
		return i + 1 - len(sub)
	}
	return -1
}

// searchAll accounts for looking through all of a text.
func (s *meter) searchAll(text, sub string) {
	s.scan(text)
	if len(sub) >= longNeedle {
		s.step(len(text) / 2)
	}
}
