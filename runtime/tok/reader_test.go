package tok_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/runtime/tok"
)

// dribble returns at most size bytes a read.
type dribble struct {
	io.Reader
	size int
}

func (d dribble) Read(p []byte) (int, error) { return d.Reader.Read(p[:min(len(p), d.size)]) }

func checkReader(t *testing.T, s subject, text string, readSize int) {
	var got []tok.ID
	for ids, err := range s.EncodeReader(dribble{strings.NewReader(text), readSize}) {
		require.NoError(t, err)
		require.NotEmpty(t, ids)
		got = append(got, ids...)
	}
	require.True(t, slices.Equal(s.Encode(text), got), "%q in reads of %d", text, readSize)
	n, err := s.CountReader(iotest.DataErrReader(dribble{strings.NewReader(text), readSize}))
	require.NoError(t, err)
	require.Equal(t, int64(len(got)), n)
}

func TestReaderGivesTheIDsOfTheWholeText(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		checkReader(t, s, "", 1)
		for _, readSize := range []int{1, 2, 3, 7, 100} {
			checkReader(t, s, s.text(rng, 1000), readSize)
		}
		checkReader(t, s, s.text(rng, 10_000), 1<<20)
	})
}

func TestReaderPassesOnFailures(t *testing.T) {
	s := loadSubject(t, "gpt2")
	for _, failure := range []error{errors.New("lost"), fmt.Errorf("lost: %w", io.EOF)} {
		source := func() io.Reader { return io.MultiReader(strings.NewReader("one two thr"), iotest.ErrReader(failure)) }
		var got []tok.ID
		var last error
		for ids, err := range s.EncodeReader(source()) {
			got, last = append(got, ids...), err
		}
		assert.Equal(t, s.Encode("one two"), got, "the unfinished word is withheld")
		assert.Equal(t, failure, last)
		_, err := s.CountReader(source())
		assert.Equal(t, failure, err)
	}
	_, err := s.CountReader(dribble{strings.NewReader("x"), 0})
	assert.ErrorIs(t, err, io.ErrNoProgress)
}

func TestReaderStopsWithItsCaller(t *testing.T) {
	source := strings.NewReader(strings.Repeat("word ", 1<<20))
	for _, err := range loadSubject(t, "gpt2").EncodeReader(source) {
		require.NoError(t, err)
		break
	}
	assert.Greater(t, source.Len(), 4<<20)
}

// endless repeats a byte for ever.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	clear(p)
	return len(p), nil
}

func TestReaderRefusesAnEndlessStretch(t *testing.T) {
	source := new(endless)
	_, err := loadSubject(t, "unbounded-gpt2").CountReader(source)
	assert.ErrorIs(t, err, tok.ErrNoBoundary)
	assert.InDelta(t, tok.MaxStretch+2, source.read, 2)
}

func TestBytesAreNeitherCopiedNorKept(t *testing.T) {
	forSubjects(t, func(t *testing.T, s subject, rng *rand.Rand) {
		text := s.text(rng, 500)
		data := []byte(text)
		ids := s.EncodeBytes(data)
		require.Equal(t, append([]tok.ID{7}, ids...), s.AppendEncodeBytes([]tok.ID{7}, data))
		require.Len(t, ids, s.CountBytes(data))
		clear(data)
		require.Equal(t, s.Encode(text), ids)
	})
	s, data := loadSubject(t, "gpt2"), []byte(strings.Repeat("some words ", 100))
	ids := s.EncodeBytes(data)
	assert.Zero(t, testing.AllocsPerRun(100, func() { ids = s.AppendEncodeBytes(ids[:0], data) }))
}
