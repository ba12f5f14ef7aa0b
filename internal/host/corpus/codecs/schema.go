package codecs

import (
	"fmt"

	"github.com/parquet-go/parquet-go/format"
)

// A column is a node of the schema, with what it has from the groups above it.
type column struct {
	name       string
	kind       format.Type // of a leaf
	meaning    meaning
	repeated   bool  // itself
	definition int   // the level at which it is not null: how many nodes down to it may be missing
	repetition int   // how many of those are repeated
	toCome     int64 // of its children, while the schema is read

	// These are set for what is read.
	children []*column
	index    int // among the file's leaves
	chunks   []chunk
	pages    *pages
}

// A meaning is what a node's converted or logical type says, as far as that changes its JSON.
type meaning int

const (
	plain meaning = iota
	aList
	aMap
	jsonText
	unsigned
	days
	milliseconds
	microseconds
	nanoseconds
	unread // a decimal or a time of day
)

// readSchema reads a tree whose nodes are listed depth first.
func (f *footer) readSchema(t *thrift) {
	var open []*column // the groups above the next node, the root first
	leaves := 0
	for i := range t.items() {
		c, leaf := readNode(t)
		if i == 0 {
			f.root = column{toCome: c.toCome}
			f.leaves = nil
			open = append(open, &f.root)
			continue
		}
		for len(open) > 0 && open[len(open)-1].toCome == 0 {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || len(open) > maxDepth {
			t.fail(fmt.Errorf("the schema is no tree of at most %d levels", maxDepth))
			return
		}
		parent := open[len(open)-1]
		parent.toCome--
		c.definition += parent.definition
		c.repetition += parent.repetition
		c.index = leaves
		open = append(open, c)
		if leaf {
			f.consider(f, open[1:])
			leaves++
		}
	}
}

func readNode(t *thrift) (c *column, leaf bool) {
	c = new(column)
	for field := range t.fields() {
		switch field {
		case 1:
			c.kind = format.Type(t.int())
			leaf = true
		case 3:
			switch t.int() {
			case int64(format.Optional):
				c.definition = 1
			case int64(format.Repeated):
				c.repeated = true
				c.definition, c.repetition = 1, 1
			}
		case 4:
			c.name = t.string()
		case 5:
			c.toCome = t.count()
		case 6:
			c.meaning = converted(t.int())
		case 10:
			c.readLogicalType(t)
		}
	}
	return c, leaf && c.toCome == 0
}

func converted(convertedType int64) meaning {
	switch convertedType {
	case 1, 2:
		return aMap
	case 3:
		return aList
	case 5, 7, 8:
		return unread
	case 6:
		return days
	case 9:
		return milliseconds
	case 10:
		return microseconds
	case 13, 14:
		return unsigned
	case 19:
		return jsonText
	}
	return plain
}

// readLogicalType reads those for which writers may give no converted type.
func (c *column) readLogicalType(t *thrift) {
	for kind := range t.fields() {
		switch kind {
		case 2:
			c.meaning = aMap
		case 3:
			c.meaning = aList
		case 5, 7:
			c.meaning = unread
		case 8:
			c.meaning = readTimeUnit(t)
		case 12:
			c.meaning = jsonText
		}
	}
}

func readTimeUnit(t *thrift) meaning {
	found := unread
	for field := range t.fields() {
		if field != 2 {
			continue
		}
		for unit := range t.fields() {
			if 1 <= unit && unit <= 3 {
				found = milliseconds + meaning(unit-1)
			}
		}
	}
	return found
}
