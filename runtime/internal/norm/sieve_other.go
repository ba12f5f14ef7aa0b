//go:build !amd64 || purego

package norm

func skip(s string, _ *Sieve) int { return skipASCII(s) }

func translate(dst []byte, s string, t *sieveTable) int { return translateASCII(dst, s, t) }

func indexTwice(s string, b byte) int { return indexTwiceSlowly(s, b) }
