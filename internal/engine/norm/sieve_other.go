//go:build !amd64 || purego

package norm

func skip(s string, _ Sieve) int { return skipASCII(s) }

func translate(dst []byte, s string, t *sieveTable) int { return translateASCII(dst, s, t) }

func copySingles(dst []byte, s string) int { return copySinglesSlowly(dst, s) }
