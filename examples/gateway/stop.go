package main

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/runtime/chat"
)

// stops are a request's stop strings.
type stops []string

func (s *stops) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	unfit := func(stop string) bool { return stop == "" || len(stop) > 256 }
	if json.Unmarshal(data, (*[]string)(s)) != nil || len(*s) > 16 || slices.ContainsFunc(*s, unfit) {
		return errors.New(`"stop" must be up to 16 strings of 1 to 256 bytes`)
	}
	return nil
}

// A stopper ends a reply before the first stop string in its content. The model server cannot do
// that: it would also stop in reasoning and in a call's arguments, and send the ids of the stop.
type stopper struct {
	stops   stops
	content strings.Builder // what has passed
	held    string          // what begins a stop, or may yet
	met     bool
}

// cut leaves in deltas the content that may be sent.
func (s *stopper) cut(deltas []chat.Delta) []chat.Delta {
	for i := range deltas {
		deltas[i].Content = s.pass(deltas[i].Content, false)
	}
	return deltas
}

// cutLast is cut for the end of a reply, when nothing need be held.
func (s *stopper) cutLast(deltas []chat.Delta) []chat.Delta {
	return append(s.cut(deltas), chat.Delta{Content: s.pass("", true)})
}

func (s *stopper) pass(text string, last bool) string {
	text = s.held + text
	end := 0
	for ; end < len(text); end++ {
		rest := text[end:]
		s.met = slices.ContainsFunc(s.stops, func(stop string) bool { return strings.HasPrefix(rest, stop) })
		begun := slices.ContainsFunc(s.stops, func(stop string) bool { return strings.HasPrefix(stop, rest) })
		if s.met || begun && !last {
			break
		}
	}
	s.held = text[end:]
	s.content.WriteString(text[:end])
	return text[:end]
}
