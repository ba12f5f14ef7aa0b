package jinja

import "strconv"

// A template is not trusted code. docs/chat.md lists these limits.
const (
	maxSteps  = 1 << 27
	maxBuilt  = 1 << 30  // bytes of all strings and lists together
	maxString = 64 << 20 // bytes of one, or of the output
	maxRange  = 100_000
	// MaxDepth bounds the nesting of macro calls, of values, and of a template's own text.
	MaxDepth = 200
)

// An Error ends a rendering.
type Error struct {
	Message string
	Line    int
	Reading string // the member of a record that was read last, if any
	Raised  bool   // by the template's raise_exception
	Limit   bool   // it passed a limit
}

func fail(message string) { panic(&Error{Message: message}) }

func failLimit(what string, limit int) {
	panic(&Error{Message: "more than the limit of " + strconv.Itoa(limit) + " " + what, Limit: true})
}

// A meter has the steps that are left.
type meter int

func (s *meter) step(n int) {
	*s -= meter(n)
	if *s < 0 {
		failLimit("steps", maxSteps)
	}
}

// scan accounts for reading a string.
func (s *meter) scan(text string) { s.step(len(text) / 8) }

// build accounts for n more bytes of something that has some already.
func (m *machine) build(n, has int) {
	m.built += n
	if n > maxString-has || m.built > maxBuilt {
		m.tooLarge()
	}
}

func (m *machine) tooLarge() {
	if m.built > maxBuilt {
		failLimit("bytes built in all", maxBuilt)
	}
	failLimit("bytes in one value or in the output", maxString)
}

// buildItems accounts for a new list.
func (m *machine) buildItems(n int) { m.build(32*min(n, maxString/16)+128, 0) }

func checkDepth(depth int) {
	if depth > MaxDepth {
		failLimit("levels of nesting", MaxDepth)
	}
}
