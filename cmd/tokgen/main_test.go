package main

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"go/build"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/gen"
)

// inModule moves to a new module that holds model/tokenizer.json and ranks.tiktoken.
func inModule(t *testing.T) (source []byte) {
	source, err := answers.Testdata().Tokenizer("gpt2")
	require.NoError(t, err)
	ranks, err := os.ReadFile("../../gen/testdata/small.tiktoken")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	t.Setenv("TOKGEN_CACHE", t.TempDir())
	save(t, "model/tokenizer.json", string(source))
	save(t, "ranks.tiktoken", string(ranks))
	save(t, "go.mod", "module example.com/app\n")
	return source
}

func save(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

func contents(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// tokgen runs a command line that must end with status.
func tokgen(t *testing.T, status int, line string) (stdout, stderr string) {
	t.Helper()
	var out, log strings.Builder
	require.Equal(t, status, run(strings.Fields(line), strings.NewReader(""), &out, &log), "%s\n%s", line, &log)
	return out.String(), log.String()
}

func TestRefusals(t *testing.T) {
	inModule(t)
	save(t, "bad.json", `{"model":{"type":"Magic\u001b"}}`)
	zeros := strings.Repeat("0", 64)
	for status, cases := range map[int]map[string]string{
		exitUsage: {
			"":                                         "Usage:",
			"make":                                     `unknown command "make"`,
			"generate model":                           "no -o DIR",
			"generate -o out":                          "no SOURCE",
			"generate -o out a b":                      "want one SOURCE",
			"generate -o out model -x":                 "not defined: -x",
			"generate -o out -pkg a-b model":           "try ab",
			"generate -o out -profile tiny model":      `unknown profile "tiny"`,
			"generate -o out -sha256 abc model":        "64 hex digits",
			"generate -o out -cmd ./out/ model":        "a folder of its own",
			"generate -o out -cmd c -pkg main model":   "named main",
			"inspect -encoding gpt9 a":                 "cl100k_base",
			"inspect -encoding r50k_base -pattern . a": "not both",
			"inspect -sha256= a":                       "64 hex digits",
			"inspect -chat-template= a":                "it is empty",
			"inspect -pattern= a":                      "it is empty",
			"inspect -pattern . -special <s> a":        "TEXT=ID",
			"inspect -pattern . -special a=1,a=2 a":    "given twice",
		},
		exitBadInput: {
			"generate -o out org/model":                   "no such file or folder",
			"generate -o out .":                           "holds no tokenizer.json",
			"generate -o out bad.json":                    `bad.json: model.type: unknown model "Magic\x1b"`,
			"inspect -special <s>=1 model":                "needs -encoding or -pattern",
			"count -encoding cl100k_base ranks.tiktoken":  "ranks of cl100k_base are missing",
			`count -pattern \pL+ ranks.tiktoken`:          "would be lost",
			"generate -o out -bos <s> model":              "no special or added token",
			"generate -o out ranks.tiktoken":              "add -encoding",
			"generate -o out -encoding r50k_base model":   "this is JSON",
			"generate -o out hf://a/../c":                 "want hf://org/model",
			"generate -o out ftp://a/b":                   "only hf://",
			"generate -o out -sha256 " + zeros + " model": "SHA-256 mismatch",
			"generate -o go.mod/out model":                "go.mod",
			"inspect a\x1b[2J":                            `a\x1b[2J`,
		},
	} {
		for line, message := range cases {
			stdout, stderr := tokgen(t, status, line)
			assert.Empty(t, stdout, line)
			assert.Contains(t, stderr, message, line)
			assert.NoDirExists(t, "out")
		}
	}
}

func TestHelpNamesEveryFlag(t *testing.T) {
	for _, name := range []string{"generate", "inspect", "chat", "parse", "convert", "train", "compare"} {
		v := newVerb(name)
		help, _ := tokgen(t, exitDone, "help "+name)
		flags := flag.NewFlagSet(name, flag.ContinueOnError)
		v.declare(flags)
		flags.VisitAll(func(f *flag.Flag) { assert.Contains(t, help, "\n  -"+f.Name+" ") })
		for _, encoding := range gen.Encodings() {
			assert.True(t, flags.Lookup("encoding") == nil || strings.Contains(help, encoding), encoding)
		}
	}
}

func TestGenerateAndCheck(t *testing.T) {
	sum := sha256.Sum256(inModule(t))
	line := fmt.Sprintf("generate -o my-tok model -cmd cmd/x -sha256 %X", sum)
	_, stderr := tokgen(t, exitBadInput, line+" -check")
	assert.Contains(t, stderr, "tables.bin: missing")
	assert.NoDirExists(t, "my-tok")

	stdout, stderr := tokgen(t, exitDone, line)
	assert.Empty(t, stdout+stderr)
	assert.Contains(t, contents(t, "my-tok/pipeline.go"), "\npackage mytok\n")
	assert.Contains(t, contents(t, "cmd/x/main.go"), `"example.com/app/my-tok"`)
	tokgen(t, exitDone, line+" -check")
	tokgen(t, exitBadInput, line+" -check -profile small")

	save(t, "cmd/x/main.go", contents(t, "cmd/x/main.go")+"// edited\n")
	_, stderr = tokgen(t, exitBadInput, line+" -check")
	assert.Contains(t, stderr, "main.go: out of date")
	assert.NotContains(t, stderr, "tables.bin")

	save(t, "my-tok/mine.go", "package other\n")
	save(t, "my-tok/.gitattributes", "* text\n")
	_, stderr = tokgen(t, exitBadInput, line)
	assert.Contains(t, stderr, "tables.bin binary")
	save(t, "my-tok/.gitattributes", "* text\ntables.bin binary\n")
	_, stderr = tokgen(t, exitDone, line)
	assert.Contains(t, stderr, "set -pkg")
}

func TestInspect(t *testing.T) {
	source := inModule(t)
	text, _ := tokgen(t, exitDone, "inspect model")
	assert.Regexp(t, `(?s)Pipeline.*ByteLevel.*Vocabulary.*least \d+, mean.*Plan.*states.*Tables.*total`, text)

	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) != "tokenizer.json" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(source)
	}))
	defer hub.Close()
	for name, value := range map[string]string{
		"HF_ENDPOINT": hub.URL, "HF_HUB_CACHE": t.TempDir(), "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
	} {
		t.Setenv(name, value)
	}
	downloaded, _ := tokgen(t, exitDone, "inspect hf://org/model@v1")
	assert.Equal(t, text, downloaded)

	text, _ = tokgen(t, exitDone, "inspect ranks.tiktoken -json -pattern (?s:.) -special <z>=50256 -special <a=1>=60000,<b>=60001 -special <c>=60002")
	var report gen.Report
	require.NoError(t, json.Unmarshal([]byte(text), &report))
	assert.Equal(t, 4, report.Vocabulary.Special)
	assert.EqualValues(t, 60002, report.Vocabulary.LargestID)
}

func TestJSONHoldsNothingThatATerminalObeys(t *testing.T) {
	const text = "é\u009b\u202e\x7f\x1b\u2066"
	var out strings.Builder
	require.NoError(t, printJSON(&out, text))
	assert.Equal(t, `"é\u009b\u202e\u007f\u001b\u2066"`+"\n", out.String())
}

func TestGoGenerateFindsEveryFileThatItListed(t *testing.T) {
	inModule(t)
	t.Setenv("GOFILE", "generate.go")
	save(t, "out/split_simd.go", "// Code generated by tokgen. DO NOT EDIT.\n\npackage out\n\nfunc split()\n")
	_, log := tokgen(t, 0, "generate -o out model")
	assert.Contains(t, log, "emptied "+filepath.Join("out", "split_simd.go"))
	listed, err := build.ImportDir("out", 0)
	require.NoError(t, err)
	assert.Contains(t, listed.IgnoredGoFiles, "split_simd.go")

	tokgen(t, 0, "generate -check -o out model")
	tokgen(t, 0, "generate -o out model")
	assert.NoFileExists(t, "out/split_simd.go")
}
