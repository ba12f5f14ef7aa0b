//go:build !amd64 || purego

package cache

func (c *Cache) probe(text string, starts, ends []uint32) { c.probePortable(text, starts, ends) }
