package spec

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The files beside a tokenizer that hold its settings.
const (
	ConfigFile     = "tokenizer_config.json"
	tokenMapFile   = "special_tokens_map.json"
	generationFile = "generation_config.json"
	templateFile   = "chat_template.jinja"
	toolsFile      = "additional_chat_templates/tool_use.jinja"
	templateJSON   = "chat_template.json"
)

// SettingsFiles lists the files that ReadSettings reads.
func SettingsFiles() []string {
	return []string{ConfigFile, tokenMapFile, generationFile, templateFile, toolsFile, templateJSON}
}

// RoleNames returns the setting for each role, in the order of tok.Role.
func RoleNames() []string {
	return []string{"bos_token", "eos_token", "pad_token", "unk_token", "cls_token", "sep_token", "mask_token"}
}

// Settings are what a model's publisher says about the use of its tokenizer.
type Settings struct {
	Tokens   map[string]string // such as bos_token
	Stops    []uint32
	Controls []string // chat_control_tokens; nil if there is no such setting

	Templates       []Template // the default one, and then any for requests with tools
	TemplateIsGiven bool       // by the user, so that a fault in it is an error
	NoChat          bool       // the templates only say what the control tokens are
}

// A Template is the text of a chat template.
type Template struct{ Origin, Text string }

// readObject passes a JSON object to read, and returns the first fault of either.
func readObject(data []byte, read func(object)) error {
	data, err := toText(data)
	if err != nil {
		return err
	}
	root, err := readJSON(data)
	if err != nil {
		return err
	}
	read(root.object())
	return root.err
}

// TemplateText returns the text of a template's file.
func TemplateText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("the file is not UTF-8 text; save it as that")
	}
	if bytes.HasPrefix(text, []byte("version https://git-lfs")) || len(bytes.TrimSpace(text)) == 0 {
		return "", wrongFile(text)
	}
	return string(text), nil
}

// ReadSettings adds to t what the files beside it say, as transformers reads them. The ids do not
// depend on them, so a file at fault is only passed over, with a warning.
func (t *Tokenizer) ReadSettings(files map[string][]byte) (warnings []string) {
	s, named := &t.Settings, map[string]Template{}
	if s.Tokens == nil {
		s.Tokens = map[string]string{}
	}
	warn := func(name string, err error) {
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("%s: %v; some of its settings are left out", name, err))
		}
	}
	read := func(name string, with func(object)) {
		if data, ok := files[name]; ok {
			warn(name, readObject(data, with))
		}
	}
	read(generationFile, t.readGeneration)
	read(templateJSON, func(o object) { readTemplates(o, templateJSON, named) })
	current := false // such a configuration has made the map of tokens obsolete
	read(ConfigFile, func(o object) {
		current = o.has("added_tokens_decoder")
		s.readTokens(o)
		if list := o.get("chat_control_tokens"); !list.null() {
			s.Controls = []string{}
			for n := range list.items() {
				s.Controls = append(s.Controls, n.text())
			}
		}
		readTemplates(o, ConfigFile, named)
	})
	if !current {
		read(tokenMapFile, s.readTokens)
	}
	if files[templateFile] != nil {
		clear(named)
	}
	for _, file := range [][2]string{{"default", templateFile}, {"tool_use", toolsFile}} {
		if data, ok := files[file[1]]; ok {
			text, err := TemplateText(data)
			if warn(file[1], err); err == nil {
				named[file[0]] = Template{file[1], text}
			}
		}
	}
	if _, ok := named["default"]; len(named) > 0 && !ok {
		warnings = append(warnings, `no chat template is named "default"; Chat is left out, unless -chat-template gives one`)
	}
	s.setTemplates(named)
	return warnings
}

// setTemplates keeps those that transformers picks by itself.
func (s *Settings) setTemplates(named map[string]Template) {
	if first, ok := named["default"]; ok {
		if s.Templates = []Template{first}; named["tool_use"].Text != "" {
			s.Templates = append(s.Templates, named["tool_use"])
		}
	}
}

// GiveTemplate replaces the templates with the user's file: Jinja, or JSON with a chat_template.
func (s *Settings) GiveTemplate(origin string, data []byte) error {
	text, err := TemplateText(data)
	named := map[string]Template{"default": {origin, text}}
	if rest, ok := strings.CutPrefix(strings.TrimSpace(text), "{"); ok && strings.HasPrefix(strings.TrimSpace(rest), `"`) && strings.Contains(rest, `"chat_template"`) {
		clear(named)
		if err = readObject(data, func(o object) { s.readTokens(o); readTemplates(o, origin, named) }); err == nil && named["default"].Text == "" {
			err = errors.New(`it has no chat template named "default"`)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	s.setTemplates(named)
	s.TemplateIsGiven = true
	return nil
}

func readTemplates(o object, file string, named map[string]Template) {
	switch n := o.get("chat_template"); {
	case n.null():
	case n.raw.Kind() == '[':
		for item := range n.items() {
			entry := item.object()
			named[entry.get("name").text()] = Template{file + ": " + item.path, entry.get("template").text()}
		}
	case n.raw.Kind() == '{':
		for name, raw := range n.rawMembers(maxMembers) {
			named[name] = Template{file + ": " + n.entry(name, raw).path, n.entry(name, raw).text()}
		}
	case n.text() != "":
		named["default"] = Template{file + ": chat_template", n.text()}
	}
}

func (s *Settings) readTokens(o object) {
	for name, raw := range o.members {
		n := o.get(name)
		switch {
		case raw.Kind() == '{' && (name == "extra_special_tokens" || name == "model_specific_special_tokens"):
			s.readTokens(n.object())
		case !strings.HasSuffix(name, "_token"):
		case raw.Kind() == '"':
			s.Tokens[name] = n.text()
		case raw.Kind() == '{':
			s.Tokens[name] = n.object().get("content").text()
		case raw.Kind() == 'n':
			delete(s.Tokens, name)
		}
	}
}

func (t *Tokenizer) readGeneration(o object) {
	switch n := o.get("eos_token_id"); {
	case n.null():
	case n.raw.Kind() == '[':
		for item := range n.items() {
			t.Settings.Stops = append(t.Settings.Stops, item.id())
		}
	default:
		t.Settings.Stops = append(t.Settings.Stops, n.id())
	}
	if o.failed() {
		t.Settings.Stops = nil
	}
}
