package main

import (
	"encoding/json"
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/cli/compare"
)

func TestTrainAndCompare(t *testing.T) {
	inModule(t)
	save(t, "text/a<b.txt", "aa aa\n")
	save(t, "text/more/b.jsonl", `{"body": "aa"}`)
	save(t, "text/.hidden", "\xff")
	save(t, "bytes.json", `{"pre_tokenizer": {"type": "WhitespaceSplit"}, "decoder": {"type": "Fuse"},
		"model": {"type": "BPE", "unk_token": "?", "vocab": {"?": 0, "a": 1, "b": 2, "aa": 3}, "merges": ["a a"]}}`)
	save(t, "probe.txt", "aa aaa é")
	tokgen(t, exitDone, "train -o new.json -vocab 259 -special <s> -field body text")
	tokgen(t, exitDone, "generate -o new new.json")
	count, _ := tokgen(t, exitDone, "count new.json text/a<b.txt")
	assert.Equal(t, "3\n", count)

	out, _ := tokgen(t, exitDone, "compare -json -svg chart.svg -text probe.txt -text text/a<b.txt bytes.json new.json")
	var results []compare.Result
	require.NoError(t, json.Unmarshal([]byte(out), &results))
	require.Len(t, results, 4)
	assert.Equal(t, compare.Result{
		Text: "probe.txt", Source: "bytes.json", Bytes: 9, Words: 3, Tokens: 4, BytesPerToken: 9.0 / 4, TokensPerWord: 4.0 / 3,
		VocabSize: 4, VocabUsed: 0.75, UnknownShare: 0.25, SingleByteShare: 0.25,
	}, results[0])
	var chart struct {
		Texts []string   `xml:"text"`
		Bars  []struct{} `xml:"rect"`
	}
	require.NoError(t, xml.Unmarshal([]byte(contents(t, "chart.svg")), &chart))
	assert.Len(t, chart.Bars, 1+len(results))
	assert.Subset(t, chart.Texts, []string{"text/a<b.txt", "2.25 (25.0% unknown)"})
	out, _ = tokgen(t, exitDone, "compare -text probe.txt bytes.json")
	assert.Regexp(t, `\nprobe.txt +bytes.json +4 +2.25 +1.33 +4 +75.0% +25.0% +25.0%\n$`, out)

	before := contents(t, "new.json")
	for line, status := range map[string]int{
		"train -vocab 300 text": exitUsage, "train -o new.json text": exitUsage, "train -o new.json -vocab 300": exitUsage,
		"train -o new.json -extend 9 -like new.json text": exitUsage, "compare model": exitUsage, "compare -text probe.txt": exitUsage,
		"train -o new.json -vocab 300 text": exitBadInput, "train -o new.json -vocab 300 -": exitBadInput, "compare -text nothing model": exitBadInput,
	} {
		tokgen(t, status, line)
	}
	assert.Equal(t, before, contents(t, "new.json"))
}

func TestIncludePicksTheFilesOfAFolder(t *testing.T) {
	inModule(t)
	save(t, "text/a.txt", "aa aa\n")
	save(t, "text/logo.png", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR")
	tokgen(t, exitDone, "train -o want.json -vocab 258 text/a.txt")
	tokgen(t, exitDone, "train -o got.json -vocab 258 -include *.txt text")
	assert.Equal(t, contents(t, "want.json"), contents(t, "got.json"))
	out, _ := tokgen(t, exitDone, "compare -json -include *.txt -text text got.json")
	assert.Contains(t, out, `"bytes": 6,`)
	for _, line := range []string{"train -o got.json -vocab 258 text", "compare -text text got.json", "dataset -o ids got.json text"} {
		_, message := tokgen(t, exitBadInput, line)
		assert.Regexp(t, `logo.png: .* with -include`, message)
	}
	_, message := tokgen(t, exitBadInput, "train -o got.json -vocab 258 text/logo.png")
	assert.NotContains(t, message, "-include")
	tokgen(t, exitUsage, "train -o got.json -vocab 258 -include [ text")
}
