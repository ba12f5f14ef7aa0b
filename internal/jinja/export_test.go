package jinja

import "time"

// The searches, for a test against those of package strings.
var (
	FirstIndex = firstIndex
	LastIndex  = lastIndex
)

// RenderWithin is Render with fewer steps. It returns the work that was charged, in which eight
// bytes built count as a step.
func RenderWithin(steps int, template *Node, lookUp func(string) Value, now time.Time, use func(*Text)) (int, *Error) {
	m := &machine{meter: meter(steps), arena: newStore()}
	err := m.render(template, lookUp, now)
	if err == nil {
		use(&m.out)
	}
	return steps - int(m.meter) + (m.builtLimit-m.room)/8, err
}
