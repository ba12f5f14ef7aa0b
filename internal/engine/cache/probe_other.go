//go:build !(amd64 || arm64) || purego

package cache

func (r *Reader) probe(text string, starts, ends []uint32, first int) {
	r.probePortable(text, starts, ends, first)
}

func (r *Reader) probeWide(text string, first, last int) { r.probeWidePortable(text, first, last) }
