package formats

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/formats/gguf"
	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// NoToken is a Source's BOS or EOS if the model has none.
const NoToken = "none"

// give adds to t what the user has given.
func (s Source) give(t *spec.Tokenizer) error {
	settings := &t.Settings
	if settings.Tokens == nil {
		settings.Tokens = map[string]string{}
	}
	settings.NoChat = s.NoChat
	configured := gguf.Is(s.Data) || s.Beside[transformers.ConfigFile] != nil || s.Beside["special_tokens_map.json"] != nil
	if s.Template != nil {
		before := maps.Clone(settings.Tokens)
		if err := transformers.GiveTemplate(settings, s.TemplateOrigin, s.Template); err != nil {
			return err
		}
		configured = configured || !maps.Equal(before, settings.Tokens) // by a tokenizer_config.json
	}
	settings.Unconfigured = !configured
	for _, given := range []struct{ flag, name, text string }{{"-bos", "bos_token", s.BOS}, {"-eos", "eos_token", s.EOS}} {
		switch {
		case given.text == "":
		case given.text == NoToken:
			settings.Tokens[given.name] = ""
		case slices.ContainsFunc(t.Added, func(a spec.AddedToken) bool { return a.Content == given.text }):
			settings.Tokens[given.name] = given.text
		default:
			return fmt.Errorf("%s: the source has no special or added token %s", given.flag, spec.Quote(given.text))
		}
	}
	return nil
}
