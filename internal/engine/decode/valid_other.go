//go:build !amd64 || purego

package decode

import "unicode/utf8"

func valid(s string) bool { return utf8.ValidString(s) }
