package main

import (
	"cmp"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/tokgen/tokgen/internal/format"
)

const versionSynopsis = "tokgen version"

type versionVerb struct{}

func (versionVerb) usage() string {
	return "Usage: " + versionSynopsis + `

Prints tokgen's version, the Go that built it, and the format of the packages
that it generates. A package compiles only with a runtime of the same format.
`
}

func (versionVerb) declare(*flag.FlagSet) {}

func (versionVerb) run(args []string, s streams) error {
	if len(args) > 0 {
		return usagef("version takes no arguments, got %q", args)
	}
	info, _ := debug.ReadBuildInfo()
	_, err := fmt.Fprintf(s.stdout, "tokgen %s\n%s %s/%s\nformat %s\n", versionOf(info), runtime.Version(), runtime.GOOS, runtime.GOARCH, format.Name)
	return err
}

// versionOf returns the module's version, or else the commit that it was built from.
func versionOf(info *debug.BuildInfo) string {
	const unknown = "(devel)" // as the go command has it
	if info == nil {
		return unknown
	}
	// A module that is replaced still has the version that go.mod requires, but not its code.
	module := cmp.Or(info.Main.Replace, &info.Main)
	if module.Version != "" && module.Version != unknown {
		return module.Version
	}
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	version := cmp.Or(settings["vcs.revision"], unknown)
	if settings["vcs.modified"] == "true" {
		version += "+dirty"
	}
	return version
}
