package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"go/build"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tokgen/tokgen/gen"
	"github.com/tokgen/tokgen/internal/cli/console"
)

const generateSynopsis = "tokgen generate -o DIR [-pkg NAME] [-check] [-profile fast|small] [-cmd DIR] [-sha256 HEX] [-chat-template FILE] SOURCE"

type generateVerb struct {
	sourceFlags
	dir, commandDir string
	check           bool
}

func (*generateVerb) usage() string {
	return "Usage: " + generateSynopsis + `

Writes a Go package for one tokenizer.

` + sourceHelp + `
Flags:
  -o DIR            the package's folder; it is made if need be
  -pkg NAME         the package's name (default: DIR's last element, made legal)
  -check            write nothing; name stale files and exit 1 if there are any
  -cmd DIR          also write a program with the verbs encode, decode, count,
                    show, dataset and bench
` + sourceFlagsHelp
}

func (g *generateVerb) declare(flags *flag.FlagSet) {
	g.sourceFlags.declare(flags)
	flags.StringVar(&g.dir, "o", "", "")
	flags.StringVar(&g.options.Package, "pkg", "", "")
	flags.BoolVar(&g.check, "check", false, "")
	flags.StringVar(&g.commandDir, "cmd", "", "")
}

func (g *generateVerb) validate() error {
	switch {
	case g.dir == "":
		return usagef("no -o DIR: name the folder for the package")
	case g.commandDir != "" && samePath(g.dir, g.commandDir):
		return usagef("-cmd needs a folder of its own, such as %s", filepath.Join(g.dir, "cmd"))
	case g.commandDir != "" && g.options.Package == "main":
		return usagef("-cmd cannot import a package named main")
	}
	return g.sourceFlags.validate()
}

func samePath(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

func (g *generateVerb) run(args []string, s streams) error {
	stderr := s.stderr
	if err := cmp.Or(oneSource(args), g.validate()); err != nil {
		return err
	}
	if err := g.checkAttributes(); err != nil {
		return err
	}
	if g.options.Package == "" {
		g.options.Package = gen.PackageName(g.dir)
	}
	importPath, err := g.importPath()
	if err != nil {
		return fmt.Errorf("-cmd: %w", err)
	}
	files, err := compile(&g.sourceFlags, args[0], stderr, gen.Generate)
	if err != nil {
		return err
	}
	var folders []gen.Folder
	if g.commandDir != "" {
		command, err := gen.CommandOf(files, importPath, g.options.Profile)
		if err != nil {
			return fmt.Errorf("-cmd: %w", err)
		}
		folders = append(folders, gen.Folder{Path: g.commandDir, Files: command})
	}
	folders = append(folders, gen.Folder{Path: g.dir, Files: files})
	if g.check {
		return check(folders, stderr)
	}
	if os.Getenv("GOFILE") != "" {
		emptyLeftovers(folders, stderr)
	}
	if err := write(folders, stderr); err != nil {
		return err
	}
	g.warn(stderr)
	return nil
}

// importPath returns that of the package, if a program is to import it.
func (g *generateVerb) importPath() (string, error) {
	if g.commandDir == "" {
		return "", nil
	}
	return gen.ImportPath(g.dir)
}

func check(folders []gen.Folder, stderr io.Writer) error {
	stale, err := gen.Check(folders...)
	stale = slices.DeleteFunc(stale, isEmptied)
	if err != nil || len(stale) == 0 {
		return err
	}
	for _, s := range stale {
		say(stderr, "%s: %s", s.Path, s.State)
	}
	return errors.New("the output is stale; run the same command without -check")
}

// write swallows Ctrl-C for the few milliseconds in which the folders are half changed.
func write(folders []gen.Folder, stderr io.Writer) error {
	_, stop := console.Interruptible()
	defer stop()
	changed, err := gen.Update(folders...)
	for _, s := range changed {
		if s.State == gen.Leftover {
			say(stderr, "removed %s, which is %s", s.Path, s.State)
		}
	}
	return err
}

// checkAttributes refuses a .gitattributes of the user's that would take the place of the
// generated one and let Git change line ends in the tables.
func (g *generateVerb) checkAttributes() error {
	path := filepath.Join(g.dir, ".gitattributes")
	if data, err := os.ReadFile(path); err == nil && !bytes.Contains(data, []byte(".bin")) {
		return fmt.Errorf(`add the line "tables.bin binary" to your %s, or Git may damage that file`, path)
	}
	return nil
}

// warn points out files of the user's own that will keep the package from compiling.
func (g *generateVerb) warn(stderr io.Writer) {
	_, err := build.ImportDir(g.dir, 0)
	if mixed, ok := errors.AsType[*build.MultiplePackageError](err); ok {
		say(stderr, "warning: %v; set -pkg, or choose another folder", mixed)
	}
}
