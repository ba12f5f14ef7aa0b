package tok_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryRecipeIsAnExample(t *testing.T) {
	words := func(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }
	examples, err := os.ReadFile("recipes_test.go")
	require.NoError(t, err)
	for _, page := range []string{"recipes.md", "tensors.md"} {
		text, err := os.ReadFile(filepath.Join("..", "..", "docs", page))
		require.NoError(t, err)
		snippets := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(text, -1)
		require.NotEmpty(t, snippets)
		for _, snippet := range snippets {
			assert.True(t, strings.Contains(words(examples), words(snippet[1])), "%s: no example has\n%s", page, snippet[1]) //nolint:testifylint // the file is long
		}
	}
}
