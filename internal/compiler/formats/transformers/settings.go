package transformers

import (
	"fmt"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// ReadSettings adds to t what the files beside it say, as transformers reads them. The ids do not
// depend on them, so a file at fault is only passed over, with a warning.
func ReadSettings(t *spec.Tokenizer, files map[string][]byte) (warnings []string) {
	s := &t.Settings
	named := map[string]spec.Template{}
	if s.Tokens == nil {
		s.Tokens = map[string]string{}
	}
	warn := func(name string, err error) {
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("%s: %v; some of its settings are left out", name, err))
		}
	}
	read := func(name string, with func(jsondoc.Object)) {
		if data, ok := files[name]; ok {
			warn(name, jsondoc.ReadObject(data, with))
		}
	}
	read(generationFile, func(o jsondoc.Object) { readStops(s, o) })
	read(templateJSON, func(o jsondoc.Object) { readTemplates(o, templateJSON, named) })
	current := false // such a configuration has made the map of tokens obsolete
	read(ConfigFile, func(o jsondoc.Object) {
		current = o.Has("added_tokens_decoder")
		readTokens(s, o)
		if list := o.Get("chat_control_tokens"); !list.Null() {
			s.Controls = []string{}
			for n := range list.Items() {
				s.Controls = append(s.Controls, n.Text())
			}
		}
		readTemplates(o, ConfigFile, named)
	})
	if !current {
		read(tokenMapFile, func(o jsondoc.Object) { readTokens(s, o) })
	}
	if files[templateFile] != nil {
		clear(named)
	}
	readTemplate := func(name, file string) {
		data, ok := files[file]
		if !ok {
			return
		}
		text, err := templateText(data)
		if err != nil {
			warn(file, err)
			return
		}
		named[name] = spec.Template{Origin: file, Text: text}
	}
	readTemplate("default", templateFile)
	readTemplate("tool_use", toolsFile)
	if _, ok := named["default"]; len(named) > 0 && !ok {
		warnings = append(warnings, `no chat template is named "default"; Chat is left out, unless -chat-template gives one`)
	}
	s.SetTemplates(named)
	return warnings
}

func readTokens(s *spec.Settings, o jsondoc.Object) {
	for name, raw := range o.Members {
		n := o.Get(name)
		switch {
		case raw.Kind() == '{' && (name == "extra_special_tokens" || name == "model_specific_special_tokens"):
			readTokens(s, n.Object())
		case !strings.HasSuffix(name, "_token"):
		case raw.Kind() == '"':
			s.Tokens[name] = n.Text()
		case raw.Kind() == '{':
			s.Tokens[name] = n.Object().Get("content").Text()
		case raw.Kind() == 'n':
			delete(s.Tokens, name)
		}
	}
}

func readStops(s *spec.Settings, o jsondoc.Object) {
	switch n := o.Get("eos_token_id"); {
	case n.Null():
	case n.Raw.Kind() == '[':
		for item := range n.Items() {
			s.Stops = append(s.Stops, item.ID())
		}
	default:
		s.Stops = append(s.Stops, n.ID())
	}
	if o.Failed() {
		s.Stops = nil
	}
}
