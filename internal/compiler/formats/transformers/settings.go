package transformers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tokgen/tokgen/internal/compiler/formats/internal/jsondoc"
	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// Settle gives s the roles, the stops and the chat templates. A fault in the templates is an error
// only if they are wanted.
func (f *Folder) Settle(s *spec.Settings, wantsTemplates bool) error {
	f.giveRoles(s)
	readResponse(s, f.config)
	if list := f.config.Get("chat_control_tokens"); !list.Null() {
		s.Controls = []string{}
		for n := range list.Items() {
			s.Controls = append(s.Controls, n.Text())
		}
	}
	err := cmp.Or(inFile(ConfigFile, f.config.Err), f.read(generationFile, func(o jsondoc.Object) { readStops(s, o) }))
	if err != nil {
		return err
	}
	named, err := f.templates()
	s.SetTemplates(named)
	if err != nil && wantsTemplates {
		return fmt.Errorf("%w; -chat-template gives another template, or none", err)
	}
	return nil
}

// templates returns those that can be read, and the first fault.
func (f *Folder) templates() (named map[string]spec.Template, err error) {
	named = map[string]spec.Template{}
	if !f.has(templateFile) {
		err = f.read(templateJSON, func(o jsondoc.Object) { readTemplates(o, templateJSON, named) })
		readTemplates(f.config, ConfigFile, named)
		err = cmp.Or(err, inFile(ConfigFile, f.config.Err))
	}
	readFile := func(name, file string) error {
		if !f.has(file) {
			return nil
		}
		text, err := templateText(f.files[file])
		if err == nil {
			named[name] = spec.Template{Origin: file, Text: text}
		}
		return inFile(file, err)
	}
	err = cmp.Or(err, readFile("default", templateFile), readFile("tool_use", toolsFile))
	if _, ok := named["default"]; err == nil && len(named) > 0 && !ok {
		first := slices.Min(slices.Collect(maps.Keys(named)))
		err = fmt.Errorf(`there is a chat template named %s, but none named "default"`, spec.Quote(first))
	}
	return named, err
}

// readResponse leaves it to the plan to judge the template, since no id or prompt depends on it.
func readResponse(s *spec.Settings, config jsondoc.Object) {
	if n := config.Get("response_template"); !n.Null() {
		s.Response = string(n.Raw)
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
}
