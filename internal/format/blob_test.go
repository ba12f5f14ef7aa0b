package format

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type sample struct {
	Flag    bool
	Signed  int
	Wide    uint64
	Text    string
	Pair    [2]uint32
	Tables  []Table
	Absent  *leaf
	Steps   []any
	Skipped string `blob:"-"`
}

type leaf struct {
	Byte uint8
	Code int `blob:"-"`
}

func newSample() *sample {
	return &sample{
		Flag:   true,
		Signed: -3,
		Wide:   1<<64 - 1,
		Text:   "a\x00b",
		Pair:   [2]uint32{0, 1 << 31},
		Tables: []Table{Table("twice"), nil, Table("once"), Table("twice")},
		Steps:  []any{&leaf{Byte: 200, Code: 7}, nil},
	}
}

func writeSample(s *sample) Blob {
	return Write(s, func(pointer any) int { return pointer.(*leaf).Code })
}

func readSample(blob string, kinds ...any) (*sample, bool) {
	s := new(sample)
	return s, Read(blob, s, kinds, func(pointer any, code int) bool {
		pointer.(*leaf).Code = code
		return true
	})
}

func TestABlobGivesBackWhatWasWritten(t *testing.T) {
	written := newSample()
	written.Skipped = "not stored"
	blob := writeSample(written)
	assert.Equal(t, []string{"leaf"}, blob.Kinds)
	assert.Equal(t, []Section{{"Tables", 5}, {"Tables", 4}}, blob.Sections)

	read, ok := readSample(string(blob.Data), (*leaf)(nil))
	require.True(t, ok)
	assert.Equal(t, newSample(), read)

	written.Tables[2] = Table("Once")
	assert.NotEqual(t, blob.Stamp, writeSample(written).Stamp)
}

func TestTheReaderPassesOverNothing(t *testing.T) {
	blob := string(writeSample(newSample()).Data)
	_, ok := readSample(blob)
	assert.False(t, ok, "an unknown kind")

	_, ok = readSample(strings.Replace(blob, Name, "another!", 1), (*leaf)(nil))
	assert.False(t, ok, "another format")

	assert.False(t, Read(blob, new(struct{ Flag bool }), nil, nil), "unknown fields")

	assert.False(t, Read(blob, new(sample), []any{(*leaf)(nil)}, func(any, int) bool { return false }), "unknown code")

	for size := range len(blob) {
		_, ok = readSample(blob[:size], (*leaf)(nil))
		assert.False(t, ok, "cut at %d", size)
	}
}
