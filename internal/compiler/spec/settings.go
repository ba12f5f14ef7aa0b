package spec

// RoleNames returns the setting for each role, in the order of tok.Role.
func RoleNames() []string {
	return []string{"bos_token", "eos_token", "pad_token", "unk_token", "cls_token", "sep_token", "mask_token"}
}

// Settings are what a model's publisher says about the use of its tokenizer.
type Settings struct {
	Tokens   map[string]string // such as bos_token
	Stops    []uint32
	Controls []string // chat_control_tokens; nil if there is no such setting
	// Unconfigured says that no configuration came with the source, so a token that Tokens lacks
	// is unknown, and not known to be absent.
	Unconfigured bool

	Templates       []Template // the default one, and then any for requests with tools
	TemplateIsGiven bool       // by the user, so that a fault in it is an error
	NoChat          bool       // the templates only say what the control tokens are

	Response string // the JSON of a response_template, if there is one
}

// A Template is the text of a chat template.
type Template struct{ Origin, Text string }

// SetTemplates keeps those that transformers picks by itself.
func (s *Settings) SetTemplates(named map[string]Template) {
	if first, ok := named["default"]; ok {
		s.Templates = []Template{first}
		if named["tool_use"].Text != "" {
			s.Templates = append(s.Templates, named["tool_use"])
		}
	}
}
