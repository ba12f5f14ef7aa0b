package store

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/host/corpus/codecs"
)

// saveMasked writes a run for each list of documents, the last first. An odd id is under the mask.
func saveMasked(t *testing.T, name string, kind Kind, batches ...[][]uint32) Summary {
	w, err := Create(name, Options{Kind: kind, Masked: true, Largest: 9})
	require.NoError(t, err)
	defer w.Discard()
	var runs []Run
	for _, documents := range batches {
		ids, ends := flatten(documents)
		mask := make([]bool, len(ids))
		for i, id := range ids {
			mask[i] = id%2 == 1
		}
		run, err := w.Reserve(ids, mask, ends)
		require.NoError(t, err)
		runs = append(runs, run)
	}
	for _, run := range slices.Backward(runs) {
		require.NoError(t, run.Write(new([]byte)))
	}
	summary, err := w.Commit()
	require.NoError(t, err)
	return summary
}

func TestAMaskIsAnArrayOfBytes(t *testing.T) {
	for _, kind := range []Kind{NPY, Raw} {
		name := filepath.Join(t.TempDir(), "out")
		summary := saveMasked(t, name, kind, [][]uint32{{2, 3}, {}}, [][]uint32{{4}, {5, 6}})
		assert.Equal(t, int64(2), summary.EmptyMasks)
		mask := string(read(t, name+".mask.npy"))
		assert.Contains(t, mask[:128], `{'descr': '|u1', 'fortran_order': False, 'shape': (5,), }`)
		assert.Equal(t, "\x00\x01\x00\x01\x00", mask[128:])
	}
}

// conformance/readers.py gives such files to the real reader.
func TestAMaskIsAColumnOfEachRowGroup(t *testing.T) {
	short, _ := randomDocuments(rand.New(rand.NewPCG(1, 2)), 50, 20, 9)
	batches := [][][]uint32{short, {slices.Repeat([]uint32{1, 2, 4}, groupLevels/3+1), {}, {7}}, short}
	data := read(t, saveMasked(t, filepath.Join(t.TempDir(), "out"), Parquet, batches...).Paths[0])
	documents := slices.Concat(batches...)
	list := func(ids []uint32, modulus uint32) string {
		var text []byte
		for _, id := range ids {
			text = append(text, '0'+byte(id%modulus), ',')
		}
		return strings.TrimSuffix(string(text), ",")
	}
	err := codecs.All{}.ParquetRecords(bytes.NewReader(data), int64(len(data)), idsName, []string{masksName}, func() error { return nil }, func(row []byte, fault error) error {
		want := fmt.Sprintf(`{"input_ids":[%s],"assistant_masks":[%s]}`, list(documents[0], 10), list(documents[0], 2))
		assert.True(t, want == string(row), "%.80s", row) //nolint:testifylint // too long to show
		documents = documents[1:]
		return fault
	})
	require.NoError(t, err)
	assert.Empty(t, documents)
}

func TestAKilledRunsMaskGoesBackWithItsIDs(t *testing.T) {
	name := filepath.Join(t.TempDir(), "out")
	paths := saveMasked(t, name, NPY, [][]uint32{{1, 2}}).Paths
	old := read(t, paths[2])
	for _, path := range paths {
		require.NoError(t, os.Rename(path, path+".tokgen-old"))
	}
	require.NoError(t, os.WriteFile(paths[2], []byte("the killed run's"), 0o600))
	assert.ErrorContains(t, Check(name, Options{}), "the mask of an earlier dataset")
	assert.Equal(t, old, read(t, paths[2]))
}
