package emit

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/conformance/answers"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

func generate(t *testing.T, name string) map[string][]byte {
	source, err := answers.Testdata().Tokenizer(name)
	require.NoError(t, err)
	parsed, err := spec.Parse(source)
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

func TestAProgramLinksOnlyWhatItsPackageNames(t *testing.T) {
	t.Parallel()
	m := newModule(t, generate(t, "gpt2"))
	m.Go(t, nil, "build", "-o", "program")
	symbols := m.Go(t, nil, "tool", "nm", "program")
	require.Contains(t, symbols, "engine/bpe.")
	for _, unused := range []string{"format1", "engine/unigram", "engine/norm", "SplitO200K"} {
		assert.False(t, strings.Contains(symbols, unused), unused) //nolint:testifylint // the list is huge
	}
}

func TestKernelsAreTestedOnlyWhereThereAreAny(t *testing.T) {
	assert.Contains(t, string(generate(t, "gpt2")["tokenizer_test.go"]), "TestKernels")
	assert.NotContains(t, string(generate(t, "llama2")["tokenizer_test.go"]), "TestKernels")
}
