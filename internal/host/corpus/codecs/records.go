package codecs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tokgen/tokgen/internal/engine/stream"
	"github.com/tokgen/tokgen/internal/host/corpus"
)

// maxLeaves bounds the memory of the columns that are read side by side.
const maxLeaves = 1 << 16

// ParquetRecords implements corpus.Codecs. It holds a page of each leaf of those columns.
func (All) ParquetRecords(r io.ReaderAt, size int64, field string, others []string, beforeLarge func() error, yield func([]byte, error) error) error {
	found := false
	f, err := readFooter(r, size, func(f *footer, path []*column) {
		f.mention(path[:1])
		isField := strings.HasPrefix(field+".", path[0].name+".")
		found = found || isField
		if (isField || slices.Contains(others, path[0].name)) && len(f.leaves) <= maxLeaves {
			f.link(path)
		}
	})
	switch {
	case err != nil:
		return err
	case !found:
		return f.lacks(field)
	case len(f.leaves) > maxLeaves:
		return fmt.Errorf("the columns that are read have more than %d fields; store them as JSON text", maxLeaves)
	}
	var a assembler
	return f.eachRow(r, beforeLarge, func(row int64) error {
		a.row(&f.root, f.leaves)
		switch {
		case errors.Is(a.damage, errLongRow):
			return &corpus.LineError{Line: row, Err: a.damage}
		case a.damage != nil:
			return &corpus.LineError{Line: row, Err: damaged(cutShort(a.damage))}
		}
		return yield(a.out, a.fault)
	})
}

// link adds the leaf at the end of path to the tree of what is read.
func (f *footer) link(path []*column) {
	parent := &f.root
	for _, c := range path {
		if n := len(parent.children); n == 0 || parent.children[n-1] != c {
			parent.children = append(parent.children, c)
		}
		parent = c
	}
	f.leaves = append(f.leaves, parent)
}

var (
	errLongRow = errors.New("the row's JSON is longer than 64 MiB")
	errLevels  = errors.New("its columns disagree about a row")
)

// An assembler writes a row as JSON, from the levels and values of its leaves. Each method leaves
// those below its column at the first entry that it has not used.
type assembler struct {
	out    []byte
	fault  error // of this row alone
	damage error
}

func (a *assembler) row(root *column, leaves []*column) {
	a.out, a.fault = a.out[:0], nil
	for _, leaf := range leaves {
		if a.peek(leaf).repetition != 0 {
			a.fail(errLevels)
		}
	}
	a.object(root, true)
}

func (a *assembler) fail(err error) {
	if a.damage == nil {
		a.damage = err
	}
}

// peek returns the next levels of a column's first leaf, which show where the column itself is.
func (a *assembler) peek(c *column) levels {
	for len(c.children) > 0 {
		c = c.children[0]
	}
	next, err := c.pages.peek()
	a.fail(err)
	return next
}

func (a *assembler) isThere(c *column) bool {
	return a.peek(c).definition >= c.definition && a.damage == nil
}

// pass passes a column that is null or has no items. For that each leaf has one entry.
func (a *assembler) pass(c *column) {
	for _, child := range c.children {
		a.pass(child)
	}
	if len(c.children) == 0 {
		if a.isThere(c) {
			a.fail(errLevels)
		}
		a.fail(c.pages.pass())
	}
}

// object leaves out a struct's members that are null. A table gives each struct the fields of all the
// others, so a null is nearly always a member that its writer never had.
func (a *assembler) object(c *column, isRow bool) {
	a.out = append(a.out, '{')
	start := len(a.out)
	for _, member := range c.children {
		if !isRow && !member.repeated && !a.isThere(member) {
			a.pass(member)
			continue
		}
		if len(a.out) > start {
			a.out = append(a.out, ',')
		}
		a.string([]byte(member.name))
		a.out = append(a.out, ':')
		a.field(member)
	}
	a.out = append(a.out, '}')
}

// field writes a column that may be null, or repeated with no list around it.
func (a *assembler) field(c *column) {
	switch {
	case c.repeated:
		a.repeat("[]", c, (*assembler).value)
	case a.isThere(c):
		a.value(c)
	default:
		a.pass(c)
		a.out = append(a.out, "null"...)
	}
}

// value writes a column that is there.
func (a *assembler) value(c *column) {
	isWrapper := len(c.children) == 1 && c.children[0].repeated
	switch {
	case len(c.children) == 0:
		a.scalar(c)
	case isWrapper && c.meaning == aMap && len(c.children[0].children) == 2:
		a.repeat("{}", c.children[0], (*assembler).pair)
	case isWrapper && c.meaning == aList && hasElement(c):
		a.repeat("[]", c.children[0], (*assembler).element)
	case isWrapper && c.meaning == aList:
		a.field(c.children[0])
	default:
		a.object(c, false)
	}
}

// hasElement tells a list of today's three levels from an older one, whose repeated node is the element.
func hasElement(list *column) bool {
	middle := list.children[0]
	return len(middle.children) == 1 && middle.name != "array" && middle.name != list.name+"_tuple"
}

func (a *assembler) element(middle *column) { a.field(middle.children[0]) }

func (a *assembler) pair(middle *column) {
	key := middle.children[0]
	if len(key.children) > 0 || key.kind != format.ByteArray || key.meaning != plain {
		a.fault = cmp.Or(a.fault, errors.New("a map has keys that are no strings"))
	}
	a.field(key)
	a.out = append(a.out, ':')
	a.field(middle.children[1])
}

// repeat writes each item of a repeated column, between brackets.
func (a *assembler) repeat(brackets string, c *column, item func(*assembler, *column)) {
	a.out = append(a.out, brackets[0])
	more := a.isThere(c)
	if !more {
		a.pass(c)
	}
	for more {
		item(a, c)
		if len(a.out) > stream.MaxUncut {
			a.fail(errLongRow)
		}
		more = a.peek(c).repetition == c.repetition && a.damage == nil
		if more {
			a.out = append(a.out, ',')
		}
	}
	a.out = append(a.out, brackets[1])
}

func (a *assembler) scalar(c *column) {
	if !a.isThere(c) {
		a.fail(errLevels)
		return
	}
	stored, err := c.pages.take()
	switch {
	case err != nil:
		a.fail(err)
	case len(a.out)+len(stored) > stream.MaxUncut:
		a.fail(errLongRow)
	case c.kind == format.ByteArray && c.meaning == plain:
		a.string(stored)
	default:
		a.out, err = appendScalar(a.out, c, stored)
		a.fault = cmp.Or(a.fault, err)
	}
}

func (a *assembler) string(text []byte) {
	var err error
	if a.out, err = jsontext.AppendQuote(a.out, text); err != nil {
		a.fault = cmp.Or(a.fault, errors.New("a string is not UTF-8"))
	}
}
