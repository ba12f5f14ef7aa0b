package tables_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tokgen/tokgen/internal/engine/scan"
	"github.com/tokgen/tokgen/tables"
	"github.com/tokgen/tokgen/tables/ucd"
)

func TestClassifier(t *testing.T) {
	set := ucd.Of('a', '世')
	c := tables.Classifier([]ucd.Set{set.Complement(), set})
	assert.Len(t, c.Table, scan.HeadSize+2*scan.RowSize, "equal rows are stored once")
	assert.Equal(t, []byte{1, 0, 1, 1 + scan.Tail, 1 + scan.Tail, 0, scan.End}, c.Classify(nil, "ab世\xFF")[:7])
}
