package classifier_test

import (
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"

	"github.com/tokgen/tokgen/internal/plan/classifier"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/runtime/tokimpl"
	"github.com/tokgen/tokgen/tables/ucd"
)

func apart(members ...rune) []*unicode.RangeTable {
	set := ucd.Of(members...)
	return []*unicode.RangeTable{set.Complement().Table(), set.Table()}
}

func TestEqualPartitionsAreShared(t *testing.T) {
	u := &unit.Unit{}
	first, other := classifier.Build(u, apart('a', '世')), classifier.Build(u, apart('b'))
	assert.Same(t, first, classifier.Build(u, apart('a', '世')))
	assert.NotSame(t, first, other)
	assert.Len(t, u.Code, 2)
	assert.Equal(t, tokimpl.AtomHeadSize+2*tokimpl.AtomRowSize, first.Table.Len, "equal rows are stored once")

	const tail = tokimpl.AtomTail
	assert.Equal(t, []byte{1, 0, 1, 1 + tail, 1 + tail, 0, tokimpl.AtomEnd}, first.Classify(nil, "ab世\xFF")[:7])
}
