package chats_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/toy"
	"github.com/tokgen/tokgen/internal/dataset"
	"github.com/tokgen/tokgen/internal/dataset/chats"
	"github.com/tokgen/tokgen/internal/dataset/store"
	"github.com/tokgen/tokgen/internal/host/corpus"
)

// What a dataset of chats holds is tested through the verb, in internal/cli/verbs.

const template = `{{ bos_token }}{{ strftime_now('%d %b %Y') }}{% for m in messages %}{{ m.role }}:{% if m.role == 'assistant' %}` +
	`{% generation %}{{ m.content }}{{ eos_token }}{% endgeneration %}{% else %}{{ m.content }}{% endif %}{% endfor %}`

// newJob writes an input of several blocks, in which every badEvery-th line is bad.
func newJob(t *testing.T, badEvery int) dataset.Job {
	t.Chdir(t.TempDir())
	var lines strings.Builder
	for i := 1; i <= 1500; i++ {
		role := []string{"assistant", "assistant", "user"}[i%3]
		if i%badEvery == 0 {
			role = ""
		}
		fmt.Fprintf(&lines, `[{"role": "user", "content": "%d"}, {"role": %q, "content": %q}]`+"\n", i, role, strings.Repeat("word ", i%200))
	}
	require.NoError(t, os.WriteFile("in.jsonl", []byte(lines.String()), 0o600))
	c := toy.Chat(t, template)
	return dataset.Job{
		Tokenizer:   c.Tokenizer,
		Chat:        chats.Of(c),
		ChatOptions: dataset.ChatOptions{Date: time.Date(2001, 2, 3, 0, 0, 0, 0, time.UTC)},
		Opener:      &corpus.Opener{},
		Layout:      corpus.Layout{Format: corpus.Auto, Field: "messages"},
		Kind:        store.NPY,
		ShardTokens: 200_000,
		SkipBad:     true,
		Resume:      true,
	}
}

// write returns the files of the dataset.
func write(t *testing.T, j dataset.Job) map[string]string {
	_, err := j.Write(t.Context(), "out", []string{"in.jsonl"})
	require.NoError(t, err)
	names, err := filepath.Glob("out*")
	require.NoError(t, err)
	files := map[string]string{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		files[name] = string(data)
	}
	return files
}

func TestAResumedRunGivesTheSameBytesOnALaterDay(t *testing.T) {
	for _, c := range []struct {
		kind     store.Kind
		badEvery int
		ending   string
	}{{store.NPY, 9999, ".mask.npy"}, {store.Raw, 70, ".mask.npy"}, {store.Parquet, 1400, ".parquet"}} {
		j := newJob(t, c.badEvery)
		j.Kind = c.kind
		want := write(t, j)
		assert.Contains(t, want["out.json"], `"date": "2001-02-03"`)
		assert.Contains(t, want["out.json"], fmt.Sprintf(`"skipped": %d,`, 1500/c.badEvery))
		j.ChatOptions.Date = time.Time{}
		for shard := 1; shard < 4; shard++ {
			require.NoError(t, os.Remove(dataset.ShardName("out", shard)+c.ending))
			assert.True(t, assert.ObjectsAreEqual(want, write(t, j)), "%s from shard %d", c.kind, shard)
		}
	}
}

func TestResumeNoticesWhatChangesAChat(t *testing.T) {
	j := newJob(t, 9999)
	assert.Contains(t, write(t, j)["out-00000.npy"], "F\x00e\x00b\x00")
	for message, change := range map[string]func(*dataset.Job){
		"with -chat, and this run has no -chat": func(j *dataset.Job) { j.Chat = nil },
		"-trusted":                              func(j *dataset.Job) { j.ChatOptions.Trusted = true },
		"-verbatim":                             func(j *dataset.Job) { j.ChatOptions.Verbatim = true },
		"this run has -date 2001-02-04":         func(j *dataset.Job) { j.ChatOptions.Date = j.ChatOptions.Date.AddDate(0, 0, 1) },
		"the chat template has changed":         func(j *dataset.Job) { j.Chat = chats.Of(toy.Chat(t, template+"{{ rare }}")) },
	} {
		changed := j
		change(&changed)
		_, err := changed.Write(t.Context(), "out", []string{"in.jsonl"})
		assert.ErrorContains(t, err, message)
	}
}

// Manifests store this hash, so it must never change. It is the SHA-256 of each of the template,
// "bos_token", "<s>", "eos_token" and "</s>", after its length and a colon.
func TestTheTemplatesHashIsThatOfItsSource(t *testing.T) {
	hash, readsClock, err := chats.Of(toy.Chat(t, template)).Source()
	require.NoError(t, err)
	assert.Equal(t, "f59336197ac0bb432b33812351ab59a70ddb665df22d6a27b8fcbfe639e88ef6", hash)
	assert.True(t, readsClock)
}
