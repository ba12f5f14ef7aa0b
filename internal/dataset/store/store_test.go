package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	protocol "github.com/parquet-go/parquet-go/encoding/thrift"
	structs "github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write testdata again, which `make readers` must then accept")

var kinds = []Kind{NPY, Raw, Megatron, LLMC, Parquet}

func flatten(documents [][]uint32) (ids []uint32, ends []int) {
	for _, document := range documents {
		ids = append(ids, document...)
		ends = append(ends, len(ids))
	}
	return ids, ends
}

// save writes documents as runs that end at cuts, all at once and the last first.
func save(t *testing.T, name string, kind Kind, documents [][]uint32, cuts ...int) Summary {
	ids, ends := flatten(documents)
	w, err := Create(name, Options{Kind: kind, Largest: slices.Max(append([]uint32{0}, ids...))})
	require.NoError(t, err)
	defer w.Discard()
	var runs []Run
	from := 0
	for i, to := range append(slices.Clone(cuts), len(ids)) {
		// Every other run leaves an end that is at its own to the next run.
		var own []int
		for len(ends) > 0 && (ends[0] < to+i%2 || i == len(cuts)) {
			own = append(own, ends[0]-from)
			ends = ends[1:]
		}
		run, err := w.Reserve(ids[from:to], nil, own)
		require.NoError(t, err)
		runs = append(runs, run)
		from = to
	}
	var writers sync.WaitGroup
	for _, run := range slices.Backward(runs) {
		writers.Go(func() { assert.NoError(t, run.Write(new([]byte))) })
	}
	writers.Wait()
	summary, err := w.Commit()
	require.NoError(t, err)
	require.Equal(t, int64(len(ids)), summary.Tokens)
	require.Equal(t, int64(len(documents)), summary.Documents)
	return summary
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// conformance/readers.py gives the files in testdata to the real readers.
func TestBytesAreThoseThatTheReadersAccept(t *testing.T) {
	var sets map[string][][]uint32
	require.NoError(t, json.Unmarshal(read(t, "testdata/documents.json"), &sets))
	require.Len(t, sets, 2)
	for set, documents := range sets {
		for _, kind := range kinds {
			base := set + "-" + string(kind)
			if *update {
				save(t, filepath.Join("testdata", base), kind, documents, 7)
			}
			for _, path := range save(t, filepath.Join(t.TempDir(), "new", base), kind, documents, 7).Paths {
				assert.Equal(t, read(t, filepath.Join("testdata", filepath.Base(path))), read(t, path), path)
			}
		}
	}
}

func randomDocuments(random *rand.Rand, count, longest int, largest uint32) (documents [][]uint32, cuts []int) {
	total := 0
	for range count {
		document := make([]uint32, random.IntN(longest+1)*min(1, random.IntN(4)))
		for i := range document {
			document[i] = random.Uint32N(largest + 1)
		}
		documents = append(documents, document)
		if random.IntN(count) < 8 {
			cuts = append(cuts, total+random.IntN(len(document)+1), total+len(document))
		}
		total += len(document)
	}
	return documents, cuts
}

func TestRunsMayBeCutAnywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, largest := range []uint32{math.MaxUint16, math.MaxInt32} {
		for _, size := range [][2]int{{0, 0}, {3, 0}, {9, 3}, {40, 30}, {4, 300_000}} {
			documents, cuts := randomDocuments(random, size[0], size[1], largest)
			dir := t.TempDir()
			for _, kind := range []Kind{NPY, Raw, Megatron, LLMC} {
				whole := save(t, filepath.Join(dir, "whole"+string(kind)), kind, documents)
				for i, path := range save(t, filepath.Join(dir, string(kind)), kind, documents, cuts...).Paths {
					assert.True(t, bytes.Equal(read(t, whole.Paths[i]), read(t, path)), "%s %v", path, size)
				}
			}
			checkParquet(t, documents, cuts)
		}
	}
}

// checkParquet reads the documents back, and returns the number of row groups.
func checkParquet(t *testing.T, documents [][]uint32, cuts []int) int {
	data := read(t, save(t, filepath.Join(t.TempDir(), "out"), Parquet, documents, cuts...).Paths[0])
	end := len(data) - 8
	var file structs.FileMetaData
	require.NoError(t, protocol.Unmarshal(new(protocol.CompactProtocol), data[end-int(le.Uint32(data[end:])):end], &file))
	var got [][]uint32
	for _, group := range file.RowGroups {
		column := group.Columns[0].MetaData
		rows := readRows(t, bytes.NewBuffer(data[column.DataPageOffset:][:column.TotalCompressedSize]))
		require.Len(t, rows, int(group.NumRows))
		got = append(got, rows...)
	}
	require.Equal(t, int64(len(documents)), file.NumRows)
	require.True(t, slices.EqualFunc(documents, got, slices.Equal))
	return len(file.RowGroups)
}

func readRows(t *testing.T, pages *bytes.Buffer) (rows [][]uint32) {
	for pages.Len() > 0 {
		var header structs.PageHeader
		require.NoError(t, protocol.NewDecoder(new(protocol.CompactProtocol).NewReader(pages)).Decode(&header))
		body := bytes.NewBuffer(pages.Next(int(header.CompressedPageSize)))
		repeats := readLevels(body)
		defined := readLevels(body)
		for i := range int(header.DataPageHeader.V.NumValues) {
			if !repeats(i) {
				rows = append(rows, nil)
			}
			if defined(i) {
				rows[len(rows)-1] = append(rows[len(rows)-1], le.Uint32(body.Next(4)))
			}
		}
		require.Zero(t, body.Len())
	}
	return rows
}

func readLevels(body *bytes.Buffer) func(int) bool {
	run := body.Next(int(le.Uint32(body.Next(4))))
	head, n := binary.Uvarint(run)
	return func(i int) bool {
		if head&1 == 0 {
			return run[n] == 1
		}
		return run[n+i/8]>>(i%8)&1 == 1
	}
}

func TestRowGroupsEndWithDocuments(t *testing.T) {
	documents := [][]uint32{{1}, make([]uint32, groupLevels+pageLevels), {}, {2, 3}}
	assert.Equal(t, 2, checkParquet(t, documents, []int{groupLevels + 5, groupLevels + pageLevels + 1}))
}

func TestAFooterListsManyRowGroups(t *testing.T) {
	footer := fileMetaData(slices.Repeat([]rowGroup{{at: 4, rows: 1}}, 200), 200, false)
	var file structs.FileMetaData
	require.NoError(t, protocol.Unmarshal(new(protocol.CompactProtocol), footer, &file))
	assert.Len(t, file.RowGroups, 200)
}

func TestMegatronsIndexOfManyDocuments(t *testing.T) {
	const n = 40_000
	documents, cuts := randomDocuments(rand.New(rand.NewPCG(3, 4)), n, 3, 9)
	var lengths, places, firsts []byte
	place := 0
	for i, document := range documents {
		lengths = le.AppendUint32(lengths, uint32(len(document)))
		places = le.AppendUint64(places, uint64(place))
		firsts = le.AppendUint64(firsts, uint64(i))
		place += 2 * len(document)
	}
	index := read(t, save(t, filepath.Join(t.TempDir(), "out"), Megatron, documents, cuts...).Paths[1])
	assert.True(t, bytes.Equal(slices.Concat(lengths, places, le.AppendUint64(firsts, n)), index[34:]))
}

func TestPackEqualsItsTwinAndNeverWraps(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var scratch []byte
	for n := range 40 {
		ids := make([]uint32, n)
		for i := range ids {
			ids[i] = random.Uint32N(1 << 16)
		}
		for _, width := range []int{2, 4} {
			want := make([]byte, width*n)
			require.True(t, packEach(want, ids, width))
			got, ok := pack(ids, width, &scratch)
			require.True(t, ok)
			require.Equal(t, string(want), string(got))
		}
		for i := range ids {
			wide := slices.Clone(ids)
			wide[i] |= 1 << (16 + i%16)
			_, ok := pack(wide, 2, &scratch)
			require.False(t, ok)
		}
	}
}

func TestLimitsAreRefused(t *testing.T) {
	for _, c := range []struct {
		kind    Kind
		before  counts // leaves room for one more document of one id
		message string
	}{
		{LLMC, counts{tokens: math.MaxInt32 - 1}, "2147483647 tokens in a file; write smaller shards"},
		{Megatron, counts{documents: math.MaxInt32 - 1}, "2147483647 documents in a file; write smaller shards"},
		{Megatron, counts{unended: math.MaxInt32 - 1}, "2147483647 tokens in a document"},
		{Parquet, counts{unended: 1_999_999_999}, "2000000000 tokens in a document"},
	} {
		w, err := Create(filepath.Join(t.TempDir(), "out"), Options{Kind: c.kind})
		require.NoError(t, err)
		w.total = c.before
		_, err = w.Reserve([]uint32{0, 0}, nil, []int{2, 2})
		assert.ErrorContains(t, err, c.message)
		_, err = w.Reserve([]uint32{0}, nil, []int{1})
		assert.NoError(t, err)
		w.Discard()
	}
	for _, kind := range []Kind{Megatron, Parquet} {
		_, err := Create(filepath.Join(t.TempDir(), "out"), Options{Kind: kind, Largest: 1 << 31})
		assert.ErrorContains(t, err, "int32, which cannot hold 2147483648")
	}
}

func TestOnlyADatasetOfTheSameKindIsReplaced(t *testing.T) {
	for _, old := range kinds {
		name := filepath.Join(t.TempDir(), "out")
		paths := save(t, name, old, [][]uint32{{1, 2}, {3}}).Paths
		for _, kind := range kinds {
			shares := slices.ContainsFunc(kind.Paths(name), func(path string) bool { return slices.Contains(paths, path) })
			err := Check(name, Options{Kind: kind})
			assert.Equal(t, shares && kind != old, err != nil, "%s over %s: %v", kind, old, err)
		}
		assert.ErrorContains(t, Check(name, Options{Kind: old, Inputs: paths[:1]}), "would replace an input")
		require.NoError(t, os.WriteFile(paths[0], []byte("PAR1, a model's weights or a corpus, PAR1"), 0o666))
		assert.ErrorContains(t, Check(name, Options{Kind: old}), "is not replaced", old)
	}
}

func BenchmarkPack(b *testing.B) {
	ids := make([]uint32, 1<<16)
	var scratch []byte
	b.SetBytes(4 << 16)
	for b.Loop() {
		pack(ids, 2, &scratch)
	}
}
