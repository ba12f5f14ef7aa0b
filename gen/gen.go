// Package gen compiles a tokenizer into a Go package. It is the tokgen command as a
// library, for build tools.
//
// [Open] reads a source, [Generate] turns it into files in memory, and [Write] or [Check]
// brings those to a folder or compares them with it.
package gen

import (
	"fmt"
	"go/token"
	"io"
	"path/filepath"
	"strings"

	"github.com/tokgen/tokgen/gen/internal/emit"
	"github.com/tokgen/tokgen/internal/compiler/formats"
	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/host/terminal"
)

// Profile says what a package is tuned for. Every profile gives the same ids.
type Profile string

// The profiles.
const (
	Fast  Profile = "fast"  // most speed; the default
	Small Profile = "small" // least bytes
)

// Options shape the generated package.
type Options struct {
	Package string // its name; "tokenizer" if empty
	Profile Profile

	// ChatTemplate supplies or replaces the source's: Jinja, or JSON with a chat_template. A fault
	// in it is an error, where one in the source's own is a warning.
	ChatTemplate string
	NoChat       bool      // leave Chat out
	Log          io.Writer // receives warnings
}

// Validate reports an option that cannot work with any source.
func (o Options) Validate() error {
	if o.Profile != "" && o.Profile != Fast && o.Profile != Small {
		return fmt.Errorf("unknown profile %q; want %s or %s", o.Profile, Fast, Small)
	}
	if o.Package != "" && !legalPackage(o.Package) {
		return fmt.Errorf("%q cannot be the name of a Go package; try %s", o.Package, legalize(o.Package))
	}
	return nil
}

// Files are the contents of one folder, by file name.
type Files = map[string][]byte

// Generate compiles source. The same source and options always give the same bytes.
// An error about a part of a tokenizer.json starts with that part's JSON path.
func Generate(source Source, o Options) (Files, error) {
	p, err := compile(source, o)
	if err != nil {
		return nil, err
	}
	if o.Package == "" {
		o.Package = defaultPackage
	}
	return emit.Package(p, emit.Options{Package: o.Package, SHA256: source.SHA256()})
}

func compile(source Source, o Options) (*plan.Plan, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	e, err := source.encoding()
	if err != nil {
		return nil, err
	}
	s := formats.Source{Data: source.Data, Beside: source.Beside, Encoding: e, TemplateOrigin: "-chat-template", NoChat: o.NoChat}
	if o.ChatTemplate != "" {
		s.Template = []byte(o.ChatTemplate)
	}
	p, err := plan.CompileSource(s, o.Profile == Small)
	if err == nil {
		terminal.Warn(o.Log, p.Unit.Warnings)
	}
	return p, err
}

const defaultPackage = "tokenizer"

// PackageName returns dir's last element, made the name of a package that can be imported:
// "bert-base" gives bertbase, "3b" tok3b, and "go" gotok.
func PackageName(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	return legalize(filepath.Base(dir))
}

func legalize(name string) string {
	name = strings.Map(func(r rune) rune {
		if token.IsIdentifier("_" + string(r)) {
			return r
		}
		return -1
	}, name)
	switch {
	case strings.Trim(name, "_") == "":
		return defaultPackage
	case !token.IsIdentifier(name + "_"): // it starts with a digit
		return legalize("tok" + name)
	case !legalPackage(name) || name == "main":
		return name + "tok"
	}
	return name
}

// legalPackage also rules out the names that the go command treats specially: it ignores
// package documentation, cannot import init, and takes a _test package for tests.
func legalPackage(name string) bool {
	return token.IsIdentifier(name) && name != "_" && name != "init" && name != "documentation" && !strings.HasSuffix(name, "_test")
}
