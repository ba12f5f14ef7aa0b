// Package userpath expands the paths that reach a program without a shell: from a Dockerfile, a
// service's unit or a configuration file.
package userpath

import (
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
)

var variable = regexp.MustCompile(`\$(\w+|\{[^}]*\})`)

// Expand resolves ~ and then variables. As in Python, one that is not set stays as it is.
func Expand(path string) string {
	return variable.ReplaceAllStringFunc(Home(path), func(use string) string {
		if value, set := os.LookupEnv(strings.Trim(use, "${}")); set {
			return value
		}
		return use
	})
}

// Home resolves a leading ~ or ~name. It returns nothing for a user who has no home.
func Home(path string) string {
	first, rest, _ := strings.Cut(filepath.ToSlash(path), "/")
	name, ok := strings.CutPrefix(first, "~")
	if !ok {
		return path
	}
	home := homeOf(name)
	if home == "" {
		return ""
	}
	return filepath.Join(home, rest)
}

func homeOf(name string) string {
	if name == "" {
		home, _ := os.UserHomeDir()
		return home
	}
	if u, err := user.Lookup(name); err == nil {
		return u.HomeDir
	}
	return ""
}
