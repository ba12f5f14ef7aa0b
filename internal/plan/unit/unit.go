// Package unit holds what the planning passes accumulate for one generated package.
//
// A pass builds real runtime values, which the generator can run and the emitter prints
// as Go literals. Only functions cannot be printed: a pass puts an interpreter in the
// field, binds the field to a name, and adds the description of the code to emit.
package unit

import (
	"strconv"

	"github.com/tokgen/tokgen/tables"
)

// Unit is one compilation.
type Unit struct {
	Blob  tables.Blob
	Small bool  // least bytes rather than most speed
	Code  []any // automata and kernels for the emitter, in order
	Facts []Fact

	bound map[any]string
	taken map[string]int
}

// Fact is a line of `tokgen inspect`, such as a shortcut that was proven or left out.
type Fact struct {
	Topic string `json:"topic"`
	Text  string `json:"text"`
}

// Note records a fact.
func (u *Unit) Note(topic, text string) { u.Facts = append(u.Facts, Fact{topic, text}) }

// Name returns an unused identifier: base, then base2, base3 and so on.
func (u *Unit) Name(base string) string {
	if u.taken == nil {
		u.taken = map[string]int{}
	}
	u.taken[base]++
	if n := u.taken[base]; n > 1 {
		return base + strconv.Itoa(n)
	}
	return base
}

// Bind makes the emitter print the struct field that field points to as name. The struct
// must stay at its address, so it has to be reached through a pointer or a slice.
func (u *Unit) Bind(field any, name string) {
	if u.bound == nil {
		u.bound = map[any]string{}
	}
	u.bound[field] = name
}

// Bound returns the name given to Bind.
func (u *Unit) Bound(field any) (string, bool) {
	name, ok := u.bound[field]
	return name, ok
}
