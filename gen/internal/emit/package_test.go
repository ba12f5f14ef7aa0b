package emit

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/format"
)

func generate(t *testing.T, name string) map[string][]byte {
	source, err := answers.Testdata().Tokenizer(name)
	require.NoError(t, err)
	parsed, err := formats.Parse(source)
	require.NoError(t, err)
	p, err := plan.Compile(parsed, false)
	require.NoError(t, err)
	files, err := Package(p, Options{Package: "main"})
	require.NoError(t, err)
	files["main.go"] = []byte("package main\n\nfunc main() { println(Count(`It's 2048.`)) }\n")
	return files
}

func TestFilesOfTwoGenerationsGiveNoIDs(t *testing.T) {
	t.Parallel()
	ours, theirs := generate(t, "gpt2"), generate(t, "o200k")
	m := newModule(t, ours)
	m.Go(t, nil, "run", ".")
	for name, complaint := range map[string]string{
		BlobName: "generate the package again", "pipeline.go": "undefined: stamp", "tokenizer.go": "undefined: stamp",
		"automata.go": "undefined: stamp", "classify_amd64.s": "ANOTHER_GENERATION", "classify_arm64.s": "ANOTHER_GENERATION",
	} {
		if filepath.Ext(name) == ".s" && !strings.Contains(name, runtime.GOARCH) {
			continue
		}
		require.NoError(t, os.WriteFile(filepath.Join(m.Dir, name), theirs[name], 0o600))
		out, err := m.command(t, nil, "run", ".").CombinedOutput()
		assert.Error(t, err, name)
		assert.Contains(t, string(out), complaint, name)
		require.NoError(t, os.WriteFile(filepath.Join(m.Dir, name), ours[name], 0o600))
	}
}

func TestAPackageOfAnotherFormatSaysToGenerate(t *testing.T) {
	t.Parallel()
	files := generate(t, "gpt2")
	files["abi.go"] = bytes.ReplaceAll(files["abi.go"], []byte(format.Name), []byte("0123abcd"))
	// Another format may differ in any number of names.
	for _, name := range []string{"automata.go", "pipeline.go"} {
		files[name] = bytes.ReplaceAll(files[name], []byte("tokimpl."), []byte("tokimpl.Other"))
	}
	out, err := newModule(t, files).command(t, nil, "build", ".").CombinedOutput()
	require.Error(t, err)
	assert.Regexp(t, `^#.*\n\S*abi.go\S* undefined: tokimpl.Format_0123abcd_RunGoGenerate\n`, string(out))
}

func TestAProgramLinksOnlyWhatItsPackageNames(t *testing.T) {
	t.Parallel()
	m := newModule(t, generate(t, "gpt2"))
	m.Go(t, nil, "build", "-o", "program")
	symbols := m.Go(t, nil, "tool", "nm", "program")
	require.Contains(t, symbols, "engine/bpe.")
	require.Contains(t, symbols, "bitsplit.GPT2")
	for _, unused := range []string{"engine/unigram", "engine/norm", "O200K", "anytable"} {
		assert.False(t, strings.Contains(symbols, unused), unused) //nolint:testifylint // the list is huge
	}
}

func TestAProgramThatParsesNoRepliesLinksNoParser(t *testing.T) {
	t.Parallel()
	const program = `package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/tokgen/tokgen/generated/smollm2"
	"github.com/tokgen/tokgen/runtime/chat"
)

func main() {
	var r chat.Request
	fmt.Println(json.NewDecoder(os.Stdin).Decode(&r), smollm2.Chat)
	fmt.Println(smollm2.Chat.AppendEncodeMasked(nil, nil, &r))
	fmt.Println(json.Marshal(r))
	MORE
}
`
	for more, parses := range map[string]bool{"": false, "fmt.Println(smollm2.Chat.Parse(&r, nil))": true} {
		m := newModule(t, map[string][]byte{"main.go": []byte(strings.Replace(program, "MORE", more, 1))})
		m.Go(t, nil, "build", "-o", "program")
		symbols := m.Go(t, nil, "tool", "nm", "program")
		require.Contains(t, symbols, "internal/jinja.")
		for _, parser := range []string{"internal/reply", "chat.(*Parser)"} {
			assert.Equal(t, parses, strings.Contains(symbols, parser), parser)
		}
	}
}

func TestKernelsAreTestedOnlyWhereThereAreAny(t *testing.T) {
	assert.Contains(t, string(generate(t, "gpt2")["tokenizer_test.go"]), "TestKernels")
	assert.NotContains(t, string(generate(t, "llama2")["tokenizer_test.go"]), "TestKernels")
}
