package spec

// A Source is a tokenizer as it was published, and what the user adds to that.
type Source struct {
	Data     []byte
	Beside   map[string][]byte // other files of its folder, by name
	Encoding *Encoding         // for a rank file

	Template       []byte // replaces the chat templates, unless it is nil
	TemplateOrigin string
	NoChat         bool
}

// Parse reads a source in any format. It warns of what it has passed over.
func (s Source) Parse() (t *Tokenizer, warnings []string, err error) {
	if s.Encoding != nil {
		t, err = ParseRanks(s.Data, *s.Encoding)
	} else {
		t, err = Parse(s.Data)
	}
	if err != nil {
		return nil, nil, err
	}
	warnings, t.Settings.NoChat = t.ReadSettings(s.Beside), s.NoChat
	if s.Template != nil {
		err = t.Settings.GiveTemplate(s.TemplateOrigin, s.Template)
	}
	return t, warnings, err
}
