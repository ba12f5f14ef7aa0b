package load

import (
	"io"
	"os"
	"path/filepath"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/tiktoken"
	"github.com/tokgen/tokgen/internal/compiler/source"
)

// An Option changes how a source is loaded.
type Option func(*settings)

type settings struct {
	cacheDir, sha256  string
	log               io.Writer
	encoding, pattern string
	special           map[string]uint32
	template          []byte
	noChat, small     bool
}

func newSettings(opts []Option) *settings {
	s := &settings{}
	if dir, ok := os.LookupEnv("TOKGEN_CACHE"); ok {
		s.cacheDir = dir
	} else if dir, err := os.UserCacheDir(); err == nil {
		s.cacheDir = filepath.Join(dir, "tokgen")
	}
	for _, set := range opts {
		set(s)
	}
	if s.log == nil {
		s.log = io.Discard
	}
	return s
}

// WithCacheDir keeps the tables in dir, or nowhere if that is empty. The default is the variable
// TOKGEN_CACHE if it is set, and otherwise tokgen in [os.UserCacheDir].
func WithCacheDir(dir string) Option { return func(s *settings) { s.cacheDir = dir } }

// WithLog sends warnings and notes on a download to w.
func WithLog(w io.Writer) Option { return func(s *settings) { s.log = w } }

// WithSHA256 refuses a source whose main file has another hash, in hex.
func WithSHA256(sum string) Option { return func(s *settings) { s.sha256 = sum } }

// WithEncoding reads a tiktoken rank file as one of tiktoken's encodings, such as o200k_harmony.
// A file of OpenAI's own is known without it.
func WithEncoding(name string) Option { return func(s *settings) { s.encoding = name } }

// WithPattern reads a tiktoken rank file with a split pattern, in tiktoken's dialect.
func WithPattern(pattern string) Option { return func(s *settings) { s.pattern = pattern } }

// WithSpecial gives a rank file further special tokens, by their texts.
func WithSpecial(ids map[string]uint32) Option { return func(s *settings) { s.special = ids } }

// WithChatTemplate supplies or replaces the chat template: Jinja, or JSON with a chat_template.
// A fault in it is an error, where one in the source's own is a warning.
func WithChatTemplate(text string) Option { return func(s *settings) { s.template = []byte(text) } }

// WithoutChat leaves Model.Chat nil.
func WithoutChat() Option { return func(s *settings) { s.noChat = true } }

// WithSmallProfile trades speed for memory, as -profile small does.
func WithSmallProfile() Option { return func(s *settings) { s.small = true } }

func (s *settings) apply(src *formats.Source) (err error) {
	src.Template, src.TemplateOrigin = s.template, "the given chat template"
	src.NoChat = s.noChat
	if s.encoding == "" && s.pattern == "" {
		source.KnowRanks(src)
		if src.Encoding != nil {
			s.encoding = src.Encoding.Name
		}
	}
	src.Encoding, err = tiktoken.ChooseEncoding(s.encoding, s.pattern, s.special)
	return err
}
