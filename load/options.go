package load

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tokgen/tokgen/internal/compiler/source"
	"github.com/tokgen/tokgen/internal/host/userpath"
)

// An Option changes how a source is loaded.
type Option func(*settings)

type settings struct {
	source.Additions
	cacheDir, sha256 string
	log              io.Writer
	small            bool
	err              error // the first fault of an option
}

func newSettings(opts []Option) (*settings, error) {
	s := &settings{Additions: source.Additions{TemplateOrigin: "the given chat template"}}
	if dir, ok := os.LookupEnv("TOKGEN_CACHE"); ok {
		s.cacheDir = userpath.Expand(dir)
	} else if dir, err := os.UserCacheDir(); err == nil {
		s.cacheDir = filepath.Join(dir, "tokgen")
	}
	for _, set := range opts {
		set(s)
	}
	if s.log == nil {
		s.log = io.Discard
	}
	return s, s.err
}

// require notes an option's fault. An empty value is most often a setting that was never made.
func (s *settings) require(ok bool, fault string) {
	if !ok && s.err == nil {
		s.err = errors.New(fault)
	}
}

// WithCacheDir keeps the tables in dir, or nowhere if that is empty. The default is the variable
// TOKGEN_CACHE if it is set, and otherwise tokgen in [os.UserCacheDir].
// A leading ~ is expanded.
func WithCacheDir(dir string) Option {
	return func(s *settings) { s.cacheDir = userpath.Home(dir) }
}

// WithLog sends warnings and notes on a download to w.
func WithLog(w io.Writer) Option { return func(s *settings) { s.log = w } }

// WithSHA256 refuses a source whose main file has another hash. Anything but 64 hex digits is an
// error, the empty string too.
func WithSHA256(sum string) Option {
	return func(s *settings) {
		s.require(source.IsSHA256(sum), "WithSHA256: want 64 hex digits, as sha256sum prints them")
		s.sha256 = sum
	}
}

// WithEncoding reads a tiktoken rank file as one of tiktoken's encodings, such as o200k_harmony.
// A file of OpenAI's own is known without it.
func WithEncoding(name string) Option { return func(s *settings) { s.Encoding = name } }

// WithPattern reads a tiktoken rank file with a split pattern, in tiktoken's dialect. All text
// must match it.
func WithPattern(pattern string) Option { return func(s *settings) { s.Pattern = pattern } }

// WithSpecial gives a rank file further special tokens, by their texts.
func WithSpecial(ids map[string]uint32) Option { return func(s *settings) { s.Special = ids } }

// WithChatTemplate supplies or replaces the chat template: Jinja, or JSON with a chat_template.
// A fault in it fails the load, where one in the source's own is left in Chat.Err.
func WithChatTemplate(text string) Option { return func(s *settings) { s.Template = []byte(text) } }

// WithBOS supplies or replaces the token that begins a sequence, by its text. "none" has a chat
// template print nothing for it.
func WithBOS(token string) Option {
	return func(s *settings) {
		s.require(token != "", `WithBOS: want a token or "none"`)
		s.BOS = token
	}
}

// WithEOS is [WithBOS] for the token that ends a sequence.
func WithEOS(token string) Option {
	return func(s *settings) {
		s.require(token != "", `WithEOS: want a token or "none"`)
		s.EOS = token
	}
}

// WithFileIDs keeps the ids of a folder's tokenizer.json or SentencePiece model, where transformers
// would apply the folder's class and settings. Templates, roles and stop ids are still read.
func WithFileIDs() Option { return func(s *settings) { s.FileIDs = true } }

// WithoutChat leaves Model.Chat nil.
func WithoutChat() Option { return func(s *settings) { s.NoChat = true } }

// WithSmallProfile trades speed for memory, as -profile small does.
func WithSmallProfile() Option { return func(s *settings) { s.small = true } }
