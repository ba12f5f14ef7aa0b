package source

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/format"
)

func TestOpenAINames(t *testing.T) {
	for name, want := range map[string]string{
		"gpt-4o": "o200k_base", "gpt-4o-mini": "o200k_base", "gpt-5.1": "o200k_base", "ft:gpt-4o:me": "o200k_base", "gpt-4-32k": "cl100k_base",
		"gpt-oss-20b": "o200k_harmony", "gpt2": "gpt2", "code-davinci-edit-001": "p50k_edit", "p50k_base": "p50k_base", "claude": "", "": "",
	} {
		e, err := openAIEncoding(name)
		assert.Equal(t, want, e.Name, name)
		assert.Equal(t, want == "", err != nil, name)
	}
}

// r50kFile makes OpenAI's file again from GPT-2's vocabulary.
func r50kFile(t *testing.T) (file []byte) {
	data, err := ReadFile("../../../examples/gpt2/tokenizer.json")
	require.NoError(t, err)
	gpt2, err := formats.Parse(data)
	require.NoError(t, err)
	for _, token := range gpt2.Model.Vocab[:50256] {
		raw, _ := format.FromAlphabet(token.Text)
		file = fmt.Appendf(file, "%s %d\n", base64.StdEncoding.EncodeToString([]byte(raw)), token.ID)
	}
	return file
}

func TestOpenAIsOwnFileNeedsNoEncodingAndMustBeWhole(t *testing.T) {
	file := r50kFile(t)
	s := formats.Source{Data: file}
	require.NoError(t, Additions{Special: map[string]uint32{"<a>": 60000}}.Apply(&s))
	assert.Equal(t, "r50k_base", s.Encoding.Name)
	assert.Equal(t, map[string]uint32{"<|endoftext|>": 50256, "<a>": 60000}, s.Encoding.Special)

	s.Data = file[:bytes.LastIndexByte(file[:len(file)/2], '\n')]
	_, err := s.Parse()
	require.ErrorContains(t, err, "of the 50256 ranks of r50k_base are missing")
}

func TestOpenAIDownloads(t *testing.T) {
	file, dir := r50kFile(t), t.TempDir()
	replies := make(chan []byte, 2) // nil is a server's fault
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !assert.Equal(t, "/mirror/r50k_base.tiktoken", r.URL.Path) || !assert.NotEmpty(t, replies) {
			http.NotFound(w, r)
		} else if reply := <-replies; reply == nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			_, _ = w.Write(reply)
		}
	}))
	defer server.Close()
	t.Setenv("TIKTOKEN_ENCODINGS_BASE", server.URL+"/mirror/")
	t.Setenv("TIKTOKEN_CACHE_DIR", dir)
	read := func(answers ...[]byte) error {
		for _, a := range answers {
			replies <- a
		}
		s, err := Read(t.Context(), "openai://davinci", io.Discard)
		assert.Empty(t, replies)
		if err == nil {
			assert.True(t, bytes.Equal(file, s.Data))
			assert.Equal(t, "r50k_base", s.Encoding.Name)
		}
		return err
	}
	cached := filepath.Join(dir, "0ea1e91bbb3a60f729a8dc8f777fd2fc07cd8df4") // as tiktoken names it
	require.ErrorContains(t, read(file[:1000]), "does not have the SHA-256")
	assert.NoFileExists(t, cached)
	require.NoError(t, read(nil, file))
	require.NoError(t, read())
	require.NoError(t, os.Truncate(cached, 1000))
	require.NoError(t, read(file))
	require.NoError(t, read())
}
