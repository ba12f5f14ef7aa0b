//go:build !linux || race

package cache

// The race detector sees only the Go heap.

func mapBlock(int) (mapping, block []byte) { return nil, nil }

func unmap([]byte) {}

func populate([]byte) {}
