package main

import (
	"io/fs"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tree has all that is under the current folder.
func tree(t *testing.T) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		files[path] = string(data)
		return err
	}))
	return files
}

func needLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no modes, and keeps links for the privileged")
	}
}

func TestAnOutputDestroysNothing(t *testing.T) {
	needLinks(t)
	source := string(inModule(t))
	save(t, "corpus/a.jsonl", `{"text": "one", "model": "m"}`+"\n")
	save(t, "corpus/b.jsonl", `{"text": "two"}`+"\n")
	save(t, "words.txt", "[UNK]\n[CLS]\n[SEP]\nword\n")
	save(t, "weights/tokenizer.json", source)
	save(t, "weights/config.json", "{}")
	save(t, "pieces/tokenizer.model", "\n")
	save(t, "floats.npy", "\x93NUMPY\x01\x00v\x00{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }")
	save(t, "hub/models--org--m/blobs/1", source)
	t.Setenv("HF_HUB_CACHE", "hub")
	t.Setenv("HF_HUB_OFFLINE", "1")
	for link, target := range map[string]string{
		"alias": "model", "alias.json": "model/tokenizer.json", "in.npy": "corpus/b.jsonl", "words.offsets.npy": "words.txt",
		"dangling.json": "corpus/new.json", "corpus/linked.txt": "../words.txt", "snapshot.json": "hub/models--org--m/blobs/1",
	} {
		require.NoError(t, os.Symlink(target, link))
	}
	require.NoError(t, os.Link("model/tokenizer.json", "hard.json"))
	before := tree(t)
	const train = "train -vocab 300 -o "
	for status, cases := range map[int]map[string]string{
		exitUsage: {
			train + "model/tokenizer.json -like model corpus":    "would replace an input",
			train + "model/generation_config.json -like model -": "would replace an input",
			train + "pieces/tokenizer.json -like pieces -":       "would replace an input",
			train + "alias -like model/tokenizer.json corpus":    "would replace an input",
			train + "alias.json -like model corpus":              "would replace an input",
			train + "hard.json -like alias corpus":               "would replace an input",
			train + "words.txt corpus":                           "would replace an input, corpus/linked.txt",
			train + "corpus/new/folder corpus":                   "is inside corpus",
			train + "dangling.json corpus":                       "is inside corpus",
			train + "snapshot.json -like hf://org/m corpus":      "would replace an input",
			"convert -o alias.json model":                        "would replace an input",
			"compare -svg corpus/a.jsonl -text corpus model":     "would replace an input",
			"compare -svg hard.json -text corpus model":          "would replace an input",
			"dataset -o in model corpus/b.jsonl":                 "would replace an input",
		},
		// Standard input is empty, so these come before any training.
		exitBadInput: {
			train + "corpus/a.jsonl corpus/b.jsonl":       "is not a tokenizer.json",
			train + "words.txt -":                         "is not a tokenizer.json",
			train + "weights/config.json -":               "is not a tokenizer.json",
			train + "corpus -":                            "is not a tokenizer's folder",
			train + "weights -":                           "config.json belongs to another model",
			train + "words.txt/new.json -":                "cannot write words.txt/new.json",
			train + "new/folder -":                        "the corpus is empty",
			"convert -o ranks.tiktoken model":             "is not a tokenizer.json",
			"compare -svg hard.json -text corpus weights": "is not an SVG chart",
			"dataset -o floats model corpus/b.jsonl":      "is not an array of a dataset",
			"dataset -o words model corpus/b.jsonl":       "is not an array of a dataset",
		},
	} {
		for line, want := range cases {
			_, log := tokgen(t, status, line)
			assert.Contains(t, log, want, line)
		}
	}
	assert.Equal(t, before, tree(t))
}

func TestAnOutputReplacesItsOwnKindThroughALink(t *testing.T) {
	needLinks(t)
	inModule(t)
	save(t, "a.txt", "aa aa\n")
	require.NoError(t, os.Mkdir("out", 0o777))
	for link, line := range map[string]string{
		"trained.json":       "train -o trained.json -vocab 258 a.txt",
		"out/tokenizer.json": "train -o out -vocab 258 a.txt",
		"converted.json":     "convert -o converted.json model",
		"chart.svg":          "compare -svg chart.svg -text a.txt model",
		"d.npy":              "dataset -o d model a.txt",
	} {
		target := t.TempDir() + "/target"
		require.NoError(t, os.WriteFile(target, nil, 0o600))
		require.NoError(t, os.WriteFile(target+".KILLED22.partial", nil, 0o600))
		require.NoError(t, os.Symlink(target, link))
		tokgen(t, exitDone, line)
		tokgen(t, exitDone, line)
		info, err := os.Stat(target)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode(), line)
		assert.NotZero(t, info.Size(), line)
		assert.NoFileExists(t, target+".KILLED22.partial", line)
	}
	tokgen(t, exitDone, "train -o new.v2 -vocab 258 a.txt")
	count, _ := tokgen(t, exitDone, "count new.v2 a.txt")
	assert.Equal(t, "3\n", count)
	assert.FileExists(t, "new.v2/tokenizer_config.json")
}
