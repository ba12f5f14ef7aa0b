package tokdata_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/runtime/tok"
	"github.com/tokgen/tokgen/runtime/tokdata"
)

func TestAShardAndItsManifest(t *testing.T) {
	const n = 100_000
	name := filepath.Join(t.TempDir(), "train")
	w, err := tokdata.Create(tokdata.ShardName(name, 0), tokdata.Raw, gpt2.Tokenizer)
	require.NoError(t, err)
	defer w.Discard()
	for range n {
		require.NoError(t, w.Add([]tok.ID{1, 258, 50256}))
	}
	shard, err := w.Commit()
	require.NoError(t, err)
	files := []string{"train-00000.bin", "train-00000.offsets.npy"}
	assert.Equal(t, tokdata.Shard{Files: files, Bytes: 6*n + 128 + 8*(n+1), Documents: n, Tokens: 3 * n}, shard)
	ids, err := os.ReadFile(name + "-00000.bin")
	require.NoError(t, err)
	assert.Equal(t, n, strings.Count(string(ids), "\x01\x00\x02\x01\x50\xC4"))
	assert.Error(t, w.Add(nil))

	m := tokdata.NewManifest(tokdata.Raw, gpt2.Tokenizer)
	m.Shards = append(m.Shards, shard)
	require.NoError(t, m.Write(name+".json"))
	m, err = tokdata.ReadManifest(name + ".json")
	require.NoError(t, err)
	assert.Equal(t, "uint16", m.DType)
	assert.Equal(t, int64(3*n), m.Tokens)
}

func TestAForeignIDLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	w, err := tokdata.Create(filepath.Join(dir, "train"), tokdata.Megatron, gpt2.Tokenizer)
	require.NoError(t, err)
	assert.ErrorContains(t, w.Add([]tok.ID{50257}), "not an id")
	_, err = w.Commit()
	assert.ErrorContains(t, err, "not an id")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestMasks(t *testing.T) {
	name := filepath.Join(t.TempDir(), "train")
	create := func() *tokdata.Writer {
		w, err := tokdata.CreateMasked(name, tokdata.NPY, gpt2.Tokenizer)
		require.NoError(t, err)
		t.Cleanup(w.Discard)
		return w
	}
	w := create()
	require.NoError(t, w.AddMasked([]tok.ID{1, 2}, []bool{false, true}))
	require.NoError(t, w.AddMasked([]tok.ID{3}, []bool{false}))
	shard, err := w.Commit()
	require.NoError(t, err)
	assert.Equal(t, []string{"train.npy", "train.offsets.npy", "train.mask.npy"}, shard.Files)
	assert.Equal(t, int64(1), shard.EmptyMasks)
	mask, err := os.ReadFile(name + ".mask.npy")
	require.NoError(t, err)
	assert.Equal(t, []byte{0, 1, 0}, mask[128:])

	assert.ErrorContains(t, create().Add([]tok.ID{1}), "takes AddMasked")
	assert.ErrorContains(t, create().AddMasked([]tok.ID{1}, nil), "1 ids, and its mask 0")
	_, err = tokdata.CreateMasked(name, tokdata.LLMC, gpt2.Tokenizer)
	assert.ErrorContains(t, err, "no place for a mask")
	w, err = tokdata.Create(name, tokdata.Parquet, gpt2.Tokenizer)
	require.NoError(t, err)
	defer w.Discard()
	assert.ErrorContains(t, w.AddMasked([]tok.ID{1}, []bool{true}), "use CreateMasked")
}
