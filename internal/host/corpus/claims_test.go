package corpus_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/host/corpus"
)

const huge = math.MaxInt32 - 1

// cheaply reads a file, which must take little memory.
func cheaply(t *testing.T, file []byte) ([]string, error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	texts, err := documents(piped(file), corpus.Layout{Format: corpus.Auto, Field: "text"}, corpus.Stdin)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(64<<20))
	return texts, err
}

func withFooter(pages, footer []byte) []byte {
	return slices.Concat([]byte("PAR1"), pages, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
}

func marshal(t *testing.T, value any) []byte {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	require.NoError(t, err)
	return data
}

// A onePage is a Parquet file of one page.
type onePage struct {
	codec  format.CompressionCodec
	header format.PageHeader
	data   string
}

func (p onePage) bytes(t *testing.T) []byte {
	if p.header.CompressedPageSize == 0 {
		p.header.CompressedPageSize = int32(len(p.data))
	}
	page := append(marshal(t, &p.header), p.data...)
	chunk := format.ColumnChunk{MetaData: format.ColumnMetaData{Codec: p.codec, DataPageOffset: 4, TotalCompressedSize: int64(len(page))}}
	return withFooter(page, marshal(t, &format.FileMetaData{
		Schema: []format.SchemaElement{
			{Name: "root", NumChildren: thrift.Null[int32]{V: 1, Valid: true}},
			{Name: "text", Type: thrift.Null[format.Type]{V: format.ByteArray, Valid: true}},
		},
		NumRows:   1,
		RowGroups: []format.RowGroup{{NumRows: 1, Columns: []format.ColumnChunk{chunk}}},
	}))
}

func dataPage(encoding format.Encoding, rows, size int32) format.PageHeader {
	return format.PageHeader{
		UncompressedPageSize: size,
		DataPageHeader:       thrift.Null[format.DataPageHeader]{V: format.DataPageHeader{NumValues: rows, Encoding: encoding}, Valid: true},
	}
}

func TestParquetClaimsTakeNoMemory(t *testing.T) {
	const row, many = "\x01\x00\x00\x00a", "\xfe\xff\xff\xff\x07" // 2³¹-2
	got, err := cheaply(t, onePage{header: dataPage(format.Plain, 1, 5), data: row}.bytes(t))
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, got)

	for footer, want := range map[string]string{
		"\x29\xfc" + many:             "a list claims a length of 2147483646",
		"\x59\xf1" + many:             "a list claims a length of 2147483646",
		"\x68" + many:                 "a string claims a length of 2147483646",
		strings.Repeat("\x19", 1<<20): "nested over 64 deep",
		"\x29\xfc\xff\x01" + strings.Repeat("\x55\x02\x00", 255): "no tree of at most 64 levels",
	} {
		_, err := cheaply(t, withFooter([]byte("\x15"), []byte(footer)))
		require.ErrorContains(t, err, want)
	}

	stored := dataPage(format.Plain, 1, 5)
	stored.CompressedPageSize = huge
	dictionary := format.PageHeader{Type: format.DictionaryPage}
	dictionary.DictionaryPageHeader.V.NumValues = huge
	dictionary.DictionaryPageHeader.Valid = true
	large := dataPage(format.Plain, 1, huge)
	for name, page := range map[string]onePage{
		"stored size": {header: stored, data: row},
		"rows":        {header: dataPage(format.Plain, huge, 5), data: row},
		"string":      {header: dataPage(format.Plain, 1, 5), data: "\xfe\xff\xff\x7fa"},
		"dictionary":  {header: dictionary, data: row},
		"run":         {header: dataPage(format.RLEDictionary, 1, 7), data: "\x01" + many + "\x00"},
		"deltas":      {header: dataPage(format.DeltaByteArray, 1, 9), data: "\x80\x01\x04" + many + "\x00"},
		"snappy":      {format.Snappy, large, many + "\x00a"},
		"lz4":         {format.Lz4Raw, large, "\x50" + row},
		"brotli":      {format.Brotli, large, "\x06"},
		"zstd":        {format.Zstd, large, "\x28\xb5\x2f\xfd\xa0\xfe\xff\xff\x7f\x29\x00\x00" + row},
	} {
		_, err := cheaply(t, page.bytes(t))
		require.ErrorContains(t, err, "the Parquet file is damaged", name)
		require.ErrorContains(t, err, "claims", name)
	}
}

func TestZstdWindowsAreTakenOnlyWhenUsed(t *testing.T) {
	const magic, long31, lastBlock = "\x28\xb5\x2f\xfd", "\x00\xa8", "\x09\x00\x00a"
	got, err := cheaply(t, []byte(magic+long31+lastBlock+"P*M\x18\x01\x00\x00\x00x"+magic+long31+lastBlock))
	require.NoError(t, err)
	assert.Equal(t, []string{"aa"}, got)
	_, err = cheaply(t, []byte(magic+"\xa0\xfe\xff\xff\x7f"+lastBlock))
	require.ErrorContains(t, err, "claims 2147483646 bytes, and has 1")
	_, err = cheaply(t, []byte(magic+"\x00\xf8"+lastBlock))
	require.ErrorContains(t, err, "the limit is 2 GiB")

	var packed bytes.Buffer
	text := strings.Repeat("a longer text ", 1_300_000)
	w, err := zstd.NewWriter(&packed, zstd.WithWindowSize(64<<20), zstd.WithEncoderLevel(zstd.SpeedFastest))
	require.NoError(t, err)
	_, _ = w.Write([]byte(text))
	require.NoError(t, w.Close())
	got, err = documents(piped(packed.Bytes()), field("text"), corpus.Stdin)
	require.NoError(t, err)
	assert.True(t, slices.Equal([]string{text}, got))
}
