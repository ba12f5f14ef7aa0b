package source

import (
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // tiktoken names its cache's files so
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/tiktoken"
	"github.com/tokgen/tokgen/internal/compiler/source/download"
	"github.com/tokgen/tokgen/internal/host/atomicfile"
	"github.com/tokgen/tokgen/internal/host/userpath"
)

const (
	openAIScheme = "openai://"
	openAIStore  = "https://openaipublic.blob.core.windows.net/encodings"
	openAIMirror = "TIKTOKEN_ENCODINGS_BASE"
)

// openAIModels has the models of each encoding, as tiktoken 0.14 knows them. A star stands for any
// ending, and the first match counts.
var openAIModels = [][2]string{
	{"o200k_harmony", "gpt-oss-*"},
	{"o200k_base", "o1 o1-* o3 o3-* o4-mini o4-mini-* gpt-5* gpt-4.5-* gpt-4.1 gpt-4.1-* gpt-4o gpt-4o-* chatgpt-4o-* ft:gpt-4o*"},
	{"cl100k_base", "gpt-4 gpt-4-* gpt-3.5 gpt-3.5-turbo gpt-3.5-turbo-* gpt-35-turbo gpt-35-turbo-* davinci-002 babbage-002 " +
		"text-embedding-ada-002 text-embedding-3-small text-embedding-3-large ft:gpt-4* ft:gpt-3.5-turbo* ft:davinci-002* ft:babbage-002*"},
	{"p50k_base", "text-davinci-003 text-davinci-002 code-davinci-002 code-davinci-001 code-cushman-002 code-cushman-001 davinci-codex cushman-codex"},
	{"p50k_edit", "text-davinci-edit-001 code-davinci-edit-001"},
	{"r50k_base", "text-davinci-001 text-curie-001 text-babbage-001 text-ada-001 davinci curie babbage ada " +
		"text-similarity-davinci-001 text-similarity-curie-001 text-similarity-babbage-001 text-similarity-ada-001 " +
		"text-search-davinci-doc-001 text-search-curie-doc-001 text-search-babbage-doc-001 text-search-ada-doc-001 " +
		"code-search-babbage-code-001 code-search-ada-code-001"},
	{"gpt2", "gpt-2"},
}

func openAIEncoding(name string) (tiktoken.Encoding, error) {
	for _, row := range openAIModels {
		if slices.ContainsFunc(strings.Fields(row[1]), func(model string) bool {
			prefix, open := strings.CutSuffix(model, "*")
			return name == model || open && strings.HasPrefix(name, prefix)
		}) {
			return tiktoken.NamedEncoding(row[0])
		}
	}
	e, err := tiktoken.NamedEncoding(name)
	if err != nil {
		err = fmt.Errorf("unknown model or encoding; give a model such as gpt-4o, or one of %s", strings.Join(tiktoken.EncodingNames(), ", "))
	}
	return e, err
}

// tiktokenCache returns where tiktoken keeps a file, or nothing if its cache is turned off.
func tiktokenCache(file string) string {
	dir := filepath.Join(os.TempDir(), "data-gym-cache")
	for _, variable := range []string{"DATA_GYM_CACHE_DIR", "TIKTOKEN_CACHE_DIR"} {
		if value, ok := os.LookupEnv(variable); ok {
			dir = value
		}
	}
	dir = userpath.Expand(dir)
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, fmt.Sprintf("%x", sha1.Sum([]byte(openAIStore+"/"+file)))) //nolint:gosec // as above
}

// readOpenAI takes a file, from the cache or the network, only if it has the pinned hash.
func readOpenAI(ctx context.Context, name string, log io.Writer) (formats.Source, error) {
	e, err := openAIEncoding(name)
	if err != nil {
		return formats.Source{}, err
	}
	file, sum := e.File().Name+".tiktoken", e.File().SHA256
	cached := tiktokenCache(file)
	if data, err := ReadFile(cached); err == nil && SHA256(data) == sum {
		return formats.Source{Data: data, Encoding: &e}, nil
	}
	data, err := downloadOpenAI(ctx, file, sum, log)
	if err != nil {
		return formats.Source{}, fmt.Errorf("%s: %w; %s can name a mirror, and a local copy works with -encoding %s", file, err, openAIMirror, e.Name)
	}
	if cached != "" {
		if err := atomicfile.Write(cached, data); err != nil {
			fmt.Fprintf(log, "warning: %s is not cached: %v\n", file, err)
		}
	}
	return formats.Source{Data: data, Encoding: &e}, nil
}

func downloadOpenAI(ctx context.Context, file, sum string, log io.Writer) ([]byte, error) {
	request := download.Request{
		URL:     strings.TrimRight(cmp.Or(os.Getenv(openAIMirror), openAIStore), "/") + "/" + file,
		Setting: openAIMirror,
		MaxSize: 8 << 20, // twice the largest
		Timeout: 30 * time.Second,
	}
	retrier := download.Retrier{Backoff: download.Backoff, Log: log, Advice: "check the network"}
	var data []byte
	err := retrier.Do(ctx, func() (err error) {
		data, err = request.Attempt(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	if SHA256(data) != sum {
		return nil, errors.New("the download does not have the SHA-256 hash that tiktoken pins, so it is cut off or is another file, such as a proxy's page")
	}
	return data, nil
}

// KnowRanks gives one of OpenAI's own rank files its plainest encoding, unless it has one.
func KnowRanks(s *formats.Source) {
	if s.Encoding != nil || !tiktoken.IsRankFile(s.Data) {
		return
	}
	sum := SHA256(s.Data)
	for _, f := range tiktoken.RankFiles() {
		if f.SHA256 == sum {
			e, _ := tiktoken.NamedEncoding(f.Name)
			s.Encoding = &e
		}
	}
}
