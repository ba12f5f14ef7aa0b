package gen

import (
	"fmt"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/spec"
)

// details lists the settings of a step that are not zero.
type details []string

func (d details) String() string { return strings.Join(d, ", ") }

func (d details) flag(name string, set bool) details {
	if !set {
		return d
	}
	return append(d, name)
}

func (d details) text(name, value string) details {
	return d.flag(fmt.Sprintf("%s %q", name, value), value != "")
}

func (d details) pattern(p spec.Pattern) details {
	if p.Regex {
		return append(d, "regex "+p.Text)
	}
	return d.text("string", p.Text)
}

func (d details) marker(char rune, scheme string) details {
	return d.flag(fmt.Sprintf("%q", char), char != 0).flag("prepend "+scheme, scheme != "")
}
