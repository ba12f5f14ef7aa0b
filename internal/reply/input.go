package reply

import (
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/format/chatfmt"
)

// An Origin says which kind of token wrote a byte.
type Origin uint8

// The origins.
const (
	Unknown  Origin = iota // the caller has only text
	Ordinary               // so it is no part of a marker that is a control token
	Control
)

// Input is the part of a reply that may still be read.
type Input struct {
	Bytes   []byte
	Origins []Origin // of each byte
}

// Add appends text.
func (in *Input) Add(text []byte, origin Origin) {
	start, end := len(in.Bytes), len(in.Bytes)+len(text)
	if end > cap(in.Bytes) || end > cap(in.Origins) {
		in.Bytes = slices.Grow(in.Bytes, end)
		in.Origins = slices.Grow(in.Origins, end)
	}
	in.Bytes, in.Origins = in.Bytes[:end], in.Origins[:end]
	bytes, origins := in.Bytes[start:], in.Origins[start:]
	for i, b := range text { // a token is too short for copy to be quicker
		bytes[i], origins[i] = b, origin
	}
}

// Reset empties the input.
func (in *Input) Reset() {
	in.Bytes = in.Bytes[:0]
	in.Origins = in.Origins[:0]
}

// IsSpace reports whether b is white space, as framing is.
func IsSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == '\n' || b == '\t' || b == '\r') }

func (in *Input) pastSpace(at int) int {
	for at < len(in.Bytes) && IsSpace(in.Bytes[at]) {
		at++
	}
	return at
}

func sharedSuffix(text []byte, framing string) (n int) {
	for n < len(text) && n < len(framing) && text[len(text)-1-n] == framing[len(framing)-1-n] {
		n++
	}
	return n
}

// findLead returns how a prompt starts the reply. Its After is the framing that is still due.
func findLead(leads []chatfmt.Lead, promptEnd string) chatfmt.Lead {
	squeezed := Squeeze(promptEnd)
	written := promptEnd[len(strings.TrimRight(promptEnd, " \n\t\r")):]
	for _, lead := range leads {
		if strings.HasSuffix(squeezed, lead.Text) {
			due, goesOn := strings.CutPrefix(lead.After, written)
			lead.After = pick(goesOn, due, "")
			return lead
		}
	}
	return chatfmt.Lead{To: chatfmt.Opening}
}

// Squeeze returns text without its white space.
func Squeeze(text string) string {
	return string(slices.DeleteFunc([]byte(text), IsSpace))
}
