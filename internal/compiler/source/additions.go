package source

import (
	"fmt"
	"regexp"

	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/formats/tiktoken"
)

// Additions are what a user says about a source, through flags or options.
type Additions struct {
	Encoding, Pattern string
	Special           map[string]uint32

	Template       []byte // nil for the source's own
	TemplateOrigin string
	NoChat         bool
	BOS, EOS       string
	FileIDs        bool
}

// jinjaTag finds the start of an expression or a statement, in UTF-16 too.
var jinjaTag = regexp.MustCompile(`\{\x00?[{%]`)

// Apply adds them to s. One of OpenAI's own rank files needs no encoding.
func (a Additions) Apply(s *formats.Source) (err error) {
	if a.Template != nil && !jinjaTag.Match(a.Template) {
		start := a.Template[:min(len(a.Template), 40)]
		return fmt.Errorf("%s: this is no template, but a fixed text that would be every prompt: %q", a.TemplateOrigin, start)
	}
	s.Template, s.TemplateOrigin = a.Template, a.TemplateOrigin
	s.NoChat = a.NoChat
	s.FileIDs = a.FileIDs
	s.BOS, s.EOS = a.BOS, a.EOS
	if a.Encoding == "" && a.Pattern == "" {
		KnowRanks(s)
		if s.Encoding != nil {
			a.Encoding = s.Encoding.Name
		}
	}
	s.Encoding, err = tiktoken.ChooseEncoding(a.Encoding, a.Pattern, a.Special)
	return err
}
