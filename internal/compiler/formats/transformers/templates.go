package transformers

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/formats/internal/textfile"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// GiveTemplate replaces the templates with the user's file: Jinja, or JSON with a chat_template.
func GiveTemplate(s *spec.Settings, origin string, data []byte) error {
	text, err := templateText(data)
	named := map[string]spec.Template{"default": {Origin: origin, Text: text}}
	if rest, ok := strings.CutPrefix(strings.TrimSpace(text), "{"); ok && strings.HasPrefix(strings.TrimSpace(rest), `"`) && strings.Contains(rest, `"chat_template"`) {
		clear(named)
		err = readObject(data, func(o jsondoc.Object) {
			given := newArguments()
			given.readConfig(o)
			given.giveRoles(s)
			readTemplates(o, origin, named)
			readResponse(s, o)
		})
		if err == nil && named["default"].Text == "" {
			err = errors.New(`it has no chat template named "default"`)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	s.SetTemplates(named)
	s.TemplateIsGiven = true
	return nil
}

// templateText returns the text of a template's file.
func templateText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("the file is not UTF-8 text; save it as that")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return "", textfile.WrongFile(text)
	}
	return string(text), nil
}

func readTemplates(o jsondoc.Object, file string, named map[string]spec.Template) {
	switch n := o.Get("chat_template"); {
	case n.Null():
	case n.Raw.Kind() == '[':
		for item := range n.Items() {
			entry := item.Object()
			named[entry.Get("name").Text()] = spec.Template{Origin: file + ": " + item.Path, Text: entry.Get("template").Text()}
		}
	case n.Raw.Kind() == '{':
		for name, raw := range n.RawMembers(spec.MaxMembers) {
			entry := n.Entry(name, raw)
			named[name] = spec.Template{Origin: file + ": " + entry.Path, Text: entry.Text()}
		}
	case n.Text() != "":
		named["default"] = spec.Template{Origin: file + ": chat_template", Text: n.Text()}
	}
}
