package dataset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen/gentest"
	"github.com/tokgen/tokgen/generated/gpt2"
	"github.com/tokgen/tokgen/internal/dataset/store"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/load"
	"github.com/tokgen/tokgen/runtime/tok"
)

// sample is a folder of inputs: JSON Lines of several blocks with bad lines, and texts.
type sample struct {
	t      *testing.T
	folder string
	texts  []string
	bad    int64
}

func newSample(t *testing.T) *sample {
	s := &sample{t: t, folder: t.TempDir()}
	random := rand.New(rand.NewPCG(1, 2))
	text := func(words int) string {
		var b strings.Builder
		for range words {
			fmt.Fprintf(&b, "word %d ", random.IntN(1000))
		}
		s.texts = append(s.texts, b.String())
		return b.String()
	}
	lines := func(count, badEvery int) string {
		var b strings.Builder
		for i := range count {
			if i%badEvery == badEvery-1 {
				b.WriteString(`{"text":null}` + "\n")
				s.bad++
			}
			fmt.Fprintf(&b, "{\"text\":%q}\n", text(random.IntN(40)))
		}
		return b.String()
	}
	s.write("a.jsonl", lines(2000, 5000))
	s.write("b.txt", text(40_000))
	s.write("c.jsonl", lines(2000, 300))
	s.write("d.txt", text(0))
	s.write("e.jsonl", "{}\n")
	s.bad++
	return s
}

func (s *sample) write(name, content string) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.folder, name), []byte(content), 0o600))
}

// run writes the dataset "out" in dir.
func (s *sample) run(dir string, changes ...func(*Job)) (Summary, error) {
	j := Job{
		Tokenizer:   gpt2.Tokenizer,
		Opener:      &corpus.Opener{},
		Layout:      corpus.Layout{Format: corpus.Auto, Field: "text"},
		Kind:        store.NPY,
		ShardTokens: 50_000,
		SkipBad:     true,
	}
	for _, change := range changes {
		change(&j)
	}
	return j.Write(s.t.Context(), filepath.Join(dir, "out"), []string{s.folder})
}

// result is run for a job that must succeed. It returns all that is in dir.
func (s *sample) result(dir string, changes ...func(*Job)) map[string]string {
	s.t.Helper()
	_, err := s.run(dir, changes...)
	require.NoError(s.t, err)
	return snapshot(dir)
}

func (s *sample) fails(dir, message string, changes ...func(*Job)) {
	s.t.Helper()
	_, err := s.run(dir, changes...)
	assert.ErrorContains(s.t, err, message)
}

func resuming(j *Job) { j.Resume = true }

func shardsOf(tokens int64) func(*Job) { return func(j *Job) { j.ShardTokens = tokens } }

// snapshot returns what a kill would leave in dir. Files may come and go meanwhile.
func snapshot(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(filepath.Join(dir, path)); err == nil {
			files[path] = string(data)
		}
		return nil
	})
	return files
}

func restore(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

// assertSame names the files that differ, without printing them.
func assertSame(t *testing.T, want, got map[string]string, when string) {
	t.Helper()
	for name, content := range want {
		assert.True(t, got[name] == content, "%s: %s differs", when, name) //nolint:testifylint // too long to show
	}
	for name := range got {
		_, wanted := want[name]
		assert.True(t, wanted, "%s: %s is left", when, name)
	}
}

func TestAShardEndsWithTheDocumentThatFillsIt(t *testing.T) {
	s := newSample(t)
	// At 4,000 a block fills more shards than may wait.
	for _, size := range []int64{4000, 70_000} {
		dir := t.TempDir()
		files := s.result(dir, shardsOf(size))
		m, err := ReadManifest(filepath.Join(dir, "out.json"))
		require.NoError(t, err)
		assert.True(t, m.Complete)
		assert.Equal(t, s.bad, m.Skipped)
		assert.Len(t, files, 2*len(m.Shards)+1)
		texts := s.texts
		for i, shard := range m.Shards {
			var ids []byte
			offsets := make([]byte, 8)
			for len(texts) > 0 && int64(len(ids)/2) < size {
				for _, id := range gpt2.Tokenizer.Encode(texts[0]) {
					ids = binary.LittleEndian.AppendUint16(ids, uint16(id))
				}
				offsets = binary.LittleEndian.AppendUint64(offsets, uint64(len(ids)/2))
				texts = texts[1:]
			}
			require.Equal(t, store.NPY.Paths(ShardName("out", i)), shard.Files)
			require.True(t, slices.Equal(ids, []byte(files[shard.Files[0]][128:])), "ids of shard %d", i)
			require.True(t, slices.Equal(offsets, []byte(files[shard.Files[1]][128:])), "offsets of shard %d", i)
			assert.Equal(t, int64(len(ids)/2), shard.Tokens)
		}
		assert.Empty(t, texts)
	}
}

func TestAKillAtAnyStepIsResumed(t *testing.T) {
	s := newSample(t)
	want := s.result(t.TempDir())
	dir := t.TempDir()
	earlier := s.result(dir, shardsOf(150_000))
	var kills []map[string]string
	assertSame(t, want, s.result(dir, func(j *Job) {
		j.step = func(string) error {
			kills = append(kills, snapshot(dir))
			return nil
		}
	}), "in place of another")
	require.Greater(t, len(kills), 12)
	for i, left := range kills {
		if left["out.json"] == earlier["out.json"] { // nothing has happened yet
			delete(left, "out.json.tokgen-lock")
			assertSame(t, earlier, left, "before the start")
			continue
		}
		assertSame(t, want, s.result(restore(t, left), resuming), fmt.Sprint("step ", i))
	}
}

func TestAFaultAtAnyStepIsResumed(t *testing.T) {
	s := newSample(t)
	errFull := errors.New("no space left on device")
	for _, size := range []int64{0, 100_000} {
		kind := func(j *Job) {
			j.Kind = store.Raw
			j.ShardTokens = size
			j.Part = Part{0, 1}
		}
		want := s.result(t.TempDir(), kind)
		for fatal := 0; ; fatal++ {
			dir := t.TempDir()
			steps := 0
			_, err := s.run(dir, kind, func(j *Job) {
				j.step = func(string) error {
					steps++
					if steps > fatal {
						return errFull
					}
					return nil
				}
			})
			if err == nil {
				require.Greater(t, fatal, 3)
				break
			}
			require.ErrorIs(t, err, errFull)
			assertSame(t, want, s.result(dir, kind, resuming), fmt.Sprint("step ", fatal))
		}
	}
}

func TestResumeGetsPastABadLineWithoutReadingFinishedFiles(t *testing.T) {
	s := newSample(t)
	want := s.result(t.TempDir())
	dir := t.TempDir()
	strict := func(j *Job) { j.SkipBad = false }
	s.fails(dir, `c.jsonl:300: "text" is of type null, not a string; -skip-bad`, strict)
	s.fails(dir, "go on with -resume")

	// A finished file that is read again would now be all bad lines.
	path := filepath.Join(s.folder, "a.jsonl")
	info, err := os.Stat(path)
	require.NoError(t, err)
	s.write("a.jsonl", strings.Repeat("x", int(info.Size())))
	require.NoError(t, os.Chtimes(path, time.Time{}, info.ModTime()))
	assertSame(t, want, s.result(dir, resuming), "with -skip-bad")

	require.NoError(t, os.Remove(filepath.Join(dir, "out-00002.npy")))
	assertSame(t, want, s.result(dir, resuming), "after a loss")
}

func TestResumeRefusesAnyChange(t *testing.T) {
	s := newSample(t)
	dir := t.TempDir()
	want := s.result(dir, resuming)
	for message, change := range map[string]func(*Job){
		"-shard-tokens 50000, and this run has -shard-tokens 7": shardsOf(7),
		"this run has no -shard-tokens":                         shardsOf(0),
		"-to raw":                                               func(j *Job) { j.Kind = store.Raw },
		"-separator 5":                                          func(j *Job) { j.Separator = []tok.ID{5} },
		"-add-special":                                          func(j *Job) { j.Options.AddSpecial = true },
		"-parse-special":                                        func(j *Job) { j.Options.ParseSpecial = true },
		"no -skip-bad":                                          func(j *Job) { j.SkipBad = false },
		`-field "body"`:                                         func(j *Job) { j.Layout.Field = "body" },
		"tokenizer has changed":                                 func(j *Job) { j.Tokenizer = merging(t, `"a b"`) },
	} {
		s.fails(dir, message, resuming, change)
	}
	s.write("f.txt", "more")
	s.fails(dir, "from 5 files to 6", resuming)
	require.NoError(t, os.Chtimes(filepath.Join(s.folder, "b.txt"), time.Time{}, time.Unix(1e9, 0)))
	s.fails(dir, "b.txt has changed", resuming)
	assertSame(t, want, snapshot(dir), "after the refusals")
}

func TestEarlierWorkIsNeitherLostNorMixedIn(t *testing.T) {
	s := newSample(t)
	dir := t.TempDir()
	earlier := s.result(dir)
	s.fails(dir, "every line is bad", func(j *Job) {
		j.Include = []string{"*.jsonl"}
		j.Layout.Field = "body"
	})
	s.fails(dir, "lists shards", shardsOf(0))
	assertSame(t, earlier, snapshot(dir), "after a failure")

	var notes []string
	assert.Len(t, s.result(dir, shardsOf(1e9), func(j *Job) { j.Note = func(note string) { notes = append(notes, note) } }), 3)
	require.Len(t, notes, 1+namedBad)
	assert.Contains(t, notes[0], "replacing")
	assert.Contains(t, notes[1], "c.jsonl:300:")

	s.fails(restore(t, map[string]string{"out-00031.bin": "ids"}), "out-00031.bin exists")
	s.fails(restore(t, map[string]string{"out.json": `{"text": "mine"}`}), "not the manifest")
}

func TestPartsShareTheFilesButNotAName(t *testing.T) {
	s := newSample(t)
	part := func(i int) func(*Job) {
		return func(j *Job) {
			j.Part = Part{i, 2}
			j.ShardTokens = 0
		}
	}
	dir := t.TempDir()
	first, err := s.run(dir, part(0), func(j *Job) {
		j.step = func(string) error {
			s.fails(dir, "another run is writing", part(1))
			return nil
		}
	})
	require.NoError(t, err)
	s.fails(dir, "belongs to a run with -part 0/2", part(1))
	second, err := s.run(t.TempDir(), part(1))
	require.NoError(t, err)
	assert.Equal(t, []int64{4000, 2}, []int64{first.Documents, second.Documents})
}

func merging(t *testing.T, merges string) *tok.Tokenizer {
	return gentest.Load(t, fmt.Appendf(nil,
		`{"model": {"type": "BPE", "vocab": {"a": 0, "b": 1, "c": 2, "ab": 3, "bc": 4}, "merges": [%s]}}`, merges))
}

// Users' manifests have these hashes. To change one is to refuse to resume their runs.
func TestTheHashIsTheSameInEveryReleaseAndProfile(t *testing.T) {
	for name, want := range map[string]string{
		"gpt2":   "cd37b6f0b48a1ebc297b48b50b9bb6fc03c223676784d496bdd432c71a7c6ca2",
		"llama2": "15fecb3f99ff6fe8f2ab7ba9a61aad84c629d4cec530ca96de91aa01ec627dfe",
		"bert":   "4931f14d6356a32095ded30550ef67389e11d1ede36b746e04b68fdd09bd7623",
		"t5":     "75ee7b4e5e67f6201d119acbabddd1f630d3a1037281806c4269dedb013d3417",
		"qwen":   "d5a03690ae52dd0a83696ef23c25c0c71a191a663f7131ec129c321bb470b594",
	} {
		source, err := answers.Testdata().Tokenizer(name)
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), "tokenizer.json")
		require.NoError(t, os.WriteFile(path, source, 0o600))
		small, err := load.Open(t.Context(), path, load.WithCacheDir(t.TempDir()), load.WithSmallProfile())
		require.NoError(t, err)
		assert.Equal(t, want, TokenizerHash(gentest.Load(t, source)), name)
		assert.Equal(t, want, TokenizerHash(small.Tokenizer), name)
	}
}

func TestTheHashFollowsTheMergesAndNotTheOptions(t *testing.T) {
	one := merging(t, `"a b", "b c"`)
	assert.NotEqual(t, TokenizerHash(one), TokenizerHash(merging(t, `"b c", "a b"`)))
	assert.Equal(t, TokenizerHash(gpt2.Tokenizer), TokenizerHash(gpt2.Tokenizer.With(tok.Options{Untrusted: true})))
}
