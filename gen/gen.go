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
	"github.com/tokgen/tokgen/internal/compiler/source"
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

	// ChatTemplate supplies or replaces the source's: Jinja, or JSON with a chat_template.
	ChatTemplate string
	// NoChat leaves Chat out. Without it, a template that cannot be used is an error.
	NoChat bool
	// BOS and EOS supply or replace the tokens that have these roles, by their texts. "none" has a
	// chat template print nothing for one.
	BOS, EOS string
	// FileIDs keeps the ids of a folder's tokenizer.json or SentencePiece model, where transformers
	// would apply the folder's class and settings. Templates, roles and stop ids are still read.
	FileIDs bool

	Inexact bool      // lets [Convert] write a file that may give other ids than its source
	Log     io.Writer // receives warnings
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

func compile(from Source, o Options) (*plan.Plan, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	additions := source.Additions{
		Encoding: from.Encoding, Pattern: from.Pattern, Special: from.Special,
		TemplateOrigin: "-chat-template", NoChat: o.NoChat, BOS: o.BOS, EOS: o.EOS, FileIDs: o.FileIDs,
	}
	if o.ChatTemplate != "" {
		additions.Template = []byte(o.ChatTemplate)
	}
	s := formats.Source{Data: from.Data, Beside: from.Beside}
	if err := additions.Apply(&s); err != nil {
		return nil, err
	}
	p, err := plan.CompileSource(s, o.Profile == Small)
	if err != nil {
		return nil, err
	}
	if p.Unit.ChatErr != nil {
		return nil, fmt.Errorf("%w; -chat-template FILE replaces the template, and -chat-template none leaves Chat out", p.Unit.ChatErr)
	}
	terminal.Warn(o.Log, p.Unit.Warnings)
	return p, nil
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
